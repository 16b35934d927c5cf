"""Which worktree a directory is in.

`find_repo` runs on every hook call, so it starts no process. It follows the two files that point from a worktree to its
clone, which are the same in every format of repository. No other module looks inside `.git`.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hookline.git.call import run, succeeds
from hookline.system import files

_REF_STORES = ("refs/heads", "refs/tags", "reftable")


class Repo(NamedTuple):
    """One worktree of a clone. All paths are real paths."""

    root: str
    git_dir: str
    common_dir: str

    @property
    def clone(self) -> str:
        """The name that all worktrees of a clone share: its main checkout, or its git directory if that is bare."""
        parent, name = os.path.split(self.common_dir)
        return parent if name == ".git" else self.common_dir

    @property
    def is_linked(self) -> bool:
        """Whether `git worktree add` made it."""
        return self.git_dir != self.common_dir

    @property
    def worktree_name(self) -> str:
        """For a linked worktree: git's own name for it, which stays when the worktree is moved."""
        return os.path.basename(self.git_dir)

    def creation_stamp(self) -> int:
        """For a linked worktree: a number that differs if it is removed and then added again at the same path."""
        return os.stat(f"{self.git_dir}/commondir").st_mtime_ns

    def worktree_holding(self, path: str) -> str | None:
        """The root of this clone's worktree that holds the path. It starts no process, unlike `list_worktrees`."""
        found = find_repo(path)
        while found and found.common_dir != self.common_dir:  # It is another repository, but may be nested in ours.
            parent = os.path.dirname(found.root)
            found = find_repo(parent) if parent != found.root else None
        return found.root if found else None

    def list_worktrees(self) -> list[str]:
        """The roots of the clone's worktrees that still exist, this one first. It asks git."""
        listed = (find_repo(path) for path in _listed_worktrees(self.common_dir))
        roots = [self.root, *(repo.root for repo in listed if repo and repo.common_dir == self.common_dir)]
        return list(dict.fromkeys(roots))

    def ref_folders(self) -> Iterator[str]:
        """The folders to watch for a move of HEAD or of a ref. A change in them is only a reason to ask git again.

        Each is given before it is listed, so a watcher cannot miss a folder that is made in it meanwhile.
        """
        yield from dict.fromkeys((self.git_dir, self.common_dir))
        yield from filter(os.path.isdir, (f"{self.common_dir}/refs", f"{self.common_dir}/logs/refs"))
        tops = {f"{self.git_dir}/reftable", *(f"{self.common_dir}/{name}" for name in _REF_STORES)}
        waiting = list(filter(os.path.isdir, tops))
        while waiting:
            yield (folder := waiting.pop())
            waiting += (f"{folder}/{entry.name}" for entry in _entries(folder) if entry.is_dir(follow_symlinks=False))

    def refs_stamp(self) -> int:
        """A number that changes when HEAD or a ref may have moved. It starts no process."""
        stamps = set()
        for folder in self.ref_folders():
            for path in (f"{folder}/{entry.name}" for entry in _entries(folder) if not entry.is_dir()):
                with suppress(OSError):
                    if self.may_move_refs(path):
                        status = os.lstat(path)
                        stamps.add((path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        return hash(frozenset(stamps))

    def may_move_refs(self, changed: str) -> bool:
        """For a changed path: whether it is in the git directory, and is not just the index or an object."""
        # The innermost folder decides, because a bare clone's worktrees are often kept inside it.
        for folder in sorted({self.root, self.git_dir, self.common_dir}, key=len, reverse=True):
            if files.is_within(changed, folder):
                inside = changed[len(folder) :]
                return folder != self.root and not inside.startswith(("/index", "/objects", "/hookline-"))
        return False

    def git_path(self, name: str) -> str:
        """Where git keeps one of its own files, such as `info/exclude`. It asks git."""
        return os.path.join(self.root, run(self.root, "rev-parse", "--git-path", name).removesuffix("\n"))


def find_repo(path: str) -> Repo | None:
    """The innermost worktree that holds the path, which need not exist."""
    folder = os.path.realpath(path)
    while True:
        marker = os.path.join(folder, ".git")
        if os.access(f"{marker}/HEAD", os.F_OK):
            git_dir = os.path.realpath(marker) if os.path.islink(marker) else marker
            return Repo(folder, git_dir, git_dir)
        if os.path.isfile(marker) and (linked := _link(marker, "gitdir: ")):
            return Repo(folder, linked, _link(f"{linked}/commondir") or linked)
        if folder == "/":
            return None
        folder = os.path.dirname(folder)


def find_by_git_dir(git_dir: str) -> Repo | None:
    """The worktree that `git --git-dir=PATH` stands for. Git is asked unless the path is a worktree's `.git`."""
    git_dir = os.path.realpath(git_dir)
    beside = find_repo(os.path.dirname(git_dir))
    if beside and git_dir in (beside.git_dir, os.path.join(beside.root, ".git")):
        return beside
    listed = map(find_repo, _listed_worktrees(git_dir))
    return next((repo for repo in listed if repo and repo.git_dir == git_dir), None)


def _listed_worktrees(git_dir: str) -> list[str]:
    """What git lists, which includes a bare clone's own folder and the worktrees that were deleted."""
    if not os.path.isdir(git_dir):
        return []
    listing = succeeds(git_dir, "--git-dir=.", "worktree", "list", "--porcelain") or ""
    return [line.removeprefix("worktree ") for line in listing.split("\n") if line.startswith("worktree ")]


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _link(path: str, prefix: str = "") -> str | None:
    """Where one of git's one-line pointer files points."""
    target = os.fsdecode(files.read(path) or b"").removeprefix(prefix).rstrip("\r\n")
    return os.path.realpath(os.path.join(os.path.dirname(path), target)) if target else None
