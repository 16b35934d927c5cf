"""One look at a worktree: find what has changed since the last look, copy it, and record who changed it."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from hookline.config import EffectiveConfig
from hookline.git import GitError, Repo, contents, find_repo
from hookline.history import git_side, older_work, running, watchers
from hookline.history.changes import Cause
from hookline.history.compare import Comparison
from hookline.history.settings import HistorySettings
from hookline.history.store import store_beside
from hookline.history.tree import LOOSE, Tree
from hookline.history.watchers import Watch
from hookline.model.change import Evidence, Kept
from hookline.storage import Journal
from hookline.system.files import is_within


class Looker:
    """Makes looks inside one transaction. Get one from `looking`."""

    def __init__(self, db: sqlite3.Connection, journal: Journal, config_at: Callable[[str], EffectiveConfig]) -> None:
        self.db = db
        self.failures: list[tuple[str, Kept]] = []
        """The files of which these looks could make no copy."""
        self.watches: list[Watch] = []
        self.store_path = store_beside(journal.path).path
        self._journal, self._config_at = journal, config_at

    def at_paths(self, root: str, paths: Iterable[str], ending: int | None = None) -> Tree:
        """Look only at these paths. That is enough for an edit tool, and for a question about certain files."""
        tree = Tree.find_or_add(self.db, root)
        if root != LOOSE and not tree.scanned:
            return self.at_everything(root, ending=ending)
        comparison = Comparison(tree, self.settings(root), self.store_path)
        if watch := watchers.existing(self.store_path, root):
            comparison.on_enter = watch.add
        comparison.paths(paths)
        self._finish(comparison, ending, [])
        return tree

    def at_everything(self, root: str, named: Iterable[str] = (), ending: int | None = None) -> Tree:
        """`named` paths are compared in any case. One that had no room for a copy gets another chance."""
        tree, settings = Tree.find_or_add(self.db, root), self.settings(root)
        repo = _repo_at(root)
        comparison = Comparison(tree, settings, self.store_path)
        reported = self._reported(repo, comparison)
        is_first, has_new_settings = not tree.scanned, tree.policy != repr(settings)

        moved = []
        if reported is None or is_first or (repo and any(map(repo.may_move_refs, reported))):
            moved = self._follow_git(tree, repo, ending)
        if reported is None or is_first or has_new_settings:
            self._scan(comparison, settings, retry=has_new_settings)
        if not is_first:
            comparison.paths(path for path in {*(reported or ()), *moved, *named} if is_within(path, root))
            if moved or any(path.endswith("/.gitignore") for path in comparison.waiting_paths):
                comparison.reconsider()
        self._finish(comparison, ending, [])
        if is_first:
            older_work.bring_in(tree, self._journal)
        return tree

    def check_watcher(self, root: str) -> None:
        """Scan, and so find whatever the watcher has missed. One that has missed something is not used again."""
        watch = watchers.existing(self.store_path, root)
        if not (watch and watch.is_working):
            return
        tree = self.at_everything(root)
        suspects = self._calls_since_scan(tree)
        comparison = Comparison(tree, self.settings(root), self.store_path)
        comparison.on_enter = watch.add
        self._scan(comparison, self.settings(root), retry=False)
        comparison.finish()
        # What changed during the scan was not missed.
        watch.stored()
        late = watch.take_changes() or set()
        missed = [each for each in comparison.differences if not any(is_within(each.path, path) for path in late)]
        comparison.paths(path for path in late if is_within(path, root))
        if missed:
            watch.give_up()
        elif any(map(watch.repo.may_move_refs, late)):
            comparison.paths(self._follow_git(tree, watch.repo, None))
        self._finish(comparison, None, suspects if missed else [])

    def settings(self, root: str) -> HistorySettings:
        return HistorySettings.of(self._config_at(root or "/"))

    def _reported(self, repo: Repo | None, comparison: Comparison) -> set[str] | None:
        """What the watcher says has changed, or None if there is none to trust."""
        watch = watchers.watch_of(self.store_path, repo) if repo else None
        if not watch:
            return None
        if watch in self.watches:
            watch.stored()  # An earlier look in this transaction has taken its changes.
        self.watches.append(watch)
        comparison.on_enter = watch.add
        return watch.take_changes()

    def _follow_git(self, tree: Tree, repo: Repo | None, ending: int | None) -> list[str]:
        """Files must still be copied when git fails. With the repository gone, no content counts as committed."""
        if not repo:
            gone = tree.committed_paths()
            tree.set_committed((path, "") for path in gone)
            tree.head = ""
            tree.save()
            return gone
        if watch := watchers.existing(self.store_path, tree.root):
            for folder in repo.ref_folders():
                watch.add(folder)
        moved = []
        with suppress(GitError):
            if not tree.scanned:
                tree.hash = contents.object_format(tree.root)
            git_side.follow_refs(tree, ending)
            moved = git_side.follow_head(tree)
        return moved

    def _scan(self, comparison: Comparison, settings: HistorySettings, retry: bool) -> None:
        tree = comparison.tree
        comparison.everything(quiet=not tree.scanned)
        wanted = (Kept.NO_SPACE, Kept.EXCLUDED, Kept.TOO_LARGE) if retry else (Kept.NO_SPACE,)
        comparison.paths([path for path, record in tree.without_copy() if record.kept in wanted])
        tree.scanned, tree.policy = time.time(), repr(settings)
        tree.save()

    def _finish(self, comparison: Comparison, ending: int | None, suspects: list[Cause]) -> None:
        comparison.finish()
        if comparison.differences:
            running.record(comparison.tree, comparison.differences, ending, suspects)
        self.failures += comparison.failures

    def _calls_since_scan(self, tree: Tree) -> list[Cause]:
        """The latest call of each session that has worked here since the last scan."""
        sql = "SELECT max(id) FROM calls WHERE time >= ? AND tree = ? GROUP BY session"
        return [(call, Evidence.UNWATCHED) for (call,) in self.db.execute(sql, (tree.scanned, tree.id))]


@contextmanager
def looking(journal: Journal, config_at: Callable[[str], EffectiveConfig]) -> Iterator[Looker]:
    """It raises HistoryError if the store cannot be used."""
    store = store_beside(journal.path)
    with store.exclusive():
        with store.transaction() as db:
            looker = Looker(db, journal, config_at)
            yield looker
        for watch in looker.watches:
            watch.stored()


def _repo_at(root: str) -> Repo | None:
    repo = find_repo(root)
    return repo if repo and repo.root == root else None
