"""Work that one command line writes, commits and takes away again by switching branches.

The worktree is the same before and after such a call, so the history has no change for it. Only the commit shows it.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from hookline.context import HookContext
from hookline.git import find_repo, set_aside
from hookline.git.commits import committed_since
from hookline.history import calls, changes, plan
from hookline.history.store import HistoryError, store_beside
from hookline.history.tree import LOOSE, Tree
from hookline.rules.gates.stop_checks import stop_rules
from hookline.rules.matching import Step
from hookline.storage import JournalError


def note(context: HookContext) -> Iterable[Step]:
    """After a call that may have made such a commit. No rule runs for it before the next stop."""
    roots = {calls.root_for(context, directory) for directory in plan.of_event(context).directories}
    for root in roots - {LOOSE}:
        with suppress(HistoryError, JournalError):  # The engine tells the user about both.
            if stop_rules(context.config_at(root)) and (found := list(_hidden_in(context, root))):
                slot = context.session.git_work[root]
                slot.set([*(slot.get() or ()), *found])
    return ()


def _hidden_in(context: HookContext, root: str) -> Iterator[tuple[str, str, float]]:
    with store_beside(context.journal.path).transaction() as db:
        sql = "SELECT time FROM calls WHERE session = ? AND key = ?"
        call = db.execute(sql, (context.event.session, calls.key_of(context))).fetchone()
        repo, tree = find_repo(root), Tree.find(db, root)
        if not (call and repo and tree):
            return
        (began,) = call
        elsewhere = {entry for _, written in set_aside.on_other_branches(root, began) for entry in written}
        for name, (_, content) in committed_since(repo, began).items():
            path = f"{root}/{name}"
            if (name, content) in elsewhere and not changes.was_ever(tree, path, content):
                yield path, content, began
