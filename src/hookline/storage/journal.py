"""Writing and reading the journal, whatever state it is in."""

import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from hookline.errors import HooklineError
from hookline.storage import spool
from hookline.storage.database import Database
from hookline.storage.schema import APPEND_ONLY, MIGRATIONS

Row = tuple[str, Mapping[str, Any]]
"""A table's name, and the values by column."""

_T = TypeVar("_T")
_PATIENCE = 1.0


class JournalError(HooklineError):
    pass


class Journal(Database):
    title = "journal"
    migrations = MIGRATIONS
    error = JournalError

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._hurried_until = 0.0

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

    def _use(self, action: Callable[[sqlite3.Connection], _T]) -> _T:
        with self._lock:
            try:
                try:
                    return action(self._ready())
                except sqlite3.DatabaseError as error:
                    if not self._set_aside_if_damaged(error):
                        raise
                    return action(self._ready())
            except (sqlite3.Error, OSError) as error:
                # One wait for a lock is enough: every session's calls queue up behind this one.
                self._hurried_until = time.monotonic() + 5
                raise self._unusable(error) from error

    def _ready(self) -> sqlite3.Connection:
        hurried = self._hurried_until > time.monotonic()
        if self._hurried_until and not hurried:
            self._hurried_until = 0
            self.close()  # The next connection is patient again.
        connection = self._connect(0.02 if hurried else _PATIENCE)
        try:
            spool.drain(self.path, lambda rows: _insert(connection, rows))
        except sqlite3.OperationalError:
            # Still locked or full. Reading may work all the same.
            connection.execute("PRAGMA busy_timeout = 20")
            self._hurried_until = time.monotonic() + 5
        return connection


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
