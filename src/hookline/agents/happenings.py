"""What a reader finds in a transcript, in the same form for every agent."""

from typing import Any, Literal, NamedTuple

Record = dict[str, Any]
Kind = Literal["block", "context", "error", "message", "output", "halt"]


class HookAnswer(NamedTuple):
    """What one hook said at one stop."""

    hook: str
    kind: Kind
    message: str


class StopAttempt(NamedTuple):
    """The agent wanted to finish."""

    answers: tuple[HookAnswer, ...]

    @property
    def forced(self) -> bool:
        kinds = {answer.kind for answer in self.answers}
        return "halt" not in kinds and not kinds.isdisjoint(("block", "context"))


class FileEdited(NamedTuple):
    path: str


class Place(NamedTuple):
    session: str
    cwd: str
    subagent: str = ""


Happening = StopAttempt | FileEdited | Place | Literal["call", "result", "new turn", "overridden"]
