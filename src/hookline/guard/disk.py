"""Looking at the disk, within a limit."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import count

from hookline import programs
from hookline.guard.rebuildable import is_cache

MAX_SECONDS = 2.0  # of this thread's processor time
_GLANCE = 300
_LONGEST_FILE = 1 << 20


class TooMuch(Exception):
    """There is more on disk than the guard will look through."""


def walk(top: str, enter: Callable[[str], bool] = lambda _: True, glance: bool = False) -> Iterator[tuple[str, bool]]:
    """`top` and everything beneath it, shallowest first, each with whether it is a directory. Links are not followed.

    A `glance` ends quietly after the first entries, so that it costs no more in a large tree than in a small one.

    A cache or a folder of dependencies is yielded but not entered: it may be huge, and nothing in it matters.
    """
    deadline = time.thread_time() + MAX_SECONDS
    queue = deque([(top, os.path.isdir(top) and not os.path.islink(top))] if os.path.lexists(top) else [])
    entered = 0
    for _ in range(_GLANCE) if glance else count():
        if not queue:
            return
        path, is_directory = queue.popleft()
        yield path, is_directory
        if is_directory and enter(path) and (path is top or not is_cache(os.path.basename(path))):
            if glance and (len(queue) > _GLANCE or path.endswith("/.git")):
                continue
            queue += ((entry.path, entry.is_dir(follow_symlinks=False)) for entry in entries(path))
            entered += 1
            if time.thread_time() > deadline:
                raise TooMuch
            if entered % 2048 == 0:
                programs.keep_waiting()


def files_under(top: str, glance: bool = False) -> Iterator[str]:
    """The files beneath a folder, leaving out git's own."""
    return (
        path for path, is_directory in walk(top, lambda path: not path.endswith("/.git"), glance) if not is_directory
    )


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as found:
            return list(found)
    except (OSError, ValueError):
        return []


def head(path: str, size: int = _LONGEST_FILE) -> str | None:
    """The start of a regular file, or None. Opening anything else, such as a pipe, might never return."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, errors="replace", encoding="utf-8-sig") as file:
            return file.read(size)
    except OSError:
        return None
