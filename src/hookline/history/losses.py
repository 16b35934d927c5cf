"""Whether a call has just destroyed work that the user may want back."""

import os
from contextlib import suppress

from hookline.context import HookContext
from hookline.effects.rebuildable import is_rebuildable
from hookline.git import GitError, contents
from hookline.history import changes
from hookline.history.store import store_beside
from hookline.history.tree import LOOSE, Tree
from hookline.model.change import Evidence, Kept, RecordedChange

_MOST_CHECKED = 200
"""With more than this, the first few are enough to decide whether to speak."""
_SIDE_FILES = ("-wal", "-shm", ".db-journal", ".sqlite-journal", ".sqlite3-journal", ".swp")
_LEFTOVERS = ("junit.xml", "report.xml", ".lock", ".pid")
_NOT_WORK = (Kept.IN_GIT, Kept.BUILD_OUTPUT, Kept.NOT_SEEN, Kept.EXCLUDED)


def lost_work(context: HookContext) -> list[RecordedChange]:
    """The call's changes that deleted, emptied or reverted what git cannot restore and this turn did not make."""
    arrived = {change.after.id for change in context.changes if change.moved}
    suspects = [
        change
        for change in context.changes
        if change.before.is_file
        and change.before.size
        and change.before.id != change.after.id
        and change.before.id not in arrived
        and change.before_kept not in _NOT_WORK
        and change.root != LOOSE
    ]
    if not suspects:
        return []
    lost = []
    with store_beside(context.journal.path).transaction() as db:
        for root in dict.fromkeys(change.root for change in suspects):
            if tree := Tree.find(db, root):
                destroyed = [each for each in suspects if each.root == root and _is_destroyed(tree, each)]
                lost += _not_saved(context, tree, destroyed) if destroyed else []
    return lost


def _is_destroyed(tree: Tree, change: RecordedChange) -> bool:
    record = tree.get(change.path)
    is_reverted = record is not None and change.after.id == record.committed
    return not change.after.is_file or not change.after.size or is_reverted


def _not_saved(context: HookContext, tree: Tree, destroyed: list[RecordedChange]) -> list[RecordedChange]:
    turn_began = context.session.turn_began.get() or 0.0
    others = [change for change in destroyed if not _made_in_turn(tree, change, turn_began)]
    others = _without_leftovers(tree, others)
    if not others:
        return []
    wanted = {change: (tree.relative(change.path), change.before.id) for change in others}
    saved = contents.recently_saved(tree.root, list(wanted.values())[:_MOST_CHECKED])
    lost = [change for change in others if wanted[change] not in saved]
    return lost if len(saved) < _MOST_CHECKED else []


def _without_leftovers(tree: Tree, destroyed: list[RecordedChange]) -> list[RecordedChange]:
    """Tools remove these in the ordinary course of their work. They can be restored, but are not worth a message."""
    suspects = [
        change.path
        for change in destroyed
        if change.path.endswith(_LEFTOVERS) or is_rebuildable(tree.relative(change.path))
        if not os.path.basename(change.path).startswith(".env") and "/tmp/" not in f"/{tree.relative(change.path)}"
    ]
    ignored: set[str] = set()
    with suppress(GitError):
        ignored = contents.ignored_among(tree.root, suspects) if suspects else ignored
    return [change for change in destroyed if change.path not in ignored and not change.path.endswith(_SIDE_FILES)]


def _made_in_turn(tree: Tree, change: RecordedChange, turn_began: float) -> bool:
    """Whether the session has made all of the lost content in this turn, from nothing or from what git has."""
    earlier = [each for each in changes.of_path(tree, change.path) if each.id < change.id]
    for each in reversed(earlier):
        is_own = each.session == change.session and each.evidence is not Evidence.AFTERWARDS
        if not is_own or each.time < turn_began or each.moved:
            return False
        if not each.before.exists or each.before_kept is Kept.IN_GIT:
            return True
    return False
