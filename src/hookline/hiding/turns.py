"""What is remembered for the rest of a turn. It is only a cache, in memory: a fresh process works it out again."""

from hookline.context import HookContext

_MOST_SESSIONS = 256


class Turn:
    def __init__(self) -> None:
        self.from_environment: dict[str, str] | None = None
        """The secrets in the agent's own environment, each with its label."""
        self.files: dict[str, set[str]] = {}
        """By worktree: the files that may hold secrets."""
        self.committed: dict[tuple[str, str], bool] = {}
        """By worktree and text: whether the text is in a committed file."""


_turns: dict[tuple[str, str, str], Turn] = {}


def current(context: HookContext) -> Turn:
    if len(_turns) > _MOST_SESSIONS:
        _turns.clear()
    return _turns.setdefault(_key(context), Turn())


def forget(context: HookContext) -> None:
    _turns.pop(_key(context), None)


def _key(context: HookContext) -> tuple[str, str, str]:
    return context.places.state, context.event.agent, context.event.session
