"""One look at a worktree: find what has changed since the last look, copy it, and record who changed it."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from hookline.config import EffectiveConfig
from hookline.git import GitError, Repo, contents, find_repo
from hookline.history import changes, git_side, older_work, running, watchers
from hookline.history.changes import Cause
from hookline.history.compare import Comparison
from hookline.history.settings import HistorySettings
from hookline.history.skipping import MARKERS
from hookline.history.store import store_beside
from hookline.history.tree import LOOSE, Tree
from hookline.history.watchers import Watch
from hookline.model.change import Evidence, Kept
from hookline.storage import Journal
from hookline.system.files import is_within
from hookline.system.watching.base import is_under_any


class Looker:
    """Makes looks inside one transaction. Get one from `looking`."""

    def __init__(self, db: sqlite3.Connection, journal: Journal, config_at: Callable[[str], EffectiveConfig]) -> None:
        self.db = db
        self.failures: list[tuple[str, Kept]] = []
        """The files of which these looks could make no copy."""
        self.watches: set[Watch] = set()
        self.store_path = store_beside(journal.path).path
        self._journal, self._config_at = journal, config_at

    def at_paths(self, root: str, paths: Iterable[str], ending: int | None = None) -> Tree:
        """Look only at these paths. That is enough for an edit tool, and for a question about certain files."""
        tree = Tree.find_or_add(self.db, root)
        if root != LOOSE and not tree.scanned:
            return self.at_everything(root, ending=ending)
        comparison = self._comparison(tree, watchers.existing(self.store_path, root))
        comparison.paths(paths)
        self._finish(comparison, ending)
        return tree

    def at_everything(self, root: str, named: Iterable[str] = (), ending: int | None = None) -> Tree:
        """`named` paths are compared in any case. One that had no room for a copy gets another chance."""
        tree, settings = Tree.find_or_add(self.db, root), self.settings(root)
        repo = _repo_at(root)
        watch = watchers.watch_of(self.store_path, repo) if repo else None
        comparison = self._comparison(tree, watch)
        is_first, has_new_settings = not tree.scanned, tree.policy != repr(settings)
        reported = watch.take_changes() if watch else None

        moved = []
        if is_first or not watch or _may_have_moved_refs(watch, reported):
            moved = self._follow_git(tree, repo, watch, ending)
        must_scan = reported is None or is_first or has_new_settings
        if must_scan:
            self._scan(comparison, settings, retry=has_new_settings)
        marked = _marked_folders(root, reported or ())
        reconsidered = False
        if not is_first:
            # In this order, a folder that is now left out is known before any path beneath it is compared.
            comparison.paths(
                sorted(path for path in {*marked, *(reported or ()), *moved, *named} if is_within(path, root))
            )
            reconsidered = _reconsider(comparison, moved)
        self._finish(comparison, ending)
        if watch and (must_scan or marked or reconsidered):
            _unwatch_left_out(tree, watch)
        if is_first:
            older_work.bring_in(tree, self._journal)
        return tree

    def check_watcher(self, root: str) -> None:
        """Scan, and so find whatever the watcher has missed. One that has missed something is not used again."""
        watch = watchers.existing(self.store_path, root)
        if not (watch and watch.is_working):
            return
        began = time.time()
        tree = self.at_everything(root)
        if tree.scanned >= began:
            return  # That look was a scan already.
        suspects = self._calls_since_scan(tree)
        comparison = self._comparison(tree, watch)
        moved = self._follow_git(tree, watch.repo, watch, None) if _may_have_moved_refs(watch, None) else []
        self._scan(comparison, self.settings(root), retry=False)
        comparison.paths(moved)
        _reconsider(comparison, moved)
        comparison.finish()
        _unwatch_left_out(tree, watch)

        # What changed during the scan was not missed.
        late = watch.peek_at_changes()
        found, comparison.differences = comparison.differences, []
        for difference in found:
            if late and is_under_any(difference.path, late):
                comparison.differences.append(difference)
            else:
                changes.add(tree, difference, False, suspects)
        if late is not None and comparison.differences != found:
            watch.give_up()
        self._finish(comparison, None)

    def settings(self, root: str) -> HistorySettings:
        return HistorySettings.of(self._config_at(root or "/"))

    def _comparison(self, tree: Tree, watch: Watch | None) -> Comparison:
        comparison = Comparison(tree, self.settings(tree.root), self.store_path)
        if watch:
            self.watches.add(watch)
            comparison.on_enter = watch.add
        return comparison

    def _follow_git(self, tree: Tree, repo: Repo | None, watch: Watch | None, ending: int | None) -> list[str]:
        """Files must still be copied when git fails. With the repository gone, no content counts as committed."""
        if not repo:
            gone = tree.committed_paths()
            tree.set_committed((path, "") for path in gone)
            tree.head = ""
            tree.save()
            return gone
        if watch:
            for folder in repo.ref_folders():
                watch.add(folder)
        stamp = repo.refs_stamp() if watch else None
        moved = []
        with suppress(GitError):
            if not tree.scanned:
                tree.hash = contents.object_format(tree.root)
            git_side.follow_refs(tree, ending)
            moved = git_side.follow_head(tree)
            if watch:
                watch.refs_stamp = stamp
        return moved

    def _scan(self, comparison: Comparison, settings: HistorySettings, retry: bool) -> None:
        tree = comparison.tree
        comparison.everything(quiet=not tree.scanned)
        wanted = (Kept.NO_SPACE, Kept.EXCLUDED, Kept.TOO_LARGE) if retry else (Kept.NO_SPACE,)
        comparison.paths([path for path, record in tree.without_copy() if record.kept in wanted])
        tree.scanned, tree.policy = time.time(), repr(settings)
        tree.save()

    def _finish(self, comparison: Comparison, ending: int | None) -> None:
        comparison.finish()
        if comparison.differences:
            running.record(comparison.tree, comparison.differences, ending)
        self.failures += comparison.failures

    def _calls_since_scan(self, tree: Tree) -> list[Cause]:
        """The latest call of each session that has worked here since the last scan, or is still at work."""
        sql = """
            SELECT max(id) FROM calls WHERE id IN (
                SELECT id FROM calls WHERE time >= ?1 AND tree = ?2 UNION SELECT call FROM running WHERE tree = ?2
            ) GROUP BY +session
        """
        return [(call, Evidence.UNWATCHED) for (call,) in self.db.execute(sql, (tree.scanned, tree.id))]


@contextmanager
def looking(journal: Journal, config_at: Callable[[str], EffectiveConfig]) -> Iterator[Looker]:
    """It raises HistoryError if the store cannot be used."""
    store = store_beside(journal.path)
    with store.exclusive():
        looker = None
        try:
            with store.transaction() as db:
                looker = Looker(db, journal, config_at)
                yield looker
        except BaseException:
            # The changes that were taken from the watchers are not stored, so only a scan can find them again.
            for watch in looker.watches if looker else ():
                watch.reset()
            raise


def _may_have_moved_refs(watch: Watch, reported: set[str] | None) -> bool:
    if reported is None:
        return watch.refs_stamp != watch.repo.refs_stamp()
    return any(map(watch.repo.may_move_refs, reported))


def _marked_folders(root: str, changed: Iterable[str]) -> set[str]:
    """The folders that may just have become a repository, a virtualenv or a cache."""
    return {folder for folder, name in map(os.path.split, changed) if name in (".git", *MARKERS)} - {root}


def _reconsider(comparison: Comparison, moved: list[str]) -> bool:
    """Ask again what is build output, if the answer may have changed. Returns whether it did."""
    changed = (*comparison.waiting_paths, *(each.path for each in comparison.differences))
    is_needed = bool(moved) or any(path.endswith("/.gitignore") for path in changed)
    if is_needed:
        comparison.reconsider()
    return is_needed


def _unwatch_left_out(tree: Tree, watch: Watch) -> None:
    if watch.is_working:
        watch.remove({path for path, record in tree.without_copy() if record.version.is_folder})


def _repo_at(root: str) -> Repo | None:
    repo = find_repo(root)
    return repo if repo and repo.root == root else None
