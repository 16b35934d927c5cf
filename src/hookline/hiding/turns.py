"""What is remembered for the rest of a turn. It is only in memory: a fresh process works out again what it can."""

from hookline.context import HookContext

_MOST_SESSIONS = 256


class Turn:
    def __init__(self, seen: dict[str, str] | None = None) -> None:
        self.seen = seen or {}
        """Each secret that the session has had so far, with its label. Its file may have been moved or changed since.

        It is replaced and never changed in place, because other threads may be reading it.
        """
        self.from_environment: dict[str, str] | None = None
        """The secrets in the agent's own environment, each with its label."""
        self.files: dict[str, set[str]] = {}
        """By worktree: the files that may hold secrets."""
        self.committed: dict[tuple[str, str], bool] = {}
        """By worktree and text: whether the text is in a committed file."""


_turns: dict[tuple[str, str, str], Turn] = {}


def current(context: HookContext) -> Turn:
    if len(_turns) > _MOST_SESSIONS:
        _turns.pop(next(iter(_turns)), None)
    return _turns.setdefault(_key(context), Turn())


def begin(context: HookContext) -> None:
    if last := _turns.pop(_key(context), None):
        _turns[_key(context)] = Turn(last.seen)


def forget(context: HookContext) -> None:
    _turns.pop(_key(context), None)


def _key(context: HookContext) -> tuple[str, str, str]:
    return context.places.state, context.event.agent, context.event.session
