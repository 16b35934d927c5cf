"""The watcher for macOS and Windows, where one watch covers a whole tree at no extra cost.

Events arrive in a thread, a little after the writes, but in order. To know that all have arrived, the watcher makes a
marker file in the git directory and waits for that file's event. Events from folders that nobody asked for are dropped.
"""

import os
import threading
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer

from hookline.system.files import is_within
from hookline.system.watching.base import CannotWatch, is_under_any

MARKER_SECONDS = 1.0
MOST_EVENTS = 5000
"""Between two questions. macOS drops events in a flood, and watchdog does not pass on its warning."""
_BATCH_SECONDS = 0.02
"""On Windows, watchdog collects events for this long before it hands them over."""
# A folder counts as modified whenever a file in it is. That must not make the caller compare the whole folder.
_WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileClosedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirAttribEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class RecursiveWatcher(events.FileSystemEventHandler):
    def __init__(self, root: str, git_dir: str) -> None:
        if not is_within(git_dir, root):
            raise CannotWatch("the git directory is outside the worktree, so there is no place for a marker")
        self._root, self._git_dir = root, git_dir
        self._lock = threading.Lock()
        self._folders: set[str] = set()
        self._paths: set[str] = set()
        self._count = 0
        self._is_lost = False
        self._marker = ""
        self._marker_arrived = threading.Event()
        self._observer = Observer(timeout=_BATCH_SECONDS)
        try:
            self._observer.schedule(self, root, recursive=True, event_filter=_WANTED)
            self._observer.start()
        except (OSError, RuntimeError) as error:
            raise CannotWatch(str(error)) from None
        if not self._catch_up():
            self.close()
            raise CannotWatch("no event arrives from this folder")

    def watch(self, folder: str) -> None:
        with self._lock:
            self._folders.add(folder)

    def unwatch(self, folders: set[str]) -> None:
        with self._lock:
            self._folders = {folder for folder in self._folders if not is_under_any(folder, folders)}

    def changed(self) -> set[str] | None:
        if self._is_lost or not self._catch_up():
            return None
        with self._lock:
            paths, self._paths, self._count = self._paths, set(), 0
            return None if self._is_lost else paths

    def close(self) -> None:
        self._observer.stop()
        self._observer.join(MARKER_SECONDS)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        """watchdog calls this in its own thread."""
        paths = [os.fsdecode(path).replace(os.sep, "/") for path in (event.src_path, event.dest_path) if path]
        with self._lock:
            self._count += 1
            is_root_gone = isinstance(event, events.DirDeletedEvent) and self._root in paths
            if is_root_gone or isinstance(event, events.EventsLostEvent) or self._count > MOST_EVENTS:
                self._is_lost = True
            if self._is_lost or self._marker in paths:
                self._marker_arrived.set()
            elif not paths[0].startswith(f"{self._git_dir}/hookline-"):
                self._paths.update(path for path in paths if os.path.dirname(path) in self._folders)

    def _catch_up(self) -> bool:
        """Wait for the events of all earlier writes. Returns whether they came in time."""
        with self._lock:
            self._marker = f"{self._git_dir}/hookline-{os.urandom(8).hex()}"
            self._marker_arrived.clear()
        with suppress(OSError):
            open(self._marker, "xb").close()
            os.unlink(self._marker)
            return self._marker_arrived.wait(MARKER_SECONDS)
        return False
