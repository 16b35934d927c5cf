"""Applies the user's policy, the project's and the default families to one tool call."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hookline.config import FAMILIES, GuardPolicy
from hookline.context import HookContext
from hookline.effects.commands import effects_of
from hookline.effects.expand import TooManyFiles
from hookline.effects.git import GitConfig
from hookline.guard.context import GuardContext
from hookline.guard.dispatch import REMOTE_FAMILIES, checks_for
from hookline.guard.model import GuardFinding, GuardVerdict, Harm, Risk, SessionWork
from hookline.model.answer import Answer, RuleResult
from hookline.shell import ShellCommand, covers, is_known, matches, unwrapped, without_bodies
from hookline.system import programs

MAX_SECONDS = 10
_MOST_FINDINGS = 5
_FORK_BOMB_TEXT = r"([\w:]{1,40})\s*\(\)\s*\{\s*\1\s*\|\s*\1\s*&"
# `pnpm rm` and `yarn install` are the package manager's own commands, and not the programs of these names.
_PACKAGE_MANAGERS = ("yarn", "pnpm", "bun")
_PACKAGE_COMMANDS = ("install", "rm", "unlink", "patch")

BLOCKED = Harm("block.listed", "block", "blocked by `{pattern}` in {policy}", "{advice}", verb="is")
NEEDS_YES = Harm("ask.listed", "ask", "the user's approval, by `{pattern}` in {policy}", "{advice}", verb="needs")
FORK_BOMB = Harm("machine.fork-bomb", "block", "a fork bomb, and would hang the machine", "Do not run it.", verb="is")
ENDLESS_JOBS = Harm(
    "machine.endless-jobs", "ask", "start background jobs until the machine hangs", "Add `wait`, or a limit.", "may"
)
RUNS_INPUT = Harm(
    "delete.runs-input", "ask", "run its input as commands, unseen", "Write the commands out, so they can be checked."
)
UNREADABLE = Harm(
    "unreadable.line",
    "ask",
    "be checked by the guard: {problem}",
    "Split it into simpler commands, or write long text with an edit tool.",
    verb="cannot",
)
TOO_MANY_FILES = Harm(
    "unreadable.too-many-files", "ask", "reach more files than the guard can look through", "Name a smaller folder."
)
LONG_PIPELINE = Harm("unreadable.pipeline", "ask", "end a longer pipeline than the guard can follow", "Split it up.")
_NO_OTHER_WAY = "Do not look for another way to run it. Tell the user if it is needed."


def answer(context: HookContext, work: SessionWork) -> Iterable[RuleResult]:
    """One result with every objection to the call, or none."""
    start = time.perf_counter()
    found = findings(context, work)
    ms = (time.perf_counter() - start) * 1000
    if not found:
        return []
    reason = "\n".join(f"hookline guard ({each.rule}): {each.reason}" for each in found)
    return [RuleResult("guard", Answer(found[0].decision, reason), ms=ms)]


def findings(context: HookContext, work: SessionWork) -> list[GuardFinding]:
    """The objections to a call, strictest first."""
    return verdict(context, work).findings


def verdict(context: HookContext, work: SessionWork) -> GuardVerdict:
    judge = _Judge(GuardContext(context, work))
    if not (judge.families or judge.listed):
        return GuardVerdict([], [])
    found = judge.tool_call() if context.event.command is None else judge.line(context.event.command)
    # Two risks may read the same, as when a folder's files are found one by one.
    unique = {finding.reason: finding for finding in found}
    ordered = sorted(unique.values(), key=lambda finding: finding.decision != "block")
    return GuardVerdict(ordered[:_MOST_FINDINGS], sorted(judge.guard.looked_at))


def _within_limits(risks: Iterable[Risk]) -> list[Risk]:
    """The risks, and a question if looking for them meets a limit."""
    found: list[Risk] = []
    try:
        found.extend(risks)
    except TooManyFiles:
        found.append(TOO_MANY_FILES.risk())
    except RecursionError:
        found.append(LONG_PIPELINE.risk())
    return found


def _quoted(command: ShellCommand) -> str:
    text = command.text
    return f"`{text if len(text) <= 120 else text[:117] + '...'}`" if text else "This redirection"


class _Judge:
    def __init__(self, guard: GuardContext) -> None:
        self.guard = guard
        config = guard.context.config
        self.user, self.project = config.user.guard, config.project.guard
        is_on = self.user.enabled and self.project.enabled
        self.families = set(FAMILIES).difference(self.user.off, self.project.off) if is_on else set()

    @property
    def listed(self) -> list[str]:
        """A telling word from each entry in the policies' lists."""
        words: list[str] = []
        for policy in (self.user, self.project):
            if policy.enabled:
                words += (word for pattern in (*policy.block, *policy.ask) for word in pattern.command.split()[:1])
                words += (path.strip("!*/").partition("*")[0] for path in (*policy.protect, *policy.secrets))
        return words

    def tool_call(self) -> list[GuardFinding]:
        from hookline.guard import tools

        self.guard.families = self.families
        return self._worded(_within_limits(tools.check(self.guard)), f"This {self.guard.context.event.tool} call")

    def line(self, text: str) -> Iterator[GuardFinding]:
        analysis = self.guard.context.analysis
        began = waited = time.monotonic()
        for command in (*analysis.commands, *analysis.remote):
            if risks := self._command(command):
                yield from self._worded(risks, _quoted(command))
            if not command.remote:
                self.guard.earlier.append(command)
            if (now := time.monotonic()) - began > MAX_SECONDS:
                yield from self._worded([UNREADABLE.risk(problem=f"it takes more than {MAX_SECONDS} s to check")])
                return
            if now - waited > 1:
                waited = now
                programs.keep_waiting()
        if analysis.problem and (analysis.past_limit or self._may_hide_harm(text)):
            yield from self._worded([UNREADABLE.risk(problem=analysis.problem)])
        forks = "()" in text and any(command.background for command in analysis.commands)
        if forks and "machine" in self.families and re.search(_FORK_BOMB_TEXT, text[:4096]):
            yield from self._worded([FORK_BOMB.risk()])
        elif analysis.spawns_endlessly and "machine" in self.families:
            yield from self._worded([ENDLESS_JOBS.risk()])

    def _worded(self, risks: list[Risk], subject: str = "This line") -> list[GuardFinding]:
        return [risk.worded(subject, self.guard.shown) for risk in dict.fromkeys(risks)]

    def _may_hide_harm(self, text: str) -> bool:
        """For a line that was not fully understood."""
        from hookline.guard.families import unread

        words = without_bodies(text)
        is_suspect = (self.families and unread.names_harm(words)) or any(word in words for word in self.listed)
        return bool(is_suspect) and not unread.shell_refuses(text, self.guard)

    def _command(self, command: ShellCommand) -> list[Risk]:
        """An `allow` lifts the command but not its redirections, and a project's does not reach the user's lists."""
        for_user = _redirections_of(command) if _allows(self.user, command) else command
        for_rest = _redirections_of(command) if _allows(self.project, command) else for_user
        risks = [
            *_listed(self.user, for_user, "the user's own policy"),
            *_listed(self.project, for_rest, "hookline.toml"),
        ]
        families = self.families & REMOTE_FAMILIES if command.remote else self.families
        self.guard.families, self.guard.user_lists_only = families, False
        risks += _within_limits(_risks(for_rest, self.guard))
        if for_rest is not for_user:
            self.guard.families, self.guard.user_lists_only = set(), True
            risks += _within_limits(_risks(for_user, self.guard))
        return risks


