"""Locks between processes and between threads. The system releases a lock when the process that has it dies."""

from collections.abc import Iterator
from contextlib import contextmanager


class LockBusy(Exception):
    """Someone else has the lock, and did not release it in time."""


@contextmanager
def locked(path: str, timeout: float | None = None) -> Iterator[None]:
    """Take the lock that the file `path` stands for. Wait for it at most `timeout` seconds, or without a limit."""
    import filelock  # Importing it takes longer than a whole warm call, and most hooks take no lock.

    lock = filelock.FileLock(path, mode=0o600)
    try:
        lock.acquire(timeout=-1 if timeout is None else timeout, poll_interval=0.005)
    except filelock.Timeout:
        raise LockBusy(f"Another process has the lock {path}.") from None
    try:
        yield
    finally:
        lock.release()
