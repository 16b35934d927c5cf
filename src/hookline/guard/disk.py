"""Looking at the disk, within a limit."""

import os
import time
from collections.abc import Callable, Iterator

from hookline import programs
from hookline.guard.rebuildable import is_cache

MAX_SECONDS = 2.0  # of this thread's processor time
_LONGEST_FILE = 1 << 20


class TooMuch(Exception):
    """There is more on disk than the guard will look through."""


def walk(top: str, enter: Callable[[str], bool] = lambda _: True) -> Iterator[tuple[str, bool]]:
    """`top` and everything beneath it, each with whether it is a directory. Links are not followed.

    A cache or a folder of dependencies is yielded but not entered: it may be huge, and nothing in it matters.
    """
    deadline = time.thread_time() + MAX_SECONDS
    stack = [(top, os.path.isdir(top) and not os.path.islink(top))] if os.path.lexists(top) else []
    entered = 0
    while stack:
        path, is_directory = stack.pop()
        yield path, is_directory
        if is_directory and enter(path) and (path is top or not is_cache(os.path.basename(path))):
            stack += ((entry.path, entry.is_dir(follow_symlinks=False)) for entry in entries(path))
            entered += 1
            if time.thread_time() > deadline:
                raise TooMuch
            if entered % 2048 == 0:
                programs.keep_waiting()


def files_under(top: str) -> Iterator[str]:
    """The files beneath a folder, leaving out git's own."""
    return (path for path, is_directory in walk(top, lambda path: not path.endswith("/.git")) if not is_directory)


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
