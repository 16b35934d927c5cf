"""The history's file. It is outside every repository, and only the user can read it.

Paths are stored as bytes, because a file's name need not be valid text. Inside a worktree they are stored without its
root, so they begin with a slash.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from hookline.errors import HooklineError
from hookline.storage.database import Database
from hookline.system import programs

_PATIENCE = 30
"""Seconds to wait for another hook, which may be making its first look at a large worktree."""

MIGRATIONS = (
    # One script for each format version. A released script never changes: add the next.
    """
    CREATE TABLE trees (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        root BLOB NOT NULL UNIQUE,  -- empty for the files that are in no worktree
        hash TEXT NOT NULL,  -- the algorithm of its content ids
        head TEXT NOT NULL,  -- the commit that files.committed describes
        policy TEXT NOT NULL,  -- the settings at the last scan
        scanned REAL NOT NULL  -- when every file was last compared; 0 before the first look
    );
    CREATE TABLE files (  -- each path as it was at the last look
        tree INTEGER NOT NULL,
        folder BLOB NOT NULL,
        name BLOB NOT NULL,
        mode INTEGER NOT NULL DEFAULT 0,
        id TEXT NOT NULL DEFAULT '',
        size INTEGER NOT NULL DEFAULT 0,
        kept TEXT NOT NULL DEFAULT '',
        stamp INTEGER NOT NULL DEFAULT 0,  -- a hash of its size, times and inode
        settled INTEGER NOT NULL DEFAULT 0,  -- whether any later write must change the stamp
        committed TEXT NOT NULL DEFAULT '',  -- the id of its content in HEAD
        PRIMARY KEY (tree, folder, name)
    ) WITHOUT ROWID;
    CREATE INDEX files_by_copy ON files (id) WHERE kept = 'copy';
    CREATE INDEX files_not_kept ON files (tree, kept) WHERE kept NOT IN ('', 'git', 'copy');
    CREATE TABLE followed (  -- files that every look checks by itself, because no scan or watcher would
        tree INTEGER NOT NULL,
        path BLOB NOT NULL,
        pinned INTEGER NOT NULL,  -- it is kept although it lies among build output
        time REAL NOT NULL,
        PRIMARY KEY (tree, path)
    ) WITHOUT ROWID;
    CREATE TABLE refs (
        tree INTEGER NOT NULL,
        name BLOB NOT NULL,
        id TEXT NOT NULL,
        message BLOB NOT NULL,
        PRIMARY KEY (tree, name)
    ) WITHOUT ROWID;

    CREATE TABLE copies (id TEXT NOT NULL UNIQUE, content BLOB NOT NULL);  -- compressed with zlib
    CREATE TABLE released (id TEXT PRIMARY KEY, time REAL NOT NULL) WITHOUT ROWID;  -- when a copy became an old version
    CREATE INDEX released_by_time ON released (time);

    CREATE TABLE calls (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        session TEXT NOT NULL,
        key TEXT NOT NULL,  -- the agent's id for the call
        agent TEXT NOT NULL,
        tree INTEGER NOT NULL,  -- the first that it may write in
        time REAL NOT NULL,
        turn REAL NOT NULL,  -- when its turn began
        command TEXT,  -- redacted. NULL for work that is known only from the journal
        UNIQUE (session, key)
    );
    CREATE INDEX calls_by_time ON calls (time);
    CREATE TABLE running (  -- the calls that may be writing now
        tree INTEGER NOT NULL,
        call INTEGER NOT NULL,
        part TEXT NOT NULL,  -- empty for the tool itself, or the name of a rule that runs for it
        kind INTEGER NOT NULL,
        brings INTEGER NOT NULL,
        moves INTEGER NOT NULL,
        doubt TEXT,
        named TEXT NOT NULL,  -- JSON
        since REAL NOT NULL,
        PRIMARY KEY (tree, call, part)
    ) WITHOUT ROWID;

    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        tree INTEGER NOT NULL,
        path BLOB NOT NULL,
        time REAL NOT NULL,
        before_mode INTEGER NOT NULL,
        before_id TEXT NOT NULL,
        before_size INTEGER NOT NULL,
        before_kept TEXT NOT NULL,
        after_mode INTEGER NOT NULL,
        after_id TEXT NOT NULL,
        after_size INTEGER NOT NULL,
        moved INTEGER NOT NULL,
        committed TEXT NOT NULL  -- the id of its content in HEAD at that time
    );
    CREATE INDEX changes_by_path ON changes (tree, path);
    CREATE TABLE causes (  -- the calls that may have made a change
        change INTEGER NOT NULL,
        call INTEGER NOT NULL,
        evidence TEXT NOT NULL,
        PRIMARY KEY (change, call)
    ) WITHOUT ROWID;
    CREATE INDEX causes_by_call ON causes (call);
    CREATE TABLE deleted_refs (
        call INTEGER NOT NULL,
        tree INTEGER NOT NULL,
        name BLOB NOT NULL,
        id TEXT NOT NULL,
        message BLOB NOT NULL,
        PRIMARY KEY (call, tree, name)
    ) WITHOUT ROWID;

    CREATE TABLE undos (
        call INTEGER PRIMARY KEY,
        took_back TEXT  -- JSON: the changes and the refs. NULL until the undo has ended
    );

    CREATE TABLE upkeep (time REAL NOT NULL);  -- when old things were last deleted
    INSERT INTO upkeep VALUES (0);
    """,
)


class HistoryError(HooklineError):
    pass


class HistoryStore(Database):
    title = "history"
    migrations = MIGRATIONS
    error = HistoryError
    settings = "PRAGMA auto_vacuum = FULL"  # The file shrinks when copies are deleted.

    @property
    def exists(self) -> bool:
        return os.path.exists(self.path)

    @property
    def undo_lock(self) -> str:
        """An undo has this lock while it writes."""
        return f"{self.path}.undo.lock"

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keeps this process's other threads out."""
        while not self._lock.acquire(timeout=1):
            programs.keep_waiting()
        try:
            yield
        finally:
            self._lock.release()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Only one hook at a time is inside. What it writes is stored whole or not at all, even if it is killed."""
        with self.exclusive():
            try:
                with self._begin() as connection:
                    yield connection
            except (sqlite3.Error, OSError) as error:
                self._set_aside_if_damaged(error)
                raise self._unusable(error) from error

    def _open(self, patience: float) -> sqlite3.Connection:
        connection = super()._open(patience)
        connection.row_factory = None
        # Copies hold secrets, so a deleted one must not stay readable in a free page or in the write-ahead log.
        connection.executescript("PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 4000000")
        return connection

    def _begin(self) -> sqlite3.Connection:
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                connection = self._connect(1)
                connection.execute("BEGIN IMMEDIATE")
                return connection
            except sqlite3.DatabaseError as error:
                is_busy = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
                if not (is_busy or self._set_aside_if_damaged(error)) or time.monotonic() > deadline:
                    raise
            programs.keep_waiting()


@lru_cache(maxsize=4)
def store_beside(journal: str) -> HistoryStore:
    """The history lives in the journal's folder. So a trial with a scratch journal has a scratch history too."""
    return HistoryStore(f"{os.path.dirname(journal)}/history/history.sqlite3")
