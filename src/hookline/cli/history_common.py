"""What `hookline history` and `hookline undo` share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import click

from hookline.agents import AGENTS
from hookline.agents.inspectors import session_variables
from hookline.cli.common import here
from hookline.config import effective_config
from hookline.errors import HooklineError
from hookline.guard.context import real_parent
from hookline.history.store import HistoryError
from hookline.history.undo import History
from hookline.reports.table import one_line
from hookline.storage import Journal
from hookline.system.places import usual_places

CALL_ID = click.IntRange(1, 2**62)


@contextmanager
def the_history() -> Iterator[History]:
    places = usual_places()
    history = History(Journal(places.journal), partial(effective_config, places))
    try:
        yield history
    except (HistoryError, OSError) as error:
        folder = os.path.dirname(history.store.path)
        if isinstance(error, BrokenPipeError) or (os.access(folder, os.W_OK) and not in_agent_shell()):
            raise
        raise HooklineError(
            f"{str(error).removesuffix('.')}. This command must write in {folder}, and a sandbox may forbid that. "
            "Run it outside the sandbox, or ask the user to run it in a terminal of their own."
        ) from None


def current_folder() -> str:
    """A call may have deleted it. The shell still knows its name."""
    try:
        return here()
    except HooklineError:
        if not os.path.isabs(named := os.environ.get("PWD", "")):
            raise
        return os.path.realpath(named)


def absolute(path: str, cwd: str) -> str:
    """A link in the last place is not followed, since the history records the link itself."""
    if not path:
        raise click.UsageError("A path is empty.")
    return real_parent(os.path.join(cwd, path.rstrip("/") or "/"))


def shown(path: str, cwd: str) -> str:
    return one_line(os.path.relpath(path, cwd))


def in_agent_shell() -> bool:
    markers = [marker for agent in AGENTS.values() for marker in agent.shell_markers]
    return any(os.environ.get(name) for name in (*markers, *session_variables()))
