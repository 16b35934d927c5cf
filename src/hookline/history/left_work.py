"""A session's work that is no longer in the worktree, because it is on another branch or in a stash."""

from collections.abc import Iterator
from typing import NamedTuple

from hookline.git import set_aside
from hookline.history import changes
from hookline.history.attribution import FileChange, replay
from hookline.history.tree import Tree


class LeftFile(NamedTuple):
    path: str
    content: str
    """The id of what the session last wrote there."""
    branch: str
    """It is "" for a stash."""


def left_work(tree: Tree, session: str, here: dict[str, FileChange]) -> list[LeftFile]:
    """`here` is the session's work that stands in the worktree, by path."""
    began = dict(changes.files_of_session(tree.db, tree.root, session))
    if not began:
        return []
    since = min(began.values())
    places = [*set_aside.on_other_branches(tree.root, since), ("", set_aside.in_stashes(tree.root, since))]
    found: dict[tuple[str, str], LeftFile] = {}
    for branch, written in places:
        by_path: dict[str, list[str]] = {}
        for name, content in written:
            if (path := f"{tree.root}/{name}") in began:
                by_path.setdefault(path, []).append(content)
        for path, contents in by_path.items():
            for left in _left_among(tree, session, LeftFile(path, "", branch), contents, here.get(path)):
                found.setdefault((path, left.content), left)
    return list(found.values())


def _left_among(
    tree: Tree, session: str, place: LeftFile, contents: list[str], here: FileChange | None
) -> Iterator[LeftFile]:
    """The contents are those that one file has had in one place, the newest first."""
    chain = changes.of_path(tree, place.path)
    _, work_at = replay(chain, session, in_head=None)
    for content in contents:
        if content == chain[-1].after.id:
            return
        if not (work := work_at.get(content)):
            continue
        # The session may have gone on from a stash, and a branch may hold an earlier step of the work that is here.
        goes_on_here = here and not here.replaced and work[-1] in here.steps
        if not goes_on_here or (place.branch and work[-1].after.id == content):
            yield place._replace(content=work[-1].after.id)
        if place.branch:
            return  # Only a branch's last version counts. Each stash stands for itself.