def _risks(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    readings = _readings(command, guard.earlier)
    for reading in readings:
        for family, check in checks_for(reading):
            # The `secrets` list of a policy applies even when the default secrets are off.
            if family in guard.families or family == "secrets":
                yield from check(reading, guard)
    for reading in dict.fromkeys([command, *readings]):
        yield from _changes(reading, guard)
    if "delete" in guard.families and not is_known(command.program) and _runs_input(command, guard):
        yield RUNS_INPUT.risk()


def _changes(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    effects = effects_of(command)
    if not effects.changes:
        return
    from hookline.guard import local_files, paths

    if command.remote:
        yield from paths.check_remote_changes(effects, guard)
        return
    yield from paths.check_changes(effects, guard, " ".join([*command.args, command.stdin or ""]))
    if "delete" in guard.families:
        yield from local_files.check(effects, command, guard)


def _redirections_of(command: ShellCommand) -> ShellCommand:
    return replace(command, argv=(), program="", wrappers=())


def _allows(policy: GuardPolicy, command: ShellCommand) -> bool:
    return policy.enabled and any(covers(pattern.command, command) for pattern in policy.allow)


def _listed(policy: GuardPolicy, command: ShellCommand, name: str) -> Iterator[Risk]:
    if not policy.enabled:
        return
    for harm, patterns, advice in ((BLOCKED, policy.block, _NO_OTHER_WAY), (NEEDS_YES, policy.ask, "")):
        for pattern in patterns:
            if matches(pattern.command, command):
                yield harm.risk(pattern=pattern.command, policy=name, advice=pattern.reason or advice)


def _readings(command: ShellCommand, earlier: list[ShellCommand]) -> list[ShellCommand]:
    """What the command may be. `$GIT reset --hard` is judged as git, and `python -m awscli` as that module."""
    if command.program == "git":
        aliases = _aliases(earlier)
        return [replace(command, argv=("git", *aliases, *command.args)) if aliases else command]
    if is_known(command.program):
        inner = unwrapped(command)
        return [command if command.program in _PACKAGE_MANAGERS and inner.program in _PACKAGE_COMMANDS else inner]
    guesses = ["git", "rm"] if command.args[:1] in (("-rf",), ("-fr",)) else ["git"]
    return [replace(command, argv=(guess, *command.args), program=guess) for guess in guesses]


def _aliases(earlier: list[ShellCommand]) -> list[str]:
    """The git aliases that the line has just defined, as options that define them again."""
    options = []
    for command in earlier[-20:]:
        operation = effects_of(command).git
        if isinstance(operation, GitConfig) and (setting := operation.changed_setting):
            key, value = setting
            if key.startswith("alias.") and value:
                options += ["-c", f"{key}={value}"]
    return options


def _runs_input(command: ShellCommand, guard: GuardContext) -> bool:
    is_input = command.argv[0] in guard.context.analysis.sources and command.is_under("xargs", "parallel")
    return is_input or command.is_under("awk", "gawk", "mawk")
