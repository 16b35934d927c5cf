"""What a watcher must do."""

from typing import Protocol


class CannotWatch(Exception):
    """The system does not report changes here, or has reached its limit. The caller must look for itself."""


class Watcher(Protocol):
    def watch(self, folder: str) -> None:
        """From now on, report changes to what is directly in the folder. It may raise CannotWatch."""

    def changed(self) -> set[str] | None:
        """Every path that has changed since the last call, up to this moment. None if some may have been missed.

        A folder stands for all that is beneath it.
        """

    def close(self) -> None: ...
