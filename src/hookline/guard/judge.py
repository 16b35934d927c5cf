"""Applies the person's policy, the project's and the default families to one tool call."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hookline.config import FAMILIES, GuardPolicy
from hookline.context import HookContext
from hookline.effects.expand import TooManyFiles
from hookline.effects.writes import writes
from hookline.guard.context import GuardContext
from hookline.guard.dispatch import ELSEWHERE, checks_for, known_as
from hookline.guard.model import GuardFinding, Risk, SessionWork, ask
from hookline.model.answer import Answer, RuleResult
from hookline.shell import ShellCommand, covers, is_known, matches, unwrapped, without_bodies
from hookline.system import programs

MAX_SECONDS = 10
_MOST_FINDINGS = 5
# What makes a line that could not be read worth a question.
_DANGEROUS = (
    r"(?i)\b(?:rm|rmtree|shred|mkfs|dd|chmod|chown|reset|clean|restore|checkout|push|stash|delete|destroy|drop|"
    r"truncate|prune|flushall|hookline|no-verify|id_\w+|credentials)\b|\.env\b|/dev/[sn](?!ull|td)|settings\S*\.json"
)
_FORK_BOMB = r"([\w:]{1,40})\s*\(\)\s*\{\s*\1\s*\|\s*\1\s*&"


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
    judge = _Judge(GuardContext(context, work))
    if not (judge.families or judge.listed):
        return []
    found = judge.tool_call() if context.event.command is None else judge.line(context.event.command)
    return sorted(dict.fromkeys(found), key=lambda finding: finding.decision != "block")[:_MOST_FINDINGS]


def _within_limits(
    subject: ShellCommand | str, risks: Iterator[tuple[str, Risk]], guard: GuardContext
) -> Iterator[GuardFinding]:
    """The findings for these risks, and a question if looking for them meets a limit."""
    found: list[tuple[str, Risk]] = []
    try:
        found.extend(risks)
    except TooManyFiles:
        found.append(("unreadable", ask("reach more files than the guard can look through", "Name a smaller folder.")))
    except RecursionError:
        found.append(("unreadable", ask("end a longer pipeline than the guard can follow", "Split it up.")))
    for rule, risk in dict.fromkeys(found):
        named = subject if isinstance(subject, str) else _quoted(subject)
        yield risk.worded(named, guard.shown)._replace(rule=rule)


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
        policies = [policy for policy in (self.user, self.project) if policy.enabled]
        words = [word for p in policies for each in (*p.block, *p.ask) for word in each.command.split()[:1]]
        return words + [path.strip("!*/").partition("*")[0] for p in policies for path in (*p.protect, *p.secrets)]

    def tool_call(self) -> Iterator[GuardFinding]:
        from hookline.guard import tools

        event = self.guard.context.event
        self.guard.families = self.families
        yield from _within_limits(f"This {event.tool} call", tools.check(event, self.guard), self.guard)

    def line(self, text: str) -> Iterator[GuardFinding]:
        analysis = self.guard.context.analysis
        began = waited = time.monotonic()
        for command in (*analysis.commands, *analysis.remote):
            yield from self._command(command)
            if not command.remote:
                self.guard.earlier.append(command)
            if (now := time.monotonic()) - began > MAX_SECONDS:
                yield from self._unreadable(text, f"it takes more than {MAX_SECONDS} s to check", past_limit=True)
                return
            if now - waited > 1:
                waited = now
                programs.keep_waiting()
        if analysis.problem:
            yield from self._unreadable(text, analysis.problem, analysis.past_limit)
        forks = "()" in text and any(command.background for command in analysis.commands)
        if forks and "machine" in self.families and re.search(_FORK_BOMB, text[:4096]):
            yield GuardFinding("machine", "block", "This is a fork bomb: it would hang the machine. Do not run it.")

    def _unreadable(self, text: str, problem: str, past_limit: bool) -> Iterator[GuardFinding]:
        if not past_limit:
            text = without_bodies(text)
            if not (self.families and re.search(_DANGEROUS, text)) and not any(word in text for word in self.listed):
                return
        advice = "Split it into simpler commands, or write long text with an edit tool."
        yield GuardFinding("unreadable", "ask", f"The guard cannot tell what this line would do: {problem}. {advice}")

    def _command(self, command: ShellCommand) -> Iterator[GuardFinding]:
        """An `allow` lifts the command but not its redirections, and a project's does not reach the person's lists."""
        bare = replace(command, argv=(), program="", wrappers=()) if self.user.allow or self.project.allow else command
        for_person = bare if _allows(self.user, command) else command
        for_rest = bare if _allows(self.project, command) else for_person
        yield from _listed(self.user, for_person, "the person's own policy")
        yield from _listed(self.project, for_rest, "hookline.toml")
        yield from _within_limits(command, self._risks(for_rest, personal=False), self.guard)
        if for_rest is not for_person:
            yield from _within_limits(command, self._risks(for_person, personal=True), self.guard)

    def _risks(self, command: ShellCommand, personal: bool) -> Iterator[tuple[str, Risk]]:
        """With `personal`, only what the person's own `protect` and `secrets` object to."""
        guard = self.guard
        guard.families = set() if personal else self.families & ELSEWHERE if command.remote else self.families
        guard.personal_only = personal
        for meant in _readings(command, guard.earlier):
            for family, check in checks_for(known_as(meant.program)):
                # The `secrets` lists of a policy hold even when the default secrets are off.
                if family in guard.families or family == "secrets":
                    yield from ((family, risk) for risk in check(meant, guard))
        if any(written := writes(command)):
            from hookline.guard import paths

            yield from paths.check_writes(command, written, guard)
        if "delete" in guard.families and not is_known(command.program) and _runs_input(command, guard):
            yield "delete", ask("run its input as commands, unseen", "Write the commands out, so they can be checked.")


