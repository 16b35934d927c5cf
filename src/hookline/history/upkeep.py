"""Forgetting what is old, so that the history stays small and keeps no secret for long."""

import sqlite3
import time

from hookline.history import copies
from hookline.history.settings import HistorySettings

_DAY = 86400
_BYTES_FOR_A_CHANGE = 300


def when_due(db: sqlite3.Connection, settings: HistorySettings) -> None:
    (last,) = db.execute("SELECT time FROM upkeep").fetchone()
    if not 0 <= time.time() - last < min(_DAY, settings.seconds) or copies.size(db) > settings.total_bytes:
        prune(db, settings)


def prune(db: sqlite3.Connection, settings: HistorySettings) -> None:
    now = time.time()
    cutoff = now - settings.seconds
    unused = "SELECT id FROM trees WHERE scanned < ?1 AND id NOT IN (SELECT tree FROM calls WHERE time >= ?1)"
    for (tree,) in db.execute(f"{unused} AND id NOT IN (SELECT tree FROM running)", [cutoff]).fetchall():
        forget_tree(db, tree)
    # The gates read a session's changes, so those stay for as long as the session goes on. Their copies do not.
    db.execute("DELETE FROM calls WHERE session NOT IN (SELECT session FROM calls WHERE time >= ?)", [cutoff])
    for table in ("causes", "running", "deleted_refs", "undos"):
        db.execute(f"DELETE FROM {table} WHERE call NOT IN (SELECT id FROM calls)")
    (oldest_call,) = db.execute("SELECT coalesce(min(time), ?) FROM calls", [now]).fetchone()
    uncaused = "id NOT IN (SELECT change FROM causes)"
    db.execute(f"DELETE FROM changes WHERE time < ? AND {uncaused}", [min(cutoff, oldest_call)])
    copies.delete_released_before(db, cutoff)
    _shorten_list_of_changes(db, settings)
    copies.make_room(db, copies.Room(settings.total_bytes))
    db.execute("UPDATE upkeep SET time = ?", [now])


def _shorten_list_of_changes(db: sqlite3.Connection, settings: HistorySettings) -> None:
    """A program that rewrites a data set in each call adds rows without end. They may take half of the store."""
    (newest,) = db.execute("SELECT coalesce(max(id), 0) FROM changes").fetchone()
    last_to_go = newest - settings.total_bytes // 2 // _BYTES_FOR_A_CHANGE
    db.execute("DELETE FROM changes WHERE id <= ?", [last_to_go])
    db.execute("DELETE FROM causes WHERE change <= ?", [last_to_go])


def forget_tree(db: sqlite3.Connection, tree: int) -> None:
    """Its copies become the oldest of all, so that they go at once unless another worktree has the same content."""
    db.execute("INSERT OR IGNORE INTO released SELECT id, 0 FROM files WHERE tree = ? AND kept = 'copy'", [tree])
    db.execute("DELETE FROM causes WHERE change IN (SELECT id FROM changes WHERE tree = ?)", [tree])
    for table in ("files", "followed", "refs", "running", "changes", "deleted_refs"):
        db.execute(f"DELETE FROM {table} WHERE tree = ?", [tree])
    db.execute("DELETE FROM trees WHERE id = ?", [tree])
