"""One event, with everything that the guard and the rules may want to know about it."""

import time
import zlib
from collections.abc import Collection, Mapping

from hookline import shell
from hookline.agents import AGENTS, CALLERS, Agent
from hookline.config import EffectiveConfig, effective_config
from hookline.git import find_repo
from hookline.model.answer import Answer, RuleResult
from hookline.model.change import RecordedChange
from hookline.model.event import EventKind, HookEvent
from hookline.model.tools import EditCall, ShellCall
from hookline.redact import redact
from hookline.shell import Analysis
from hookline.storage import Journal, JournalError, State
from hookline.system import crashlog
from hookline.system.places import Places

VARIABLES = (
    *("HOME", "TMPDIR", "PWD", "HOOKLINE_RULE", "BASH"),
    *dict.fromkeys(name for agent in AGENTS.values() for name in agent.variables),
)
"""What the launcher sends of the hook's environment with every event. `programs.environ()` has the rest."""

HANDLER_TIMEOUT = 3600
"""What the agent is told to wait, in seconds, where it allows that much."""


class HookContext:
    def __init__(
        self,
        event: HookEvent,
        config: EffectiveConfig,
        places: Places,
        journal: Journal,
        variables: Mapping[str, str],
        uid: str,
    ) -> None:
        self.event = event
        self.config = config
        self.places = places
        self.journal = journal
        self.state = State(journal)
        self.session = self.state.session(event.session)
        """The state of the event's own session."""
        self.variables = variables
        """Those of VARIABLES that are set."""
        self.uid = uid
        """Names this hook call. If the resident dies, the event comes again with the same one."""
        self.time = time.time()
        self.changes: list[RecordedChange] = []
        """After a call: what it has changed on disk. The history fills this in before any rule runs."""
        self.secrets: Collection[str] = ()
        """The secret values that the session knows, which no record may have. `hiding` fills this in."""
        self._analysis: Analysis | None = None
        self._configs = {config.repo.root: config} if config.repo else {}

    @property
    def agent(self) -> Agent:
        return CALLERS[self.event.agent]

    @property
    def analysis(self) -> Analysis:
        """The commands that the event's shell line would run. It has none if there is no such line."""
        if self._analysis is None:
            self._analysis = self._analyse()
        return self._analysis

    @property
    def seconds_left(self) -> float:
        """How long all remaining rules may take, so that hookline's timeout comes before the agent's."""
        limit = self.event.spec.max_timeout or HANDLER_TIMEOUT
        return self.time + limit - min(limit / 2, 60) - time.time()

    @property
    def inside_rule(self) -> bool:
        """Whether the agent was itself started by a rule, which must not set off the rules again."""
        return "HOOKLINE_RULE" in self.variables

    def root_of(self, directory: str) -> str | None:
        """The innermost worktree that holds the directory."""
        if directory in self._configs and directory != "/":
            return directory
        repo = find_repo(directory)
        return repo.root if repo else None

    def config_at(self, directory: str) -> EffectiveConfig:
        """The active rules of another worktree or repository."""
        root = self.root_of(directory) or "/"
        if root not in self._configs:
            self._configs[root] = effective_config(self.places, root)
        return self._configs[root]

    def first_time(self, notice: str) -> bool:
        """True once in a session. Without a journal it is always true: it is better to say it twice than never."""
        try:
            return self.session.said_once[notice].set_if_empty(self.uid) == self.uid
        except JournalError:
            return True

    def tell_later(self, message: str) -> None:
        """For an event on which the agent shows the user nothing: a later event carries the message."""
        waiting = self.session.messages
        if self.event.kind is EventKind.SESSION_END and self.config.repo:
            waiting = self.state.clone(self.config.repo.clone).messages
        waiting[f"{self.uid}:{zlib.crc32(ascii(message).encode())}"].set(redact(message, self.secrets))

    def describe(self, error: Exception) -> str:
        """The cause, for a message. An unexpected error also goes to the crash log."""
        return crashlog.describe(self.places.crash_log, error)

    def fault(self, source: str, cause: str) -> RuleResult:
        """The result of a check that could not run. A call that may change files is then never taken to be safe."""
        call = self.event.call
        if self.event.before_call and (call is None or isinstance(call, ShellCall | EditCall)):
            return RuleResult(source, Answer("ask", f"hookline could not check this call: {cause}"), "error")
        return RuleResult(source, Answer(message=f"hookline: {cause}"), "error")

    def _analyse(self) -> Analysis:
        call = self.event.call
        if isinstance(call, ShellCall) and call.dialect != "bash":
            return Analysis((), problem=f"hookline cannot read {call.dialect} yet")
        known = {name: self.variables[name] for name in ("HOME", "TMPDIR") if name in self.variables}
        return shell.analyse(self.event.command or "", self.event.cwd, known, self.root_of)
