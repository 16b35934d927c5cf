"""The recorded calls that changed files, and which of their changes have been taken back.

An undo is a call too. When it ends, it stores which changes it took back. So an undo with no such list was
killed halfway, and an undo that is taken back itself makes those changes count again.
"""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from hookline.errors import HooklineError
from hookline.git.contents import STASH, Ref
from hookline.history import changes
from hookline.history.tree import Tree
from hookline.model.change import RecordedChange
from hookline.system.files import is_within


class DeletedRef(NamedTuple):
    call: int
    root: str
    ref: Ref

    @property
    def label(self) -> str:
        if self.ref.name.startswith(f"{STASH}/"):
            return f'stash "{self.ref.message}"'
        _, kind, name = self.ref.name.split("/", 2)
        return f"{'branch' if kind == 'heads' else 'tag'} {name}"


class RecordedCall(NamedTuple):
    id: int
    time: float
    agent: str
    """Empty for an undo that the user ran."""
    session: str
    turn: float
    command: str
    is_undo: bool
    changes: list[RecordedChange]
    """The oldest comes first. Changes to folders are among them."""
    refs: list[DeletedRef]

    @property
    def file_changes(self) -> list[RecordedChange]:
        return [change for change in self.changes if change.before.is_file or change.after.is_file]

    @property
    def has_effect(self) -> bool:
        return bool(self.refs or self.file_changes)

    def within(self, paths: Collection[str]) -> "RecordedCall":
        """Only its changes at or under these paths. Its refs stay if a whole worktree is named."""
        inside = [change for change in self.changes if any(is_within(change.path, path) for path in paths)]
        return self._replace(changes=inside, refs=[each for each in self.refs if each.root in paths])


class TakenBack(NamedTuple):
    changes: set[int]
    refs: set[tuple[int, str]]
    """Each is a call, and the name of a ref that it deleted."""

    def rest_of(self, call: RecordedCall) -> RecordedCall:
        """The call, with only what has not been taken back."""
        return call._replace(
            changes=[change for change in call.changes if change.id not in self.changes],
            refs=[each for each in call.refs if (call.id, each.ref.name) not in self.refs],
        )


def calls_in(db: sqlite3.Connection, trees: Iterable[Tree], only: int | None = None) -> list[RecordedCall]:
    """The calls that changed a file or deleted a ref in these worktrees, the newest first."""
    roots = {tree.id: tree.root for tree in trees}
    in_trees = f"IN ({', '.join(map(str, roots))})"
    wanted = "call IS NOT NULL" if only is None else f"call = {only:d}"
    changed, refs = defaultdict(list), defaultdict(list)
    for change in changes.select(db, f"changes.tree {in_trees} AND {wanted}", []):
        changed[change.call].append(change)
    sql = f"SELECT call, tree, name, id, message FROM deleted_refs WHERE tree {in_trees} AND {wanted}"
    for call, tree, name, target, message in db.execute(sql):
        refs[call].append(DeletedRef(call, roots[tree], Ref(os.fsdecode(name), target, os.fsdecode(message))))
    sql = """
        SELECT id, time, agent, session, turn, command, id IN (SELECT call FROM undos) FROM calls
        WHERE command IS NOT NULL AND id IN (SELECT value FROM json_each(?)) ORDER BY id DESC
    """
    rows = db.execute(sql, [json.dumps([*changed, *refs])])
    found = (RecordedCall._make((*row[:6], bool(row[6]), changed[row[0]], refs[row[0]])) for row in rows)
    return [call for call in found if call.has_effect]


def of_session(calls: Sequence[RecordedCall], prefix: str) -> list[RecordedCall]:
    """`prefix` is a session's id, or the start of it."""
    names = {call.session for call in calls if call.agent and call.session.startswith(prefix)}
    if prefix in names:
        names = {prefix}
    if len(names) > 1:
        raise HooklineError(f'More than one session begins with "{prefix}". Give more of the id.')
    if not names:
        raise HooklineError(f'No session that begins with "{prefix}" has changed a file here.')
    return [call for call in calls if call.session in names]


def taken_back(db: sqlite3.Connection) -> TakenBack:
    taken = TakenBack(set(), set())
    sql = "SELECT call, took_back FROM undos WHERE took_back IS NOT NULL ORDER BY call DESC"
    for undo, took_back in db.execute(sql).fetchall():
        ids, refs = json.loads(took_back)
        redone = {change.path for change in changes.of_call(db, undo) if change.id in taken.changes}
        if redone:
            listed = changes.select(db, "changes.id IN (SELECT value FROM json_each(?))", [json.dumps(ids)])
            ids = [change.id for change in listed if change.path not in redone]
        taken.changes.update(ids)
        taken.refs.update((call, name) for call, name in refs)
    return taken


def note_undo(db: sqlite3.Connection, call: int) -> None:
    db.execute("INSERT OR IGNORE INTO undos VALUES (?, NULL)", [call])


def note_taken_back(db: sqlite3.Connection, undo: int, taken: TakenBack) -> None:
    text = json.dumps([sorted(taken.changes), sorted(taken.refs)])
    db.execute("UPDATE undos SET took_back = ? WHERE call = ?", (text, undo))


def unfinished_undo(db: sqlite3.Connection, command: str, session: str | None) -> int | None:
    """An earlier run of the same undo that was killed. `session` is None for the user."""
    sql = """
        SELECT max(id) FROM undos JOIN calls ON id = call
        WHERE took_back IS NULL AND command = ? AND (CASE WHEN agent != '' THEN session END) IS ?
    """
    found: int | None = db.execute(sql, (command, session)).fetchone()[0]
    return found
