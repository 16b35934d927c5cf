"""What deleting paths inside a project would lose for good.

A name such as `build` or `venv` proves nothing alone. A changed file counts wherever it lies. An untracked one counts
unless a tool has marked its folder, or the folder has a name that only a tool would choose. Only among ignored files
do the usual names of build output decide.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from hookline import git
from hookline.effects.rebuildable import (
    is_cache,
    is_compiled,
    is_irreplaceable,
    is_leftover,
    is_output,
    is_rebuildable,
    is_tools_own,
)
from hookline.git import restorable
from hookline.guard import disk

_ENOUGH = 200  # files of one ignored folder: more would change neither the verdict nor the message
_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt")


def lost(paths: Iterable[str], root: str) -> list[str]:
    """The files at or under these real paths that git cannot restore and no build makes again."""
    by_repo: dict[git.Repo | None, list[str]] = {}
    repos: dict[str, git.Repo | None] = {}
    for path in paths:
        folder = path if path == root else os.path.dirname(path)
        if os.path.lexists(path) and not is_compiled(os.path.basename(path)):
            if folder not in repos:
                repos[folder] = git.find_repo(folder)
            by_repo.setdefault(repos[folder], []).append(path)
    found: list[str] = []
    for repo, targets in by_repo.items():
        found += _Worktree(repo).lost(targets) if repo else _outside_repository(targets, root)
    return found


def _outside_repository(targets: list[str], root: str) -> Iterator[str]:
    """Outside a repository, nothing can be restored, and only the names are there to go by."""
    for target in targets:
        if not is_rebuildable(os.path.relpath(target, root)):
            yield from _precious(target, ignored=False)


def _is_marked(folder: str) -> bool:
    return any(os.path.exists(f"{folder}/{mark}") for mark in _MARKS)


def _is_usual_output(name: str) -> bool:
    return is_output(name, ignored=False)


def _precious(top: str, ignored: bool = True) -> list[str]:
    """The files in an ignored folder that are neither output nor leftovers."""
    found: list[str] = []

    def enter(folder: str) -> bool:
        if os.path.isfile(f"{folder}/.git") and (repo := git.find_repo(folder)):  # a worktree keeps its commits
            found.extend(_Worktree(repo).lost([folder]))
            return False
        # Beneath an ignored folder, a name such as `public` says nothing about what it holds.
        return not _is_marked(folder) and not is_output(os.path.basename(folder), ignored and folder == top)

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
        self._tracks = cache(partial(restorable.tracks, repo))
        self._is_marked = cache(_is_marked)

    def lost(self, targets: list[str]) -> Iterator[str]:
        for item in restorable.unsaved(self.repo, targets):
            if not os.path.lexists(item.path):
                continue
            if item.state == "changed":
                yield item.path
            elif not os.path.islink(item.path) and not is_compiled(os.path.basename(item.path)):
                found = self._untracked(item.path) if item.state == "untracked" else self._ignored(item)
                yield from (path for path in found if not self._is_copy_from_main_checkout(path))

    def _untracked(self, path: str) -> list[str]:
        if self._is_in(os.path.dirname(path), is_tools_own, or_mark=True):
            return []
        return _precious(path) if os.path.isfile(f"{path}/.git") else [path]

    def _ignored(self, item: restorable.Unsaved) -> list[str]:
        path = item.path
        if self._is_in(path, is_cache):
            return []
        if is_output(os.path.basename(item.folder)) or self._is_in(os.path.dirname(path), _is_usual_output):
            # A database or a key is also kept in `tmp/` or `out/`, and no build makes that again.
            inside = [entry.path for entry in disk.entries(path)] if path == item.folder else [path]
            return [each for each in inside if is_irreplaceable(each) and os.path.isfile(each)]
        return _precious(path, ignored=path == (item.folder or path))

    def _is_in(self, folder: str, has_name: Callable[[str], bool], or_mark: bool = False) -> bool:
        """Whether it is, or lies in, a folder with such a name in which git tracks nothing."""
        while len(folder) > len(self.repo.root):
            is_match = has_name(os.path.basename(folder)) or (or_mark and self._is_marked(folder))
            if is_match and not self._tracks(folder):
                return True
            folder = os.path.dirname(folder)
        return False

    def _is_copy_from_main_checkout(self, path: str) -> bool:
        """A linked worktree often gets a copy of `.env`."""
        return self.repo.is_linked and disk.same_content(path, self.repo.clone + path[len(self.repo.root) :])
