"""Which worktree a directory is in. This runs on every hook call, so it starts no process."""

import os
from typing import NamedTuple

from hookline.system import files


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

    def worktrees(self) -> list[str]:
        """The roots of the clone's worktrees that still exist, this one first."""
        roots = [self.root] if self.clone == self.common_dir else [self.root, self.clone]
        folder = f"{self.common_dir}/worktrees"
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            if link := _link(f"{folder}/{name}/gitdir"):
                roots.append(os.path.dirname(link))
        return [root for root in dict.fromkeys(roots) if os.path.isdir(root)]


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


def _link(path: str, prefix: str = "") -> str | None:
    """Where one of git's one-line pointer files points."""
    target = os.fsdecode(files.read(path) or b"").removeprefix(prefix).rstrip("\r\n")
    return os.path.realpath(os.path.join(os.path.dirname(path), target)) if target else None
