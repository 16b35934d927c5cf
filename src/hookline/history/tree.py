"""The record of one worktree: what stood at each path at the last look."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from hookline.history import copies
from hookline.model.change import NOTHING, Kept, Version

LOOSE = ""
"""Stands for the root of the files that are in no worktree. Only those that a call names are followed, with no copy."""
_MOST_FOLLOWED = 50
_COLUMNS = "mode, id, size, kept, stamp, settled, committed"
_HAS_NO_COPY = "kept NOT IN ('', 'git', 'copy')"


class PathRecord(NamedTuple):
    version: Version = NOTHING
    kept: Kept = Kept.NO_CONTENT
    stamp: int = 0
    settled: bool = False
    """Whether the same stamp proves the same content. A write just after a look may leave the file's times alone."""
    committed: str = ""
    """The id of its content in HEAD."""

    @property
    def is_entered(self) -> bool:
        """Whether it is a folder whose files are recorded."""
        return self.version.is_folder and self.kept is Kept.NO_CONTENT


def _record(row: Any) -> PathRecord:
    return PathRecord(Version(*row[:3]), Kept(row[3]), row[4], bool(row[5]), row[6])


class Tree:
    """Its methods take and give absolute paths. Use it only inside the transaction that made it."""

    def __init__(self, db: sqlite3.Connection, row: Any) -> None:
        self.db = db
        self.id: int = row[0]
        self.root = os.fsdecode(row[1])
        self.hash: str = row[2]
        self.head: str = row[3]
        self.policy: str = row[4]
        self.scanned: float = row[5]

    @classmethod
    def find(cls, db: sqlite3.Connection, root: str) -> "Tree | None":
        row = db.execute("SELECT * FROM trees WHERE root = ?", [os.fsencode(root)]).fetchone()
        return cls(db, row) if row else None

    @classmethod
    def find_or_add(cls, db: sqlite3.Connection, root: str) -> "Tree":
        if found := cls.find(db, root):
            return found
        row = (os.fsencode(root), "sha1", "", "", 0)
        return cls(db, (db.execute("INSERT INTO trees VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid, *row))

    def save(self) -> None:
        sql = "UPDATE trees SET hash = ?, head = ?, policy = ?, scanned = ? WHERE id = ?"
        self.db.execute(sql, (self.hash, self.head, self.policy, self.scanned, self.id))

    def key(self, path: str) -> bytes:
        """The path as it is stored."""
        return os.fsencode(path[len(self.root) :])

    def relative(self, path: str) -> str:
        return path[len(self.root) + 1 :]

    def get(self, path: str) -> PathRecord | None:
        sql = f"SELECT {_COLUMNS} FROM files WHERE tree = ? AND folder = ? AND name = ?"
        row = self.db.execute(sql, self._place(path)).fetchone()
        return _record(row) if row else None

    def nearest(self, path: str) -> PathRecord | None:
        """The path's own record or, inside a folder that is left out, that folder's."""
        while len(path) > len(self.root) + 1:
            if record := self.get(path):
                return record
            path = os.path.dirname(path)
        return None

    def put(self, path: str, record: PathRecord) -> None:
        if record.version.exists or record.committed or self.root == LOOSE:
            values = (*self._place(path), *record.version, *record[1:])
            self.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
        else:
            self.db.execute("DELETE FROM files WHERE tree = ? AND folder = ? AND name = ?", self._place(path))

    def stamps_in(self, folder: str) -> dict[bytes, int | None]:
        """By name, what exists in the folder. The stamp is None for a folder, and where it proves nothing."""
        sql = "SELECT name, CASE WHEN settled THEN stamp END FROM files WHERE tree = ? AND folder = ? AND mode"
        return dict(self.db.execute(sql, (self.id, self.key(folder))))

    def below(self, folder: str) -> list[tuple[str, PathRecord]]:
        """All that exists beneath the folder, at any depth."""
        key = self.key(folder)
        # "0" is the character after the slash.
        return [
            *self._select("mode AND folder = ?", key),
            *self._select("mode AND folder > ? AND folder < ?", key + b"/", key + b"0"),
        ]

    def without_copy(self) -> Iterator[tuple[str, PathRecord]]:
        """The files and folders that were left out, for any reason."""
        return self._select(_HAS_NO_COPY, index="files_not_kept")

    def other_repositories(self) -> list[str]:
        found = self._select(f"{_HAS_NO_COPY} AND kept = ?", Kept.OTHER_REPOSITORY, index="files_not_kept")
        return [path for path, _ in found]

    def entered_folders(self) -> list[str]:
        return [path for path, _ in self._select("id = 'folder' AND kept = ''")]

    def uncommitted(self) -> Iterator[tuple[str, PathRecord]]:
        return self._select("id != committed AND id != 'folder'")

    def has_committed_files_in(self, folder: str) -> bool:
        key = self.key(folder)
        places = (("folder = ?", [key]), ("folder > ? AND folder < ?", [key + b"/", key + b"0"]))
        return any(next(self._select(f"committed != '' AND {place}", *values), None) for place, values in places)

    def followed(self) -> dict[str, bool]:
        """The files that every look must check, each with whether it is pinned."""
        rows = self.db.execute("SELECT path, pinned FROM followed WHERE tree = ?", [self.id])
        return {self.root + os.fsdecode(path): bool(pinned) for path, pinned in rows}

    def follow(self, path: str, pinned: bool) -> None:
        """Each costs every look a little time, so only the latest few of each kind are followed."""
        self.db.execute("REPLACE INTO followed VALUES (?, ?, ?, ?)", (self.id, self.key(path), pinned, time.time()))
        of_kind = "FROM followed WHERE tree = ?1 AND pinned = ?2"
        too_old = f"SELECT path {of_kind} ORDER BY time DESC LIMIT -1 OFFSET {_MOST_FOLLOWED}"
        for (old,) in self.db.execute(too_old, (self.id, pinned)).fetchall():
            self.db.execute(f"DELETE {of_kind} AND path = ?3", (self.id, pinned, old))
            if pinned:
                self._drop(self.root + os.fsdecode(old))

    def _drop(self, path: str) -> None:
        record = self.get(path)
        if record and record.kept is Kept.COPY:
            copies.release(self.db, record.version.id)
        self.put(path, PathRecord())

    def set_committed(self, contents: Iterable[tuple[str, str]]) -> None:
        """Each pair is a path, and the id of its content in HEAD."""
        sql = "INSERT INTO files (tree, folder, name, committed) VALUES (?, ?, ?, ?) "
        sql += "ON CONFLICT (tree, folder, name) DO UPDATE SET committed = excluded.committed"
        self.db.executemany(sql, ((*self._place(path), content) for path, content in contents))

    def committed_paths(self) -> list[str]:
        return [path for path, _ in self._select("committed != ''")]

    def _place(self, path: str) -> tuple[int, bytes, bytes]:
        folder, _, name = self.key(path).rpartition(b"/")
        return self.id, folder, name

    def _select(self, condition: str, *values: object, index: str = "") -> Iterator[tuple[str, PathRecord]]:
        table = f"files INDEXED BY {index}" if index else "files"
        sql = f"SELECT folder, name, {_COLUMNS} FROM {table} WHERE tree = ? AND {condition}"
        for folder, name, *row in self.db.execute(sql, (self.id, *values)):
            yield self.root + os.fsdecode(folder + b"/" + name), _record(row)
