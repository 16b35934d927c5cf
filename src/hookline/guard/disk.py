"""Looking at the disk, within a limit."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache

from hookline.effects.expand import TooManyFiles
from hookline.effects.rebuildable import is_cache
from hookline.system import programs

MAX_SECONDS = 2.0  # of this thread's processor time
_SETTLED = 2  # seconds, after which a further change to a folder is sure to change its time
_LONGEST_FILE = 1 << 20


class _TimeLimit:
    """Ends a walk that takes too long, and keeps the launcher waiting until then."""

    def __init__(self) -> None:
        self.deadline = time.thread_time() + MAX_SECONDS
        self.folders = 0

    def step(self) -> None:
        self.folders += 1
        if time.thread_time() > self.deadline:
            raise TooManyFiles
        if self.folders % 2048 == 0:
            programs.keep_waiting()


def walk(top: str, enter: Callable[[str], bool] = lambda _: True) -> Iterator[tuple[str, bool]]:
    """`top` and everything beneath it, shallowest first, each with whether it is a directory. Links are not followed.

    A cache or a folder of dependencies is yielded but not entered: it may be huge, and nothing in it matters.
    """
    limit = _TimeLimit()
    queue = deque([(top, os.path.isdir(top) and not os.path.islink(top))] if os.path.lexists(top) else [])
    while queue:
        path, is_directory = queue.popleft()
        yield path, is_directory
        if is_directory and enter(path) and (path is top or not is_cache(os.path.basename(path))):
            queue += ((entry.path, entry.is_dir(follow_symlinks=False)) for entry in entries(path))
            limit.step()


def files_under(top: str) -> Iterator[str]:
    """The files beneath a folder, leaving out git's own."""
    return (path for path, is_directory in walk(top, lambda path: not path.endswith("/.git")) if not is_directory)


def files_named(top: str, is_wanted: Callable[[str], bool], enter: Callable[[str], bool]) -> Iterator[str]:
    """The links beneath a folder, and the files that `is_wanted` picks by their paths alone.

    This precedes everyday searches, so what each folder holds is remembered until the folder changes.
    """
    limit, queue = _TimeLimit(), deque([top])
    while queue:
        folder = queue.popleft()
        try:
            status = os.stat(folder)
        except (OSError, ValueError):
            continue
        is_settled = time.time() - status.st_ctime > _SETTLED
        read = _read_folder if is_settled else _read_folder.__wrapped__  # The second one does not remember.
        folders, found = read(folder, is_wanted, status.st_ctime_ns)
        yield from found
        queue += filter(enter, folders)
        limit.step()


@lru_cache(maxsize=50_000)
def _read_folder(folder: str, is_wanted: Callable[[str], bool], _changed: int) -> tuple[list[str], list[str]]:
    folders, found = [], []
    for entry in entries(folder):
        if entry.is_dir(follow_symlinks=False):
            if entry.name != ".git" and not is_cache(entry.name):
                folders.append(entry.path)
        elif entry.is_symlink() or is_wanted(entry.path):
            found.append(entry.path)
    return folders, found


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


def same_content(first: str, second: str) -> bool:
    """Whether they are two regular files with the same bytes. A link to a file is no second copy of it."""
    import filecmp

    try:
        return not os.path.samefile(first, second) and filecmp.cmp(first, second, shallow=False)
    except OSError:
        return False
