"""What deleting paths inside a project would lose for good."""

import os
from collections.abc import Iterable, Iterator

from hookline import git
from hookline.effects.rebuildable import is_cache, is_compiled, is_leftover, is_output, is_rebuildable
from hookline.git import restorable
from hookline.guard import disk

_ENOUGH = 200  # files of one ignored folder: more would change neither the verdict nor the message


def lost(paths: Iterable[str], root: str) -> list[str]:
    """The files at or under these real paths that git cannot restore and no build makes again."""
    by_repo: dict[git.Repo | None, list[str]] = {}
    repos: dict[str, git.Repo | None] = {}
    for path in paths:
        folder = os.path.dirname(path)
        if os.path.lexists(path) and not _is_cached(os.path.relpath(path, root)):
            if folder not in repos:
                repos[folder] = git.find_repo(folder)
            by_repo.setdefault(repos[folder], []).append(path)
    found: list[str] = []
    for repo, targets in by_repo.items():
        found += _Worktree(repo).lost(targets) if repo else _outside_repository(targets, root)
    return found


def _is_cached(relative: str) -> bool:
    parts = relative.split("/")
    return is_compiled(parts[-1]) or any(map(is_cache, parts))


def _outside_repository(targets: list[str], root: str) -> Iterator[str]:
    """Outside a repository, nothing can be restored."""
    for target in targets:
        if not is_rebuildable(os.path.relpath(target, root)):
            yield from _precious(target, ignored=False)


def _precious(top: str, ignored: bool = True) -> list[str]:
    """The files in an ignored folder that are neither output nor leftovers."""
    found: list[str] = []

    def enter(folder: str) -> bool:
        if os.path.isfile(f"{folder}/.git") and (repo := git.find_repo(folder)):  # a worktree keeps its commits
            found.extend(_Worktree(repo).lost([folder]))
            return False
        is_marked = any(os.path.exists(f"{folder}/{mark}") for mark in ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"))
        # Beneath an ignored folder, a name such as `public` says nothing about what it holds.
        return not is_marked and not is_output(os.path.basename(folder), ignored and folder == top)

    for path, is_directory in disk.walk(top, enter):
        name = os.path.basename(path)
        if not (is_directory or is_compiled(name) or is_leftover(path) or os.path.islink(path)):
            found.append(path)
            if len(found) >= _ENOUGH:
                return [top]
    return found


class _Worktree:
    def __init__(self, repo: git.Repo) -> None:
        self.repo = repo
        self._tracked: dict[str, bool] = {}

    def lost(self, targets: list[str]) -> Iterator[str]:
        for item in restorable.unsaved(self.repo, [path for path in targets if not self._is_output(path)]):
            if os.path.lexists(item.path):
                yield from [item.path] if item.state == "changed" else self._worth_keeping(item)

    def _worth_keeping(self, item: restorable.Unsaved) -> list[str]:
        """For an untracked or ignored path."""
        path = item.path
        if os.path.islink(path) or _is_cached(os.path.relpath(path, self.repo.root)) or self._is_output(path):
            return []
        if item.state == "untracked":
            is_worktree = os.path.isfile(f"{path}/.git")
            return _precious(path) if is_worktree else [path]
        if is_output(os.path.basename(item.folder)):
            return []
        return _precious(path, ignored=path == (item.folder or path))

    def _is_output(self, path: str) -> bool:
        """Whether it lies in a folder such as `build`, in which git tracks nothing."""
        folder = path if os.path.isdir(path) else os.path.dirname(path)
        while len(folder) > len(self.repo.root):
            if is_output(os.path.basename(folder), ignored=False) and not self._tracks(folder):
                return True
            folder = os.path.dirname(folder)
        return False

    def _tracks(self, folder: str) -> bool:
        if folder not in self._tracked:
            self._tracked[folder] = restorable.tracks(self.repo, folder)
        return self._tracked[folder]
