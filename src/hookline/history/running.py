"""The calls that are running in a worktree, and which of them a change is attributed to.

A look comes before each call begins and after it ends. So the same calls were running during the whole time in which
a change that a look finds can have been made.
"""

import json
import os
import sqlite3
import time
from typing import NamedTuple

from hookline.history import changes
from hookline.history.compare import Difference
from hookline.history.plan import CallKind, Plan
from hookline.history.tree import Tree
from hookline.model.change import Evidence

_RIVAL_SECONDS = 600
"""A call that has run for longer has probably lost its session. It no longer puts another call's work in doubt."""
_DEAD_SECONDS = 4 * 3600
_OF_SESSION = "(SELECT session FROM calls WHERE id = call) = ?"
_HAS_NOT_ENDED = "doubt IS NOT 'afterwards'"


class CallFacts(NamedTuple):
    session: str
    key: str
    """The same for a replay of the event, so that the call counts once."""
    agent: str
    turn: float
    command: str | None


class RunningCall(NamedTuple):
    call: int
    session: str
    key: str
    root: str
    kind: CallKind
    brings: bool
    moves: bool
    doubt: Evidence | None
    named: frozenset[str]
    since: float

    def names(self, path: str) -> bool:
        """Whether it names the path, or a folder above it."""
        while path not in self.named:
            path, name = os.path.split(path)
            if not name:
                return False
        return True

    def makes_folder(self, path: str) -> bool:
        """Writing a file also makes the folders above it."""
        return any(named.startswith(f"{path}/") for named in self.named)


def call_id(db: sqlite3.Connection, session: str, key: str) -> int | None:
    row = db.execute("SELECT id FROM calls WHERE session = ? AND key = ?", (session, key)).fetchone()
    return int(row[0]) if row else None


