"""The copies of file contents. Each content is stored once, under its id.

A copy is current while some file still has that content. When the file changes, the copy is released: it is now an
old version, and old versions go first when there is no room, the oldest before the others.
"""

import os
import sqlite3
import time
import zlib

from hookline.history.settings import MEGABYTE

_IS_CURRENT = "EXISTS (SELECT 1 FROM files INDEXED BY files_by_copy WHERE files.id = released.id AND kept = 'copy')"
_DISK_RESERVE = 1000 * MEGABYTE
"""No copy is made that would leave less free, or less than a twentieth of a small disk."""


def has(db: sqlite3.Connection, content_id: str) -> bool:
    return db.execute("SELECT 1 FROM copies WHERE id = ?", [content_id]).fetchone() is not None


def read(db: sqlite3.Connection, content_id: str) -> bytes | None:
    row = db.execute("SELECT content FROM copies WHERE id = ?", [content_id]).fetchone()
    return zlib.decompress(row[0]) if row else None


def add(db: sqlite3.Connection, store_path: str, content_id: str, content: bytes, limit: int) -> bool:
    """Returns False if there is no room, on the disk or within the store's limit."""
    if has(db, content_id):
        return True
    packed = zlib.compress(content, 1)
    # The write-ahead log holds the content a second time for a moment.
    if not (_disk_has_room(store_path, 2 * len(packed)) and make_room(db, limit - len(packed))):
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


def make_room(db: sqlite3.Connection, most_bytes: int) -> bool:
    """Delete old versions until the store is this small. Returns whether it is."""
    while size(db) > most_bytes:
        oldest = db.execute(f"SELECT id, {_IS_CURRENT} FROM released ORDER BY time LIMIT 1").fetchone()
        if not oldest:
            return False
        content_id, is_current = oldest
        db.execute("DELETE FROM released WHERE id = ?", [content_id])
        if not is_current:
            db.execute("DELETE FROM copies WHERE id = ?", [content_id])
    return True


def delete_released_before(db: sqlite3.Connection, moment: float) -> None:
    db.execute(
        f"DELETE FROM copies WHERE id IN (SELECT id FROM released WHERE time < ? AND NOT {_IS_CURRENT})", [moment]
    )
    db.execute("DELETE FROM released WHERE time < ?", [moment])


def _disk_has_room(store_path: str, wanted: int) -> bool:
    from shutil import disk_usage

    disk = disk_usage(os.path.dirname(store_path))
    return disk.free - wanted > min(_DISK_RESERVE, disk.total // 20)
