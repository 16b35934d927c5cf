"""Removing every copy of a path from the store."""

import os
import sqlite3
import time
from collections.abc import Iterable
from typing import NamedTuple

from hookline.history.store import HistoryError, HistoryStore
from hookline.history.tree import Tree
from hookline.model.change import Kept
from hookline.system.files import is_within

_SECONDS_FOR_READERS = 30
_AT_OR_UNDER = "tree = ?1 AND (path = ?2 OR substr(path, 1, length(?3)) = ?3)"


class Forgotten(NamedTuple):
    copies: int
    same_content: list[str]
    """Other files that now hold one of the contents. Their copies stay."""


def forget(db: sqlite3.Connection, trees: Iterable[Tree], path: str) -> Forgotten:
    """The changes stay in the record, because the gates need them. Call `erase_log` after the transaction."""
    ids: set[str] = set()
    for tree in trees:
        if is_within(path, tree.root) or is_within(tree.root, path):
            ids |= _give_up_copies(tree, max(path, tree.root, key=len))
    removed, others = 0, []
    for content_id in ids:
        if holders := files_with_copy(db, content_id):
            others += holders
        else:
            removed += db.execute("DELETE FROM copies WHERE id = ?", [content_id]).rowcount
            db.execute("DELETE FROM released WHERE id = ?", [content_id])
    return Forgotten(removed, sorted(others))


def files_with_copy(db: sqlite3.Connection, content_id: str) -> list[str]:
    """The files, in any worktree, that hold this content now."""
    sql = """
        SELECT root, folder, name FROM files INDEXED BY files_by_copy JOIN trees ON trees.id = tree
        WHERE files.id = ? AND kept = 'copy'
    """
    return [os.fsdecode(root + folder + b"/" + name) for root, folder, name in db.execute(sql, [content_id])]


def erase_log(store: HistoryStore) -> None:
    """The write-ahead log still holds the deleted pages, until it is emptied."""
    deadline = time.monotonic() + _SECONDS_FOR_READERS
    with store.transaction() as db:
        db.commit()  # SQLite empties the log only outside a transaction.
        while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                raise HistoryError(f"{store.path}-wal is in use, and may still hold the content. Run this again.")
            time.sleep(0.05)


def _give_up_copies(tree: Tree, path: str) -> set[str]:
    """Returns the id of every content that the files at or under the path have had."""
    ids = set()
    for each, record in [(path, tree.get(path)), *tree.below(path)]:
        if record and record.version.is_file:
            ids.add(record.version.id)
            if record.kept is Kept.COPY:
                tree.put(each, record._replace(kept=Kept.EXCLUDED))
    place = (tree.id, tree.key(path), tree.key(path) + b"/")
    for pair in tree.db.execute(f"SELECT before_id, after_id FROM changes WHERE {_AT_OR_UNDER}", place):
        ids.update(pair)
    return ids
