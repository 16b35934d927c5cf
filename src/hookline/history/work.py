"""The guard's questions about whose work a command would lose or sweep up. In doubt, it is not this session's."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice

from hookline.context import HookContext
from hookline.git.restorable import Unsaved, unsaved_files
from hookline.history import calls, changes, running
from hookline.history.attribution import Attribution, live_sessions, standing_work
from hookline.history.store import HistoryError, store_beside
from hookline.history.tree import Tree
from hookline.model.change import Kept
from hookline.storage import JournalError
from hookline.system import files

_MOST_FILES = 5000


class Work:
    def __init__(self, context: HookContext) -> None:
        self._context = context
        self._session = context.event.session

    def made_only(self, paths: Iterable[str]) -> bool:
        """Whether there is something to lose by deleting or reverting these, and this session made all of it."""
        context = self._context
        if not store_beside(context.journal.path).exists:
            return False
        try:
            with calls.looker_for(context) as looker:
                if not changes.has_any(looker.db, self._session):
                    return False
                at_risk = list(islice((item for path in paths for item in unsaved_files(path)), _MOST_FILES))
                by_root = calls.by_root(context, [item.path for item in at_risk])
                if not 0 < len(at_risk) < _MOST_FILES:
                    return False
                trees = {root: looker.at_paths(root, found) for root, found in by_root.items()}
                tree_of = {path: trees[root] for root, found in by_root.items() for path in found}
                not_ended = {each.call for each in running.of_session(looker.db, self._session)}
                return all(self._made(tree_of[item.path], item, not_ended) for item in at_risk)
        except (HistoryError, OSError):
            return False

    def others_files(self, root: str, paths: Sequence[str] = ()) -> list[str]:
        """What other live sessions have changed in the worktree, under `paths` if given, and not yet committed."""
        context = self._context
        if not store_beside(context.journal.path).exists:
            return []
        try:
            with calls.looker_for(context) as looker:
                others = [name for name in live_sessions(looker.db, context.state, root) if name != self._session]
                found = Attribution(looker, root, others).uncommitted_by(others)
        except (HistoryError, JournalError):
            return []
        return sorted(path for path in found if not paths or any(files.is_within(path, folder) for folder in paths))

    def _made(self, tree: Tree, item: Unsaved, not_ended: set[int]) -> bool:
        """Whether the session alone made the difference between the file and its content in HEAD."""
        chain = changes.of_path(tree, item.path)
        if not chain:
            return _is_build_output(tree, item.path)
        content = chain[-1].after.id
        for change in reversed(standing_work(chain, self._session, item.head_blob)):
            # A call that has not ended may have been refused, and then it changed nothing.
            is_sure = change.evidence and change.evidence.is_sure and change.call not in not_ended
            if change.after.id != content or change.moved or not is_sure:
                return False
            content = change.before.id
            if content == item.head_blob:
                return True
        return False


def _is_build_output(tree: Tree, path: str) -> bool:
    while len(path) > len(tree.root) + 1:
        if record := tree.get(path):
            return record.kept is Kept.BUILD_OUTPUT
        path = os.path.dirname(path)
    return False
