"""What deleting paths inside a project would lose for good."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from hookline import git
from hookline.guard import disk
from hookline.guard.rebuildable import is_cache, is_compiled, is_leftover, is_output, is_rebuildable

_MOST_PATHSPECS = 64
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
        found += _Worktree(repo).lost(targets) if repo else _unkept(targets, root)
    return found


def _is_cached(relative: str) -> bool:
    parts = relative.split("/")
    return is_compiled(parts[-1]) or any(map(is_cache, parts))


def _unkept(targets: list[str], root: str) -> Iterator[str]:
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
        root = self.repo.root
        wanted = {os.path.relpath(target, root) for target in targets}
        wanted = {path for path in wanted if not self._is_output(path, os.path.isdir(f"{root}/{path}"))}
        if not wanted:
            return
        pathspecs = sorted(wanted) if len(wanted) <= _MOST_PATHSPECS else []
        for change in git.status(root, pathspecs, ignored=True):
            path = change.path.rstrip("/")
            if "." in wanted or not wanted.isdisjoint(_with_parents(path)):
                hits = [path]
            else:  # git reports an ignored folder whole, even when only a part of it is asked about
                hits = [each for each in wanted if each.startswith(change.path)] if path != change.path else []
            for hit in hits:
                yield from self._at_risk(hit, change)

    def _at_risk(self, relative: str, change: git.Change) -> list[str]:
        reported, code = change.path, change.code
        path = f"{self.repo.root}/{relative}"
        if not os.path.lexists(path):
            return []
        if code not in ("??", "!!"):
            return [path]
        if os.path.islink(path):
            return []
        is_directory = os.path.isdir(path)
        if _is_cached(relative) or self._is_output(relative, is_directory):
            return []
        if code == "!!":
            is_in_output = is_output(os.path.basename(reported.rstrip("/"))) and reported.endswith("/")
            return [] if is_in_output else _precious(path, ignored=relative == reported.rstrip("/"))
        return _precious(path) if os.path.isfile(f"{path}/.git") else [path]

    def _is_output(self, relative: str, is_directory: bool) -> bool:
        """Whether it lies in a folder such as `build`, in which git tracks nothing."""
        folders = _with_parents(relative)[0 if is_directory else 1 :]
        return any(
            is_output(os.path.basename(folder), ignored=False) and not self._tracks(folder) for folder in folders
        )

    @cached_property
    def _may_be_tracked(self) -> Callable[[str], bool]:
        return disk.may_be_tracked(self.repo)

    def _tracks(self, folder: str) -> bool:
        if folder not in self._tracked:
            listing = ("ls-files", "--", f":(literal){folder}")
            self._tracked[folder] = self._may_be_tracked(folder) and bool(git.run(self.repo.root, *listing))
        return self._tracked[folder]


def _with_parents(relative: str) -> list[str]:
    parts = relative.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]
