"""The guard's questions about whose work a command would lose or sweep up. In doubt, it is not this session's."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from hookline.context import HookContext
from hookline.git import GitError
from hookline.git.restorable import Unsaved, unsaved_files
from hookline.history import calls, changes, reading, running
from hookline.history.attribution import Attribution, live_sessions, standing_work
from hookline.history.store import HistoryError, store_beside
from hookline.history.tree import Tree
from hookline.model.change import Kept, RecordedChange
from hookline.storage import JournalError
from hookline.system import files

_MOST_FILES = 5000


class Work:
    def __init__(self, context: HookContext) -> None:
        self._context = context
        self._session = context.event.session

    @cached_property
    def _turn_began(self) -> float:
        return self._context.session.turn_began.get() or 0.0

    def made_only(self, paths: Iterable[str]) -> bool:
        """Whether there is something to lose by deleting or reverting these, and this session made all of it.

        Only this turn counts. What the session delivered in an earlier turn is the user's.
        """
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
        except (HistoryError, JournalError, GitError, OSError):
            return False

    def made_clone(self, root: str) -> bool:
        """Whether the repository came into being in this turn, by a call of this session that moved nothing."""
        found = self._changes(self._turn_began)
        made = [each for each in found if each.path == root and not each.before.exists]
        if not made or not made[-1].after.is_folder:
            return False
        if any(each.moved and files.is_within(each.path, root) for each in found):
            return False
        return not any(each.call == made[-1].call and each.before.exists and not each.after.exists for each in found)

    def moved_into(self, paths: Sequence[str]) -> list[str]:
        """The files under these paths whose content is that of an unsaved file which the session took away.

        The record does not cover build output or the temp directories. There, a move shows only as a deletion.
        """
        found = self._changes(0.0)
        own = {each.after.id for each in found if each.time >= self._turn_began and not each.moved}
        gone = [each for each in found if each.before_kept is Kept.COPY and not each.after.exists]
        wanted = {each.before for each in gone if each.before.id not in own and not os.path.lexists(each.path)}
        sizes, contents = {each.size for each in wanted} - {0}, {each.id for each in wanted}
        moved = []
        for path in islice(_files_under(paths), _MOST_FILES if sizes else 0):
            with suppress(OSError):
                status = os.lstat(path)
                if stat.S_ISREG(status.st_mode) and status.st_size in sizes:
                    content = reading.content_of(path, status)
                    if any(reading.ids_of(content, hash_name)[0] in contents for hash_name in ("sha1", "sha256")):
                        moved.append(path)
        return moved

    def _changes(self, since: float) -> list[RecordedChange]:
        store = store_beside(self._context.journal.path)
        if not store.exists:
            return []
        try:
            with store.transaction() as db:
                return changes.select(db, "session = ? AND changes.time >= ?", [self._session, since])
        except HistoryError:
            return []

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
            record = tree.nearest(item.path)
            return record is not None and record.kept is Kept.BUILD_OUTPUT
        content = chain[-1].after.id
        for change in reversed(standing_work(chain, self._session, item.head_blob)):
            # A call that has not ended may have been refused, and then it changed nothing.
            is_sure = change.evidence and change.evidence.is_sure and change.call not in not_ended
            if change.after.id != content or change.moved or not is_sure or change.time < self._turn_began:
                return False
            content = change.before.id
            if content == item.head_blob:
                return True
        return False


def _files_under(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        yield path
        for folder, _, names in os.walk(path):
            yield from (os.path.join(folder, name) for name in names)
