"""The watcher for Linux.

The kernel queues an event before the write that caused it returns. So the queue is simply read when somebody asks:
there is no thread, nothing to wait for, and no work while nobody asks.

Each folder takes one watch, and the watch follows the folder when it is moved. So the watches of a moved folder are
given back. If it is still in the worktree, its new place is reported, and the caller watches it there.
"""

import errno
import os
from contextlib import suppress
from weakref import WeakSet

from inotify_simple import INotify, flags

from hookline.system import files
from hookline.system.watching.base import CannotWatch, is_under_any
from hookline.system.watching.mounts import Mounts

LIMIT = "/proc/sys/fs/inotify/max_user_watches"
_SHARE = 1 / 4
"""Of the user's watches, for all of this process's watchers together. The editor and the dev server need the rest."""

_LEFT = flags.DELETE | flags.MOVED_FROM
# A write through mmap has no event of its own. CLOSE_WRITE reports it when the program lets go of the file.
_EVENTS = _LEFT | flags.CREATE | flags.MOVED_TO | flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE
_OPTIONS = flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK
_LOST = flags.Q_OVERFLOW | flags.UNMOUNT

_open: WeakSet["InotifyWatcher"] = WeakSet()


class InotifyWatcher:
    def __init__(self, root: str) -> None:
        try:
            self._most = int(files.read(LIMIT) or 8192) * _SHARE
            self._mounts = Mounts()
            self._inotify = INotify(nonblocking=True)
        except OSError as error:
            raise CannotWatch(str(error)) from None
        self._root = root
        self._folders: dict[int, str] = {}
        _open.add(self)

    def watch(self, folder: str) -> None:
        try:
            number = self._inotify.add_watch(folder, _EVENTS | _OPTIONS)
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
                return  # Its parent reports what becomes of it.
            raise CannotWatch(str(error)) from None
        if self._folders.get(number) == folder:
            return
        self._folders[number] = folder
        if not self._mounts.reports_writes(folder):
            raise CannotWatch(f"{folder} is on a mount that does not report every write")
        if sum(len(each._folders) for each in _open) > self._most:
            raise CannotWatch("more watches would leave too few for other programs")

    def unwatch(self, folders: set[str]) -> None:
        for number in [number for number, folder in self._folders.items() if is_under_any(folder, folders)]:
            del self._folders[number]
            with suppress(OSError):  # The watch of a deleted folder is gone already.
                self._inotify.rm_watch(number)

    def changed(self) -> set[str] | None:
        paths, gone = set(), set()
        for number, mask, _, name in self._inotify.read(timeout=0):
            folder = self._folders.get(number)
            if mask & _LOST or (mask & flags.IGNORED and folder == self._root):
                return None
            if mask & flags.IGNORED:
                self._folders.pop(number, None)
            elif folder and name:
                path = os.path.join(folder, name)
                paths.add(path)
                if mask & flags.ISDIR and mask & _LEFT:
                    gone.add(path)
        if gone:
            self.unwatch(gone)
        return paths

    def close(self) -> None:
        _open.discard(self)
        self._inotify.close()
