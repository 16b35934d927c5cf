"""What the families report, and what they may ask about the session's own work."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

Stop = Literal["ask", "block"]


class Risk(NamedTuple):
    """A family's objection. `harm` completes "this would ...", and `advice` is a sentence with a safer way."""

    decision: Stop
    harm: str
    advice: str


def ask(harm: str, advice: str) -> Risk:
    return Risk("ask", harm, advice)


def block(harm: str, advice: str) -> Risk:
    return Risk("block", harm, advice)


class GuardFinding(NamedTuple):
    rule: str  # a default family; `block`, `ask` or `protect` for a list in a policy; `unreadable`
    decision: Stop
    reason: str


class SessionWork(Protocol):
    def made_only(self, paths: Sequence[str]) -> bool:
        """Whether this session alone made everything that deleting or reverting these absolute paths would lose."""

    def others_files(self, root: str, paths: Sequence[str] = ()) -> list[str]:
        """The uncommitted files of other live sessions, in the whole worktree or under these absolute paths."""


class NoWork:
    """For a verdict outside any session."""

    def made_only(self, paths: Sequence[str]) -> bool:
        return False

    def others_files(self, root: str, paths: Sequence[str] = ()) -> list[str]:
        return []


def some(names: Sequence[str], limit: int = 4) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
