"""An SQLite file that only the user can read, and that many processes and threads use at once."""

import os
import sqlite3
import sys
import threading
import time
from collections.abc import Sequence

from hookline.errors import HooklineError
from hookline.system import files, locks

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    """It opens at first use, and again if the file is replaced. A damaged file is kept, and a new one begins."""

    title: str
    """What messages call it, after "The"."""
    migrations: Sequence[str]
    """One script for each version of its format."""
    error: type[HooklineError]
    settings = ""
    """Pragmas that must be set before the first table is made."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._news: list[str] = []

    def news(self) -> list[str]:
        """What the user should hear about the file's health. Each item is given out once."""
        news, self._news = self._news, []
        return list(dict.fromkeys(news))

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _connect(self, patience: float) -> sqlite3.Connection:
        """`patience` is how many seconds a new connection waits for another process's lock."""
        if self._inode != _inode(self.path):
            self.close()
        if not self._connection:
            self._connection = self._open(patience)
        return self._connection

    def _open(self, patience: float) -> sqlite3.Connection:
        if not _inode(self.path):
            files.make_folder(os.path.dirname(self.path))
            os.close(os.open(self.path, os.O_CREAT | os.O_RDONLY, 0o600))  # SQLite's side files copy this mode
        self._inode = _inode(self.path)
        connection = sqlite3.connect(self.path, timeout=patience, isolation_level=None, check_same_thread=False)
        try:
            connection.row_factory = sqlite3.Row
            if _version(connection) != len(self.migrations):
                self._migrate(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        # Switching to WAL fails at once, without waiting, while another process does the same.
        with locks.locked(f"{self.path}.lock"):
            version = _version(connection)
            if version > len(self.migrations):
                raise self.error(f"The {self.title} {self.path} was written by a newer hookline. Upgrade this one.")
            connection.executescript(f"{self.settings}; PRAGMA journal_mode = WAL")
            for number, script in enumerate(self.migrations[version:], version + 1):
                connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")

    def _set_aside_if_damaged(self, error: BaseException) -> bool:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
            return False
        aside = f"{self.path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        # Another process may have been first, and its new file is sound.
        if self._inode == _inode(self.path):
            for suffix in ("-wal", "-shm", ""):
                if os.path.exists(self.path + suffix):
                    os.rename(self.path + suffix, aside + suffix)
            self._news.append(f"The {self.title} was damaged. It is kept as {aside}, and a new one has begun.")
            print(f"hookline: {self._news[-1]}", file=sys.stderr)  # For a command. A hook's stderr goes nowhere.
        self.close()
        return True

    def _unusable(self, error: BaseException) -> HooklineError:
        self.close()
        return self.error(f"The {self.title} {self.path} cannot be used ({error}).")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return 0
