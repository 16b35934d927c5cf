"""Which of a clone's trusted versions a worktree uses.

A worktree in which the user has run `trust` keeps the version that was trusted there. Every other worktree uses the
clone's latest version. The files on disk can move a worktree forward, when a merge brings it a version that was trusted
later. They never move it back, so a stash or an old branch cannot switch rules off. Only `trust` can go back.
"""

from contextlib import suppress
from typing import NamedTuple

from hookline.config import store
from hookline.config.model import FILE_NAME
from hookline.git import Repo
from hookline.system import files
from hookline.system.places import Places


class Choice(NamedTuple):
    active: store.Version
    on_disk: store.Version | None
    """The trusted version that the worktree's own files are, if they are one."""


def choose(places: Places, repo: Repo, clone: store.Clone) -> Choice:
    """The clone must have a version."""
    active, on_disk = kept_in(repo, clone), _on_disk(repo.root, clone.versions)
    if on_disk is None or clone.versions.index(on_disk) >= clone.versions.index(active):
        return Choice(active, on_disk)
    # The step is saved, or the next checkout would take it back. A command in a sandbox cannot save, but a hook can.
    with suppress(OSError):
        if store.load(places, clone.path) == clone:
            store.save(places, clone._replace(worktrees={**clone.worktrees, _key(repo): on_disk}))
    return Choice(on_disk, on_disk)


def kept_in(repo: Repo, clone: store.Clone) -> store.Version:
    return clone.worktrees.get(_key(repo), clone.versions[0])


def is_trusted(repo: Repo, clone: store.Clone, version: store.Version) -> bool:
    """Whether trusting the version in this worktree would change no worktree's rules."""
    if not clone.versions or kept_in(repo, clone) != version:
        return False
    return repo.is_linked or clone.versions[0] == version


def with_trusted(repo: Repo, clone: store.Clone, version: store.Version) -> store.Clone:
    """Going back to an earlier version in a linked worktree is for that worktree alone: it is on an old branch."""
    versions = clone.versions
    if not (repo.is_linked and version in versions):
        versions = (version, *(other for other in versions if other != version))
    return clone._replace(versions=versions, worktrees={**clone.worktrees, _key(repo): version})


def _key(repo: Repo) -> str:
    """It stays when a worktree is moved. A new worktree in the place of a removed one gets another."""
    if not repo.is_linked:
        return store.MAIN_CHECKOUT
    return f"{repo.worktree_name}@{repo.creation_stamp()}"


def _on_disk(root: str, versions: tuple[store.Version, ...]) -> store.Version | None:
    digests: dict[str, str | None] = {}

    def digest(path: str) -> str | None:
        if path not in digests:
            try:
                content = files.read(f"{root}/{path}")
            except OSError:
                content = None
            digests[path] = None if content is None else store.digest(content)
        return digests[path]

    for version in versions:
        if all(digest(path) == version.get(path) for path in (FILE_NAME, *version)):
            return version
    return None