def _allows(policy: GuardPolicy, command: ShellCommand) -> bool:
    return policy.enabled and any(covers(pattern.command, command) for pattern in policy.allow)


def _listed(policy: GuardPolicy, command: ShellCommand, where: str) -> Iterator[GuardFinding]:
    if not policy.enabled:
        return
    for pattern in policy.block:
        if matches(pattern.command, command):
            advice = pattern.reason or "Do not look for another way to run it; tell the person if it is needed."
            yield GuardFinding(
                "block", "block", f"{_quoted(command)} is blocked by `{pattern.command}` in {where}. {advice}"
            )
    for pattern in policy.ask:
        if matches(pattern.command, command):
            reason = f"{_quoted(command)} needs the person's yes, by `{pattern.command}` in {where}. {pattern.reason}"
            yield GuardFinding("ask", "ask", reason.rstrip())


def _readings(command: ShellCommand, earlier: list[ShellCommand]) -> list[ShellCommand]:
    """What the command may be. `$GIT reset --hard` is judged as git, and `python -m awscli` as that module."""
    if command.program == "git":  # an alias that the line has just defined is as good as an inline one
        defined = [each.args[-2:] for each in earlier[-20:] if each.argv[:2] == ("git", "config")]
        aliases = [word for pair in defined if pair[0].startswith("alias.") for word in ("-c", "=".join(pair))]
        return [replace(command, argv=("git", *aliases, *command.args)) if aliases else command]
    if is_known(command.program):
        return [unwrapped(command)]
    guesses = ["git", "rm"] if command.args[:1] in (("-rf",), ("-fr",)) else ["git"]
    return [replace(command, argv=(guess, *command.args), program=guess) for guess in guesses]


def _runs_input(command: ShellCommand, guard: GuardContext) -> bool:
    is_input = command.argv[0] in guard.context.analysis.sources and command.is_under("xargs", "parallel")
    return is_input or command.is_under("awk", "gawk", "mawk")
