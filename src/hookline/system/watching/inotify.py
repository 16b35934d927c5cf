"""The watcher for Linux.

The kernel queues an event before the write that caused it returns. So the queue is simply read when somebody asks:
there is no thread, nothing to wait for, and no work while nobody asks.
"""

import errno
import os

from inotify_simple import INotify, flags

from hookline.system.watching.base import CannotWatch

_EVENTS = (
    flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
)
_LOST = flags.Q_OVERFLOW | flags.UNMOUNT


class InotifyWatcher:
    def __init__(self, root: str) -> None:
        try:
            self._inotify = INotify(nonblocking=True)
        except OSError as error:
            raise CannotWatch(str(error)) from None
        self._folders: dict[int, str] = {}

    def watch(self, folder: str) -> None:
        try:
            number = self._inotify.add_watch(folder, _EVENTS | flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK)
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
                return  # Its parent reports what becomes of it.
            raise CannotWatch(str(error)) from None
        self._folders[number] = folder

    def changed(self) -> set[str] | None:
        paths = set()
        for event in self._inotify.read(timeout=0):
            if event.mask & _LOST:
                return None
            if event.mask & flags.IGNORED:
                self._folders.pop(event.wd, None)
            elif event.name and event.wd in self._folders:
                paths.add(os.path.join(self._folders[event.wd], event.name))
        return paths

    def close(self) -> None:
        self._inotify.close()
