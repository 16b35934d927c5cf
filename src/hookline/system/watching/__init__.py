"""Being told by the system which paths have changed, so that nobody has to look through all the files."""

import sys

from hookline.system.watching.base import CannotWatch, Watcher

__all__ = ["CannotWatch", "Watcher", "watcher_for"]


def watcher_for(root: str, git_dir: str) -> Watcher:
    """For one worktree. It may raise CannotWatch."""
    if sys.platform == "linux":
        from hookline.system.watching.inotify import InotifyWatcher

        return InotifyWatcher(root)
    if sys.platform in ("darwin", "win32"):
        from hookline.system.watching.recursive import RecursiveWatcher

        return RecursiveWatcher(root, git_dir)
    raise CannotWatch("this system cannot watch a folder without opening every file in it")
