"""The files that a session wrote, and that a commit lacks. A check that passed on disk may have needed them.

Only what may be source counts. Nobody should be advised to commit a secret, a database, or what a test or a build made.
"""

import os
import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial

from hookline import shell
from hookline.context import HookContext
from hookline.effects import rebuildable
from hookline.guard import policy, secret_files
from hookline.guard.context import GuardContext
from hookline.guard.model import NoWork
from hookline.history import changes
from hookline.history.attribution import Attribution, standing_work
from hookline.history.calls import looker_for
from hookline.history.store import HistoryError, store_beside
from hookline.history.tree import Tree
from hookline.model.change import Evidence, RecordedChange
from hookline.rules.gates.predict import is_script
from hookline.storage import JournalError

_DATABASE = r"\.(db|sqlite3?|duckdb|rdb)([-.](wal|shm|journal))?$"


def uncommitted(context: HookContext, root: str) -> set[str]:
    """What this session has surely changed, and not committed. Without the history, no file is known to be its own."""
    sessions = [context.event.session]
    if store_beside(context.journal.path).exists:
        with suppress(HistoryError, JournalError), looker_for(context) as looker:
            return Attribution(looker, root, sessions).uncommitted_by(sessions)
    return set()


def missing_from(context: HookContext, root: str, commit: Mapping[str, str], differing: Collection[str]) -> set[str]:
    """`commit` has the id of each file's content. `differing` is what git sees as different on disk."""
    store, session, found = store_beside(context.journal.path), context.event.session, set[str]()
    if store.exists:
        with suppress(HistoryError), store.transaction() as db:
            if tree := Tree.find(db, root):
                found.update(_recorded(tree, session, commit, differing))
                found.update(path for path in _among_output(tree, session) if path not in commit)
    guard = GuardContext(context, NoWork())
    found = {path for path in found if not (secret_files.kind_of(path) or policy.secret(path, guard))}
    return {path for path in found if not _is_by_product(os.path.relpath(path, root))}


def _recorded(tree: Tree, session: str, commit: Mapping[str, str], differing: Collection[str]) -> Iterator[str]:
    of_rules = changes.calls_of_rules(tree.db, session)
    ran_script = cache(partial(_ran_script, tree.db, tree.root))
    for path, _ in changes.files_of_session(tree.db, tree.root, session):
        is_ignored = path not in differing and path not in commit and os.path.isfile(path)
        if not (is_ignored or path in differing):
            continue
        work = standing_work(changes.of_path(tree, path), session, in_head=commit.get(path))
        work = [change for change in work if change.call not in of_rules]
        if not work or work[-1].after.id == commit.get(path, ""):
            continue  # What differs is somebody else's.
        # An ignored file that a script chose to write is that script's output.
        if any(map(_was_named, work)) or (not is_ignored and any(map(ran_script, _sure_calls(work)))):
            yield path


def _among_output(tree: Tree, session: str) -> Iterator[str]:
    """In a folder such as an ignored `lib/`, a file that a call named is followed, but its making is not recorded."""
    sql = "SELECT 1 FROM calls WHERE session = ? AND tree = ? AND instr(command, ?)"
    for path, is_pinned in tree.followed().items():
        name = os.fsencode(os.path.basename(path)).decode(errors="replace")
        if is_pinned and os.path.isfile(path) and tree.db.execute(sql, (session, tree.id, name)).fetchone():
            yield path


def _was_named(change: RecordedChange) -> bool:
    return change.evidence is Evidence.NAMED


def _sure_calls(work: list[RecordedChange]) -> set[int | None]:
    return {change.call for change in work if change.evidence is Evidence.ALONE}


def _ran_script(db: sqlite3.Connection, root: str, call: int | None) -> bool:
    (line,) = db.execute("SELECT command FROM calls WHERE id = ?", [call]).fetchone()
    return any(map(is_script, shell.analyse(line or "", root, {}).commands))


def _is_by_product(relative: str) -> bool:
    *folders, name = relative.split("/")
    if any(folder == ".git" or rebuildable.is_cache(folder) for folder in folders):
        return True
    return rebuildable.is_compiled(name) or name.endswith((".log", ".tmp", ".pid")) or bool(re.search(_DATABASE, name))
