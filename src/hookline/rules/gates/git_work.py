"""What a session does through git, which the history attributes to nobody.

A cherry-pick or a revert makes new content, so its files are the session's work. A merge, a pull or a rebase puts the
session's work together with other files, so a check that passed before must run again. Both are noted after the call.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from hookline import git
from hookline.context import HookContext
from hookline.effects.git import GitMerge, git_operation
from hookline.git import contents
from hookline.git.call import succeeds
from hookline.history import calls
from hookline.history.store import HistoryError, store_beside
from hookline.history.tree import LOOSE
from hookline.rules.gates import gitlines, merges
from hookline.rules.gates.stop_checks import stop_rules
from hookline.rules.matching import Step
from hookline.storage import JournalError


def note(context: HookContext) -> Iterable[Step]:
    for command in context.analysis.commands:
        operation = git_operation(command)
        if not isinstance(operation, GitMerge) or operation.options.has("abort", "quit"):
            continue
        repo = gitlines.tree_of(command, operation)
        for root in {repo.root} if repo else {each.root for each in context.changes} - {LOOSE}:
            if stop_rules(context.config_at(root)):
                with suppress(HistoryError, JournalError):  # The engine tells the user about both.
                    _note_in(context, root, operation)
    return ()


def _note_in(context: HookContext, root: str, operation: GitMerge) -> None:
    if merges.copies_commits(operation):
        slot = context.session.git_work[root]
        slot.set([*(slot.get() or ()), *_copied(context, root)])
    elif any(each.root == root for each in context.changes):
        context.session.last_merge[root].set(time.time())


def _copied(context: HookContext, root: str) -> Iterator[tuple[str, str, float]]:
    """The files of the commits that the call has copied, and those that it has left uncommitted."""
    with store_beside(context.journal.path).transaction() as db:
        sql = "SELECT time FROM calls WHERE session = ? AND key = ?"
        call = db.execute(sql, (context.event.session, calls.key_of(context))).fetchone()
    if not call:
        return
    (began,) = call
    # The line may also have switched branches. The reflog tells those files from the copied ones.
    actions = ("--grep-reflog=^cherry-pick", "--grep-reflog=^revert")
    options = ("--walk-reflogs", "--encoding=none", "--parents", f"--since=@{int(began)} +0000", *actions)
    written: dict[str, str] = {}
    for line in reversed((succeeds(root, "rev-list", *options, "HEAD", "--") or "").splitlines()):
        commit, *parents = line.split()
        if parents:
            written |= {f"{root}/{name}": new for name, new in contents.files_changed(root, parents[0], commit)}
    dirty = {f"{root}/{entry.path}" for entry in git.status(root)}
    written |= {each.path: each.after.id for each in context.changes if each.path in dirty}
    yield from ((path, content, began) for path, content in written.items())
