"""One event, with everything that the guard and the rules may want to know about it."""

import time
import zlib
from collections.abc import Mapping

from hookline import shell
from hookline.agents import Answer, HookEvent, RuleResult
from hookline.config import EffectiveConfig, effective_config
from hookline.git import find_repo
from hookline.redact import redact
from hookline.shell import Analysis
from hookline.storage import Journal, JournalError
from hookline.system.places import Places

VARIABLES = (
    "HOME",
    "TMPDIR",
    "PWD",
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_ENV_FILE",
    "CODEX_HOME",
    "HOOKLINE_RULE",
    "BASH",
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
        self.variables = variables
        """Those of VARIABLES that are set."""
        self.uid = uid
        """Names this hook call. If the resident dies, the event comes again with the same one."""
        self.time = time.time()
        self._analysis: Analysis | None = None
        self._configs = {config.repo.root: config} if config.repo else {}

    @property
    def analysis(self) -> Analysis:
        """The commands that the event's shell line would run. It has none if there is no such line."""
        if self._analysis is None:
            known = {name: self.variables[name] for name in ("HOME", "TMPDIR") if name in self.variables}
            self._analysis = shell.analyse(self.event.command or "", self.event.cwd, known, self.root_of)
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
        known = directory in self._configs and directory != "/"
        return directory if known else repo.root if (repo := find_repo(directory)) else None

    def config_at(self, directory: str) -> EffectiveConfig:
        """What is in force in another worktree or repository."""
        root = self.root_of(directory) or "/"
        if root not in self._configs:
            self._configs[root] = effective_config(self.places, root)
        return self._configs[root]

    def first_time(self, key: str) -> bool:
        """True once a session. Without a journal it is always true: better said twice than never."""
        try:
            return self.journal.claim(self.event.session, f"once:{key}", self.uid)
        except JournalError:
            return True

    def tell_later(self, message: str) -> None:
        """For an event on which the agent shows the person nothing: a later event carries the message."""
        scope = self.config.repo.clone if self.event.name == "SessionEnd" and self.config.repo else self.event.session
        self.journal.put(scope, f"later:{self.uid}:{zlib.crc32(ascii(message).encode())}", redact(message))

    def fault(self, source: str, cause: str) -> RuleResult:
        """What could not be checked is never taken to have passed."""
        event = self.event
        if event.before_call and (event.command is not None or event.edits or not event.tool):
            return RuleResult(source, Answer("ask", f"hookline could not check this call: {cause}"), "error")
        return RuleResult(source, Answer(message=f"hookline: {cause}"), "error")
