"""A hook's reply, and what comes of it."""

from typing import Any, NamedTuple

from hookline.model.answer import Decision


class Reply(NamedTuple):
    """What one hook did."""

    status: int = 0
    stdout: str = ""
    stderr: str = ""
    timed_out: bool = False
    fail_closed: bool = False
    """The handler has `"onFailure": "block"`."""
    background: bool = False
    """The handler has `async` or `asyncRewake`."""


class Problem(NamedTuple):
    """Something that the hook's author can hardly have meant. The code is one of the doctor's."""

    code: str
    message: str

    def __str__(self) -> str:
        return self.message


class Outcome(NamedTuple):
    decision: Decision = "pass"
    reason: str = ""
    """Why it blocks or asks."""
    model: str = ""
    """All that the model would see of the hooks, the reason included where it gets that."""
    person: str = ""
    """All that the person would see."""
    problems: tuple[Problem, ...] = ()
    failed: bool = False
    """The agent counts a hook as having failed."""
    approves: bool = False
    """The call goes ahead with no permission prompt."""
    halts: bool = False
    """The turn ends."""
    rewrite: dict[str, Any] | None = None
    """What replaces the tool's input."""


def joined(*texts: str) -> str:
    return "\n".join(filter(None, (text.strip() for text in texts)))
