"""A scratch copy of the project and of the person's hooks, in which hooks can run without touching either."""

import os
import shutil
from collections.abc import Iterable

from hookline import files, git
from hookline.errors import HooklineError
from hookline.places import LAUNCHER
from hookline.simulate.layers import Site

MOST_BYTES = 1 << 30
_IDENTITY = ("-c", "user.name=hookline", "-c", "user.email=hookline@localhost", "-c", "commit.gpgsign=false")
_HOOK_FOLDERS = (".claude", ".codex")
# Too large to copy, and hooks need them to run. A hook that installs packages changes the real ones.
_LINKED = ("node_modules", ".venv", "venv")
_LEFT_BEHIND = ("worktrees", ".git")


def copy_project(site: Site, target: str) -> None:
    """The files that git does not ignore, and the agents' folders, as one commit on a branch of the same name."""
    if site.repo:
        listed = git.run(site.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        names = [name for name in listed if name] + [n for folder in _HOOK_FOLDERS for n in _walk(site.root, folder)]
    else:
        names = list(_walk(site.root, "."))
    _copy(site.root, dict.fromkeys(names), target)
    branch = git.succeeds(site.root, "symbolic-ref", "--short", "-q", "HEAD") if site.repo else None
    git.run(target, "init", "-q", "--template=", "-b", branch or "main")
    git.run(target, "add", "-A")
    git.run(target, *_IDENTITY, "-c", "core.hooksPath=/dev/null", "commit", "-qm", "copy", "--allow-empty")
    files.replace(f"{target}/.git/info/exclude", "\n".join(f"/{name}" for name in _LINKED).encode())
    link_dependencies(site, target)


def link_dependencies(site: Site, target: str) -> None:
    for name in _LINKED:
        if os.path.isdir(f"{site.root}/{name}") and not os.path.lexists(f"{target}/{name}"):
            os.symlink(f"{site.root}/{name}", f"{target}/{name}")


def copy_home(site: Site, scripts: Iterable[str], target: str) -> None:
    """Only the hooks' scripts, and the folders that are theirs alone. No credential is copied."""
    names = [LAUNCHER, *(name for agent in _HOOK_FOLDERS for name in _walk(site.home, f"{agent}/hooks"))]
    names += [
        os.path.relpath(path, site.home)
        for path in scripts
        if files.is_within(path, site.home) and not files.is_within(path, site.root)
    ]
    _copy(site.home, dict.fromkeys(names), target, follow=True)
    for agent in _HOOK_FOLDERS:
        files.make_folder(f"{target}/{agent}")


def _walk(root: str, folder: str) -> Iterable[str]:
    for parent, folders, names in os.walk(f"{root}/{folder}"):
        folders[:] = [name for name in folders if name not in (*_LEFT_BEHIND, *_LINKED)]
        yield from (os.path.relpath(f"{parent}/{name}", root) for name in names)


def _copy(root: str, names: Iterable[str], target: str, follow: bool = False) -> None:
    present = [name for name in names if os.path.isfile(f"{root}/{name}")]
    if sum(os.path.getsize(f"{root}/{name}") for name in present) > MOST_BYTES:
        raise HooklineError(f"{root} holds over 1 GB, which is too much to copy. Use `hookline try` there.")
    files.make_folder(target)
    for name in present:
        source = f"{root}/{name}"
        files.make_folder(os.path.dirname(f"{target}/{name}"), 0o755)
        # A link that leads out of the copy would let a hook write to the real file.
        stays_inside = (
            os.path.islink(source)
            and not os.path.isabs(os.readlink(source))
            and files.is_within(os.path.realpath(source), root)
        )
        shutil.copy2(source, f"{target}/{name}", follow_symlinks=follow or not stays_inside)
