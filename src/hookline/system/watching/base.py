"""What a watcher must do."""

import os
from collections.abc import Container, Iterator
from typing import Protocol


class CannotWatch(Exception):
    """The system does not report changes here, or has reached its limit. The caller must look for itself."""


class Watcher(Protocol):
    def watch(self, folder: str) -> None:
        """From now on, report changes to what is directly in the folder. It may raise CannotWatch."""

    def unwatch(self, folders: set[str]) -> None:
        """Stop watching these, and all that is beneath them."""

    def changed(self) -> set[str] | None:
        """Every path that has changed since the last call, up to this moment. None if some may have been missed.

        A folder stands for all that is beneath it. It may be another folder than before, so watch it again.
        """

    def close(self) -> None: ...


def upwards(path: str) -> Iterator[str]:
    """The path, and then each folder above it."""
    yield path
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def is_under_any(path: str, folders: Container[str]) -> bool:
    return any(each in folders for each in upwards(path))
