"""Writing and reading the journal, whatever state it is in."""

import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from hookline.errors import HooklineError
from hookline.storage import spool
from hookline.storage.schema import APPEND_ONLY, MIGRATIONS
from hookline.system import files, locks

Row = tuple[str, Mapping[str, Any]]
"""A table's name, and the values by column."""

_T = TypeVar("_T")
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_PATIENCE = 1.0


class JournalError(HooklineError):
    pass


class Journal:
    """Safe to share between threads. It opens at first use, and again if the file is replaced."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._hurried_until = 0.0
        self._news: list[str] = []

    def write(self, *rows: Row) -> None:
        """Add or replace rows, all or none. If the journal cannot take them now, they wait in a file until it can."""
        try:
            if rows:
                self._use(lambda connection: _insert(connection, rows))
        except JournalError as error:
            try:
                spool.add(self.path, rows)
            except OSError:
                raise error from None
            self._news.append(f"{error} Events are kept aside until it works again.")

    def query(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        """Run one statement, which may also change rows. Unlike `write`, it raises JournalError if it cannot."""
        values = [_storable(value) for value in parameters]
        return self._use(lambda connection: connection.execute(sql, values).fetchall())

    def change(self, sql: str, *parameters: Any) -> int:
        """Like `query`, but returns how many rows the statement changed."""
        values = [_storable(value) for value in parameters]
        return self._use(lambda connection: connection.execute(sql, values).rowcount)

    def news(self) -> list[str]:
        """What the user should hear about the journal's health. Each item is given out once."""
        news, self._news = self._news, []
        return list(dict.fromkeys(news))

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _use(self, action: Callable[[sqlite3.Connection], _T]) -> _T:
        with self._lock:
            try:
                try:
                    return action(self._ready())
                except sqlite3.DatabaseError as error:
                    if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
                        raise
                    self._set_aside()
                    return action(self._ready())
            except (sqlite3.Error, OSError) as error:
                # One wait for a lock is enough: every session's calls queue up behind this one.
                self._hurried_until = time.monotonic() + 5
                self.close()
                raise JournalError(f"The journal {self.path} cannot be used ({error}).") from error

    def _ready(self) -> sqlite3.Connection:
        hurried = self._hurried_until > time.monotonic()
        if self._inode != _inode(self.path) or (self._hurried_until and not hurried):
            self._hurried_until = self._hurried_until if hurried else 0
            self.close()
        if not (connection := self._connection):
            connection = self._connection = self._open(0.02 if hurried else _PATIENCE)
        try:
            spool.drain(self.path, lambda rows: _insert(connection, rows))
        except sqlite3.OperationalError:
            # Still locked or full. Reading may work all the same.
            connection.execute("PRAGMA busy_timeout = 20")
            self._hurried_until = time.monotonic() + 5
        return connection

    def _open(self, patience: float) -> sqlite3.Connection:
        if not _inode(self.path):
            files.make_folder(os.path.dirname(self.path))
            os.close(os.open(self.path, os.O_CREAT | os.O_RDONLY, 0o600))  # SQLite's side files copy this mode
        self._inode = _inode(self.path)
        connection = sqlite3.connect(self.path, timeout=patience, isolation_level=None, check_same_thread=False)
        try:
            connection.row_factory = sqlite3.Row
            if _version(connection) != len(MIGRATIONS):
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
            if version > len(MIGRATIONS):
                raise JournalError(f"The journal {self.path} was written by a newer hookline. Upgrade this one.")
            connection.execute("PRAGMA journal_mode = WAL")
            for number, script in enumerate(MIGRATIONS[version:], version + 1):
                connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")

    def _set_aside(self) -> None:
        aside = f"{self.path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        # Another process may have been first, and its new journal is sound.
        if self._inode == _inode(self.path):
            for suffix in ("-wal", "-shm", ""):
                if os.path.exists(self.path + suffix):
                    os.rename(self.path + suffix, aside + suffix)
            self._news.append(f"The journal was damaged. It is kept as {aside}, and a new one has begun.")
            print(f"hookline: {self._news[-1]}", file=sys.stderr)  # For a command. A hook's stderr goes nowhere.
        self.close()


def _insert(connection: sqlite3.Connection, rows: Sequence[Row]) -> None:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        for table, values in rows:
            verb = "IGNORE" if table in APPEND_ONLY else "REPLACE"
            sql = f"INSERT OR {verb} INTO {table} ({','.join(values)}) VALUES ({','.join('?' * len(values))})"
            try:
                connection.execute(sql, tuple(values.values()))
            except UnicodeEncodeError:
                connection.execute(sql, [_storable(value) for value in values.values()])


def _storable(value: Any) -> Any:
    """SQLite takes only valid Unicode, and a file name or a payload may be anything."""
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="backslashreplace").decode()
    return value


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return 0
