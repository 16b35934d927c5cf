"""The recorded changes: adding them with their causes, and reading them back."""

import os
import sqlite3
import time
from collections.abc import Iterable, Sequence

from hookline.history.compare import Difference
from hookline.history.tree import Tree
from hookline.model.change import Evidence, Kept, RecordedChange, Version

Cause = tuple[int, Evidence]
"""A call's id, and why the change is attributed to it."""

_SELECT = """
    SELECT changes.id, root, path, changes.time, before_mode, before_id, before_size, before_kept,
        after_mode, after_id, after_size, moved, call, session, agent, evidence, committed
    FROM changes JOIN trees ON trees.id = changes.tree
        LEFT JOIN causes ON change = changes.id LEFT JOIN calls ON calls.id = call
"""
# CROSS JOIN fixes the order, so that a query costs what the calls have changed, and not what the worktree holds.
_OF_CALLS = """
    FROM calls CROSS JOIN causes ON call = calls.id CROSS JOIN changes ON changes.id = change
        CROSS JOIN trees ON trees.id = changes.tree
"""
_IS_RULE = """(coalesce(command, '') GLOB 'rule "*"')"""
_IS_WORK = "evidence != 'git' AND before_id != after_id AND NOT (before_id || after_id = 'folder')"


def add(tree: Tree, difference: Difference, moved: bool, causes: Iterable[Cause], moment: float | None = None) -> None:
    path, before, before_kept, after, committed = difference
    row = (tree.id, tree.key(path), moment or time.time(), *before, before_kept, *after, moved, committed)
    change = tree.db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    tree.db.executemany("INSERT INTO causes VALUES (?, ?, ?)", [(change, *cause) for cause in causes])


def of_call(db: sqlite3.Connection, call: int) -> list[RecordedChange]:
    return select(db, "call = ?", [call])


def of_path(tree: Tree, path: str) -> list[RecordedChange]:
    """A change that several calls may have made is there once for each of them."""
    return select(tree.db, "changes.tree = ? AND path = ?", [tree.id, tree.key(path)])


def select(db: sqlite3.Connection, condition: str, values: Sequence[object]) -> list[RecordedChange]:
    """The oldest comes first. The condition may use the columns of `changes`, `causes` and `calls`."""
    found = []
    for row in db.execute(f"{_SELECT} WHERE {condition} ORDER BY changes.id", values):
        root = os.fsdecode(row[1])
        change = RecordedChange(
            id=row[0],
            root=root,
            path=root + os.fsdecode(row[2]),
            time=row[3],
            before=Version(*row[4:7]),
            before_kept=Kept(row[7]),
            after=Version(*row[8:11]),
            moved=bool(row[11]),
            committed=row[16],
            call=row[12],
            session=row[13],
            agent=row[14],
            evidence=Evidence(row[15]) if row[15] else None,
        )
        found.append(change)
    return found


def was_ever(tree: Tree, path: str, content_id: str) -> bool:
    """Whether the path has had this content before."""
    sql = "SELECT 1 FROM changes WHERE tree = ? AND path = ? AND before_id = ?"
    return tree.db.execute(sql, (tree.id, tree.key(path), content_id)).fetchone() is not None


def of_session(db: sqlite3.Connection, session: str, since: float) -> list[RecordedChange]:
    """Its own work since then, sure or not."""
    return select(db, f"session = ? AND changes.time >= ? AND {_IS_WORK}", [session, since])


def by_others(db: sqlite3.Connection, root: str, since: float) -> list[RecordedChange]:
    """The changes in the worktree since then that are no session's work: the user's, and what git has brought."""
    condition = "root = ? AND changes.time > ? AND coalesce(evidence, 'git') = 'git' AND before_id != after_id"
    return select(db, condition, [os.fsencode(root), since])


def roots_since(db: sqlite3.Connection, session: str, since: float) -> list[str]:
    """The worktrees in which the session may have changed a file. LOOSE stands for anywhere else."""
    sql = f"SELECT DISTINCT root {_OF_CALLS} WHERE session = ? AND changes.time >= ? AND {_IS_WORK}"
    return [os.fsdecode(root) for (root,) in db.execute(sql, (session, since))]


def files_of_session(db: sqlite3.Connection, root: str, session: str) -> list[tuple[str, float]]:
    """Each file that it may have changed in the worktree, with the start of the first call that did."""
    sql = f"SELECT path, min(calls.time) {_OF_CALLS} WHERE session = ? AND root = ? AND {_IS_WORK} GROUP BY path"
    return [(root + os.fsdecode(path), began) for path, began in db.execute(sql, (session, os.fsencode(root)))]


def sessions_since(db: sqlite3.Connection, root: str, since: float) -> list[str]:
    sql = f"SELECT DISTINCT session {_OF_CALLS} WHERE calls.time >= ? AND root = ? AND {_IS_WORK}"
    return [session for (session,) in db.execute(sql, (since, os.fsencode(root)))]


def last_time(db: sqlite3.Connection, root: str, session: str) -> float:
    """When one of the session's tool calls last changed a file in the worktree, also through git. 0 if none has."""
    sql = f"SELECT max(changes.time) {_OF_CALLS} WHERE session = ? AND root = ? AND NOT {_IS_RULE}"
    return db.execute(sql, (session, os.fsencode(root))).fetchone()[0] or 0.0


def calls_of_rules(db: sqlite3.Connection, session: str) -> set[int]:
    """The calls that stand for rules which ran outside any tool call, as at a stop."""
    return {call for (call,) in db.execute(f"SELECT id FROM calls WHERE session = ? AND {_IS_RULE}", [session])}


def is_quiet_since(db: sqlite3.Connection, root: str, since: float) -> bool:
    """Whether no file has changed in the worktree since then, and no tool call that may write has run there."""
    after = "JOIN trees ON trees.id = tree WHERE root = ?1 AND time > ?2"
    sql = f"SELECT 1 FROM calls {after} AND NOT {_IS_RULE} UNION ALL SELECT 1 FROM changes {after} LIMIT 1"
    return db.execute(sql, (os.fsencode(root), since)).fetchone() is None


def has_any(db: sqlite3.Connection, session: str) -> bool:
    return db.execute(f"SELECT 1 {_OF_CALLS} WHERE session = ? LIMIT 1", [session]).fetchone() is not None
