"""The resident's watchers, one for each worktree in use. They are only a cache: without one, a look scans."""

import os
from collections import OrderedDict
from contextlib import suppress

from hookline.git import Repo
from hookline.system.watching import CannotWatch, Watcher, watcher_for

_MOST_WORKTREES = 8
_watches: OrderedDict[tuple[str, str], "Watch"] = OrderedDict()
_enabled = False


class Watch:
    """It knows the changes since the last look that was stored. In any doubt it says so, and the look scans."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.inode = _inode(repo.root)
        self._watcher: Watcher | None = None
        self._given_up = False
        self._in_step = False

    def take_changes(self) -> set[str] | None:
        """None means that the caller must scan. Either way, it calls `stored` once its look is safely stored."""
        changed = self._watcher.changed() if self._watcher and self._in_step else None
        self._in_step = False
        if changed is None and not self._given_up:
            self._close()
            with suppress(CannotWatch):
                self._watcher = watcher_for(self.repo.root, self.repo.git_dir)
        return changed

    def stored(self) -> None:
        self._in_step = True

    @property
    def is_working(self) -> bool:
        return self._watcher is not None

    def add(self, folder: str) -> None:
        try:
            if self._watcher:
                self._watcher.watch(folder)
        except CannotWatch:
            self.give_up()

    def give_up(self) -> None:
        """Its watches go back to the system, and this worktree is scanned for as long as the resident lives."""
        self._given_up = True
        self._close()

    def _close(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None


def enable() -> None:
    """Only a process that lives on gains from watching."""
    global _enabled
    _enabled = True


def existing(store_path: str, root: str) -> Watch | None:
    return _watches.get((store_path, root))


def watch_of(store_path: str, repo: Repo) -> Watch | None:
    """Call it only inside the store's transaction, which lets one thread in at a time."""
    if not _enabled:
        return None
    key = (store_path, repo.root)
    watch = _watches.get(key)
    if not watch or watch.repo != repo or watch.inode != _inode(repo.root):
        if watch:
            watch.give_up()
        watch = _watches[key] = Watch(repo)
    _watches.move_to_end(key)
    if len(_watches) > _MOST_WORKTREES:
        _watches.popitem(last=False)[1].give_up()
    return watch


def _inode(root: str) -> int:
    try:
        return os.stat(root).st_ino
    except OSError:
        return 0