def add_call(tree: Tree, facts: CallFacts, began: float | None = None) -> int:
    if found := call_id(tree.db, facts.session, facts.key):
        return found
    row = (facts.session, facts.key, facts.agent, tree.id, began or time.time(), facts.turn, facts.command)
    return tree.db.execute("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0


def start(tree: Tree, call: int, part: str, plan: Plan) -> None:
    """`part` is "" for the tool itself, or the name of a rule that runs for the same event."""
    row = (tree.id, call, part, plan.kind, plan.brings, plan.moves, plan.doubt, json.dumps(plan.named), time.time())
    tree.db.execute("INSERT OR REPLACE INTO running VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def stop(db: sqlite3.Connection, call: int, part: str) -> None:
    """A command that was put in the background stays a possible cause until its session ends."""
    where = "call = ? AND part = ?"
    db.execute(f"DELETE FROM running WHERE {where} AND doubt IS NOT 'background'", (call, part))
    db.execute(f"UPDATE running SET doubt = 'afterwards' WHERE {where}", (call, part))


def remove(db: sqlite3.Connection, call: int) -> None:
    db.execute("DELETE FROM running WHERE call = ?", [call])


def has_undo(tree: Tree) -> bool:
    sql = "SELECT 1 FROM running WHERE tree = ? AND kind = ?"
    return tree.db.execute(sql, (tree.id, CallKind.UNDO)).fetchone() is not None


def remove_undos(tree: Tree) -> None:
    tree.db.execute("DELETE FROM running WHERE tree = ? AND kind = ?", (tree.id, CallKind.UNDO))


def mark_waiting_for_user(db: sqlite3.Connection, session: str) -> None:
    sql = f"UPDATE running SET doubt = 'permission' WHERE {_OF_SESSION} AND (doubt IS NULL OR doubt = 'test')"
    db.execute(sql, [session])


def mark_unfinished(db: sqlite3.Connection, call: int) -> None:
    """It may never have run. So what other looks have already attributed to it is in doubt too."""
    if db.execute(f"UPDATE running SET doubt = 'unfinished' WHERE call = ? AND {_HAS_NOT_ENDED}", [call]).rowcount:
        db.execute(
            "UPDATE causes SET evidence = 'unfinished' WHERE call = ? AND evidence IN ('named', 'alone')", [call]
        )


def in_tree(tree: Tree) -> list[RunningCall]:
    """The newest comes last."""
    return _select(tree.db, "running.tree = ? AND since > ?", tree.id, time.time() - _DEAD_SECONDS)


def of_call(db: sqlite3.Connection, call: int, part: str) -> list[RunningCall]:
    """One for each worktree in which the call may write. None once the call has ended."""
    return _select(db, f"call = ? AND part = ? AND {_HAS_NOT_ENDED}", call, part)


def of_session(db: sqlite3.Connection, session: str) -> list[RunningCall]:
    return _select(db, "session = ?", session)


def roots_of(db: sqlite3.Connection, session: str, since: float) -> list[str]:
    """The worktrees in which the session has made calls since then."""
    sql = "SELECT DISTINCT root FROM calls JOIN trees ON trees.id = tree WHERE time >= ? AND +session = ?"
    return [os.fsdecode(root) for (root,) in db.execute(sql, (since, session))]


def _select(db: sqlite3.Connection, condition: str, *values: object) -> list[RunningCall]:
    sql = f"""
        SELECT call, session, key, root, kind, brings, moves, doubt, named, since
        FROM running CROSS JOIN calls ON calls.id = call CROSS JOIN trees ON trees.id = running.tree
        WHERE {condition} ORDER BY since
    """
    found = []
    for call, session, key, root, kind, brings, moves, doubt, named, since in db.execute(sql, values):
        what = (CallKind(kind), brings, moves, Evidence(doubt) if doubt else None, frozenset(json.loads(named)))
        found.append(RunningCall(call, session, key, os.fsdecode(root), *what, since))
    return found


def record(tree: Tree, differences: list[Difference], ending: int | None) -> None:
    """Store the changes that a look has found. `ending` is the call whose end the look is for."""
    # Of one session's calls that run side by side, the one that has just ended is the most likely cause.
    running = sorted(in_tree(tree), key=lambda each: each.call == ending)
    left = {each.before.id for each in differences if each.before.is_file and each.before.size}
    for difference in differences:
        chosen = _candidates(running, difference)
        causes = [(each.call, _evidence(tree, each, difference, len(chosen))) for each in chosen]
        is_new = difference.after.id != difference.before.id
        named_move = any(each.moves and each.names(difference.path) for each in chosen)
        changes.add(tree, difference, is_new and (named_move or difference.after.id in left), causes)


def _candidates(running: list[RunningCall], difference: Difference) -> list[RunningCall]:
    """The calls that may have made the change, one for each session."""
    path = difference.path
    is_folder = difference.after.is_folder and not difference.before.exists
    naming = [each for each in running if each.names(path) or (is_folder and each.makes_folder(path))]
    groups = (
        [each for each in naming if each.kind is CallKind.UNDO],
        [each for each in naming if each.doubt is not Evidence.AFTERWARDS],
        _likely([each for each in running if each.kind is not CallKind.EDIT and each.kind is not CallKind.UNDO]),
    )
    by_session = {each.session: each for each in next(filter(None, groups), [])}
    return list(by_session.values())


def _likely(calls: list[RunningCall]) -> list[RunningCall]:
    """For a file that no call names. A later one in the list takes the place of an earlier one of its session."""
    recent = [each for each in calls if each.since > time.time() - _RIVAL_SECONDS]
    calls = recent or calls
    choosing = [each for each in calls if each.kind is not CallKind.PLAIN]
    # A command that writes only what it names yields to one that chooses its own files, but not to a dev server.
    if any(each.doubt is not Evidence.AFTERWARDS for each in choosing):
        calls = choosing
    return sorted(calls, key=lambda each: each.doubt is not Evidence.AFTERWARDS)


def _evidence(tree: Tree, call: RunningCall, difference: Difference, sessions: int) -> Evidence:
    if call.doubt is Evidence.AFTERWARDS:
        return Evidence.AFTERWARDS
    if sessions > 1:
        return Evidence.OVERLAP
    is_named = call.names(difference.path)
    if call.kind is CallKind.UNDO or (call.kind is CallKind.GIT and not is_named):
        return Evidence.GIT
    if call.doubt is Evidence.UNFINISHED:
        return Evidence.UNFINISHED
    if is_named:
        return Evidence.NAMED
    if call.brings and changes.was_ever(tree, difference.path, difference.after.id):
        return Evidence.GIT  # A script ran too, but this is what git had put aside.
    return call.doubt or Evidence.ALONE
