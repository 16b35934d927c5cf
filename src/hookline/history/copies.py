"""The copies of file contents. Each content is stored once, under its id.

A copy is current while some file still has that content. When the file changes, the copy is released: it is now an
old version, and old versions go first when there is no room, the oldest before the others.
"""

import math
import os
import sqlite3
import time
import zlib
from typing import NamedTuple

from hookline.history.settings import MEGABYTE

_IS_CURRENT = "EXISTS (SELECT 1 FROM files INDEXED BY files_by_copy WHERE files.id = released.id AND kept = 'copy')"
_DISK_RESERVE = 1000 * MEGABYTE
"""No copy is made that would leave less free, or less than a twentieth of a small disk."""


def has(db: sqlite3.Connection, content_id: str) -> bool:
    return db.execute("SELECT 1 FROM copies WHERE id = ?", [content_id]).fetchone() is not None


def read(db: sqlite3.Connection, content_id: str) -> bytes | None:
    row = db.execute("SELECT content FROM copies WHERE id = ?", [content_id]).fetchone()
    return zlib.decompress(row[0]) if row else None


class Room(NamedTuple):
    """What may be deleted to make room."""

    total_bytes: int
    tree: int | None = None
    """The worktree that needs the room."""
    look_began: float = math.inf
    """What this look has released is what the call has just destroyed. It never gives way to the call's output."""


def add(db: sqlite3.Connection, store_path: str, content_id: str, content: bytes, room: Room) -> bool:
    """Returns False if there is no room, on the disk or within the store's limit."""
    if has(db, content_id):
        return True
    packed = zlib.compress(content, 1)
    # The write-ahead log holds the content a second time for a moment.
    if not (_disk_has_room(store_path, 2 * len(packed)) and make_room(db, room, len(packed))):
        return False
    db.execute("INSERT INTO copies VALUES (?, ?)", (content_id, packed))
    return True


def release(db: sqlite3.Connection, content_id: str) -> None:
    db.execute("INSERT OR REPLACE INTO released VALUES (?, ?)", (content_id, time.time()))


def size(db: sqlite3.Connection) -> int:
    """Of the whole store, in bytes."""
    pages, free, each = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in _SIZES)
    return int((pages - free) * each)


_SIZES = ("page_count", "freelist_count", "page_size")


def make_room(db: sqlite3.Connection, room: Room, wanted: int = 0) -> bool:
    """Delete copies until `wanted` more bytes fit. Returns whether they do."""
    small = room.total_bytes // 200
    # A large file does not push out today's small ones. Those are most likely somebody's work, and free little room.
    spared_size = small if wanted > small else -1
    while size(db) + wanted > room.total_bytes:
        if wanted > room.total_bytes:
            return False
        if not (_delete_oldest_version(db, room, spared_size) or _release_idle_tree(db, room.tree)):
            return False
    return True


def _delete_oldest_version(db: sqlite3.Connection, room: Room, spared_size: int) -> bool:
    sql = f"""
        SELECT id, {_IS_CURRENT} FROM released LEFT JOIN copies USING (id)
        WHERE time < ? AND (time < ? OR coalesce(length(content), 0) > ?) ORDER BY time LIMIT 1
    """
    oldest = db.execute(sql, (room.look_began, time.time() - 86400, spared_size)).fetchone()
    if not oldest:
        return False
    content_id, is_current = oldest
    db.execute("DELETE FROM released WHERE id = ?", [content_id])
    if not is_current:
        db.execute("DELETE FROM copies WHERE id = ?", [content_id])
    return True


def _release_idle_tree(db: sqlite3.Connection, for_tree: int | None) -> bool:
    """Give up the current copies of the worktree that was used longest ago. Its next look makes them again."""
    sql = """
        SELECT id FROM trees WHERE id IS NOT ? AND id NOT IN (SELECT tree FROM running)
            AND EXISTS (SELECT 1 FROM files WHERE tree = trees.id AND kept = 'copy') ORDER BY scanned LIMIT 1
    """
    idle = db.execute(sql, [for_tree]).fetchone()
    if idle:
        db.execute("INSERT OR IGNORE INTO released SELECT id, 0 FROM files WHERE tree = ? AND kept = 'copy'", idle)
        db.execute("UPDATE files SET kept = 'space' WHERE tree = ? AND kept = 'copy'", idle)
        db.execute("UPDATE trees SET policy = '' WHERE id = ?", idle)  # So that its next look scans.
    return idle is not None


def delete_released_before(db: sqlite3.Connection, moment: float) -> None:
    db.execute(
        f"DELETE FROM copies WHERE id IN (SELECT id FROM released WHERE time < ? AND NOT {_IS_CURRENT})", [moment]
    )
    db.execute("DELETE FROM released WHERE time < ?", [moment])


def _disk_has_room(store_path: str, wanted: int) -> bool:
    from shutil import disk_usage

    disk = disk_usage(os.path.dirname(store_path))
    return disk.free - wanted > min(_DISK_RESERVE, disk.total // 20)
