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
    """The hook's settings say that a failure is a block."""
    background: bool = False
    """The agent does not wait for the hook."""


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
    """All that the user would see."""
    problems: tuple[Problem, ...] = ()
    failed: bool = False
    """The agent counts a hook as having failed."""
    approves: bool = False
    """The call goes ahead with no permission prompt."""
    halts: bool = False
    """The turn ends."""
    rewrite: dict[str, Any] | None = None
    """What replaces the tool's input."""


class HookRun(NamedTuple):
    """One hook that the simulator ran."""

    file: str
    line: int
    command: str
    reply: Reply
    outcome: Outcome
    ms: float
    skipped: str = ""
    """Why it could not be tried."""


class Trial(NamedTuple):
    """One event, fired through every hook that matches."""

    event: str
    subject: str
    """The value that the hooks were chosen by, such as a tool's name."""
    payload: dict[str, Any]
    runs: list[HookRun]
    outcome: Outcome
    on_block: str
    """What the agent does when this event is blocked, such as "stop the call"."""
    block_halts: bool
    """Whether `on_block` already says that the turn ends."""
    notices: list[str]
    """Hooks that were written for the event, and that the agent would skip."""


def joined(*texts: str) -> str:
    return "\n".join(filter(None, (text.strip() for text in texts)))
