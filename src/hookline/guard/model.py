"""What the families report, and what they may ask about the session's own work.

A family lists the harms that it knows, next to its code:

    UNSAVED = Harm("delete.unsaved-work", "ask", "delete work that git cannot restore: {paths}", "Commit it first.")

Its check yields `UNSAVED.risk(paths)`, which holds only facts. The judge words each risk last, as a `GuardFinding`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

from hookline.text import some

Stop = Literal["ask", "block"]


class Harm(NamedTuple):
    """One kind of harm. `effect` and `advice` may hold `{paths}`, and the name of any other fact in braces."""

    id: str
    """`FAMILY.NAME`. It stays the same when the words change."""
    decision: Stop
    effect: str
    """It completes "This command would ..."."""
    advice: str
    """A sentence with a safer way."""
    verb: str = "would"
    """It stands before `effect`."""

    def risk(self, paths: Iterable[str] = (), **facts: str) -> Risk:
        """This harm, found in a call. The paths are absolute."""
        return Risk(self, tuple(paths), tuple(facts.items()))


class Risk(NamedTuple):
    harm: Harm
    paths: tuple[str, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()

    def worded(self, subject: str, shown: Callable[[str], str]) -> GuardFinding:
        """`subject` names the command or the call, and `shown` shortens a path."""
        harm = self.harm
        facts = {"paths": some([shown(path) for path in self.paths]), **dict(self.facts)}
        reason = f"{subject} {harm.verb} {harm.effect.format_map(facts)}. {harm.advice.format_map(facts)}"
        reason = re.sub(r"⟦([^⟦⟧]*):\d+⟧", r"$(\1 ...)", reason)  # The number of a command's output is internal.
        return GuardFinding(harm.id.partition(".")[0], harm.decision, reason.rstrip(), harm.id, self.paths)


class GuardFinding(NamedTuple):
    rule: str
    """A default family; `block`, `ask` or `protect` for a list in a policy; or `unreadable`."""
    decision: Stop
    reason: str
    id: str
    paths: tuple[str, ...]


class GuardVerdict(NamedTuple):
    findings: list[GuardFinding]
    """The strictest comes first."""
    depends_on: list[str]
    """What the guard looked at to learn whether something would be lost, such as "the uncommitted files"."""


class CannotTell(Exception):
    """What would be lost cannot be known before the command runs. The message says why."""


class SessionWork(Protocol):
    def made_only(self, paths: Sequence[str]) -> bool:
        """Whether this session alone, in this turn, made all that deleting or reverting these paths would lose."""

    def made_clone(self, root: str) -> bool:
        """Whether this session made the repository in this turn."""

    def moved_into(self, paths: Sequence[str]) -> list[str]:
        """The files at or under these absolute paths that this session moved there, and that git cannot restore."""

    def others_files(self, root: str, paths: Sequence[str] = ()) -> list[str]:
        """The uncommitted files of other live sessions, in the whole worktree or under these absolute paths."""


class NoWork:
    """For a verdict outside any session."""

    def made_only(self, paths: Sequence[str]) -> bool:
        return False

    def made_clone(self, root: str) -> bool:
        return False

    def moved_into(self, paths: Sequence[str]) -> list[str]:
        return []

    def others_files(self, root: str, paths: Sequence[str] = ()) -> list[str]:
        return []
