"""The resident's watchers, one for each worktree in use. They are only a cache: without one, a look scans.

A watcher knows no folder at first. A scan tells it each folder just before it reads that folder, so no write falls
between the two. From then on, the record differs from the disk only at the paths that the watcher reports. Whenever
that may no longer be true, the watcher is replaced by a new one, and the look scans again.

Use all of this only while `HistoryStore.exclusive` keeps the other threads out.
"""

import os
import stat
from collections import OrderedDict

from hookline.git import Repo
from hookline.system.watching import CannotWatch, Watcher, watcher_for

_MOST_WORKTREES = 24
"""Enough for one worktree with all the nested repositories that a look follows."""
_watches: OrderedDict[tuple[str, str], "Watch"] = OrderedDict()
_enabled = False


class Watch:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.identity = _identity(repo)
        self.refs_stamp: int | None = None
        """As it was when git was last asked for the refs."""
        self._watcher: Watcher | None = None
        self._changes: set[str] = set()
        self._given_up = False

    @property
    def is_working(self) -> bool:
        return self._watcher is not None

    def take_changes(self) -> set[str] | None:
        """The caller must compare these paths. None means that it must scan."""
        changes = self.peek_at_changes()
        self._changes = set()
        if changes is None and not self._given_up:
            try:
                self._watcher = watcher_for(self.repo.root, self.repo.git_dir)
            except CannotWatch:
                self.give_up()
        elif changes and any(map(_has_other_names, changes)):
            changes.add(self.repo.root)  # A write is reported under only one of a file's names.
        return changes

    def peek_at_changes(self) -> set[str] | None:
        """They stay here for the next look."""
        if not self._watcher:
            return None
        more = self._watcher.changed()
        if more is None:
            self.reset()
            return None
        self._changes |= more
        return self._changes

    def add(self, folder: str) -> None:
        try:
            if self._watcher:
                self._watcher.watch(folder)
        except CannotWatch:
            self.give_up()

    def remove(self, folders: set[str]) -> None:
        if self._watcher and folders:
            self._watcher.unwatch(folders)

    def reset(self) -> None:
        """Its watches go back to the system. The next look scans, and starts a new watcher."""
        if self._watcher:
            self._watcher.close()
        self._watcher = self.refs_stamp = None

    def give_up(self) -> None:
        """This worktree is scanned for as long as the resident lives."""
        self._given_up = True
        self.reset()


def enable() -> None:
    """Only a process that lives on gains from watching."""
    global _enabled
    _enabled = True


def existing(store_path: str, root: str) -> Watch | None:
    return _watches.get((store_path, root))


def watch_of(store_path: str, repo: Repo) -> Watch | None:
    if not _enabled:
        return None
    key = (store_path, repo.root)
    watch = _watches.get(key)
    if not watch or watch.repo != repo or watch.identity != _identity(repo):
        if watch:
            watch.give_up()
        watch = _watches[key] = Watch(repo)
    _watches.move_to_end(key)
    if len(_watches) > _MOST_WORKTREES:
        _watches.popitem(last=False)[1].give_up()
    return watch


def _identity(repo: Repo) -> list[tuple[int, int]]:
    """It changes when other folders take the place of the repository's. No event reports that."""
    try:
        return [(status.st_dev, status.st_ino) for status in map(os.stat, dict.fromkeys(repo))]
    except OSError:
        return []


def _has_other_names(path: str) -> bool:
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and status.st_nlink > 1
