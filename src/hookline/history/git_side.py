"""The repository's part of a look: which contents are committed, and which refs a call has deleted."""

import os

from hookline.git import GitError, contents
from hookline.git.contents import Ref
from hookline.history import running
from hookline.history.plan import CallKind
from hookline.history.tree import Tree
from hookline.model.change import Evidence


def follow_head(tree: Tree) -> list[str]:
    """Note what HEAD now has. Returns the paths for which that has changed: they may need a copy, or no longer."""
    new = contents.head(tree.root)
    if new == tree.head:
        return []
    committed = _committed_changes(tree, new)
    tree.set_committed(committed.items())
    tree.head = new
    tree.save()
    return list(committed)


def _committed_changes(tree: Tree, new: str) -> dict[str, str]:
    if tree.head and new:
        try:
            return {
                f"{tree.root}/{name}": content for name, content in contents.files_changed(tree.root, tree.head, new)
            }
        except GitError:
            pass  # The old commit is gone, as when the repository was made anew.
    committed = dict.fromkeys(tree.committed_paths(), "")
    if new:
        tree.hash = contents.object_format(tree.root)
        committed.update((f"{tree.root}/{name}", content) for name, content in contents.files_in(tree.root, new))
    return committed


def follow_refs(tree: Tree, ending: int | None) -> None:
    """Note the branches, tags and stashes. One that has gone is attributed to a running call, if there is one."""
    rows = tree.db.execute("SELECT name, id, message FROM refs WHERE tree = ?", [tree.id])
    before = {Ref(os.fsdecode(name), target, os.fsdecode(message)) for name, target, message in rows}
    now = set(contents.local_refs(tree.root))
    if now == before:
        return
    tree.db.execute("DELETE FROM refs WHERE tree = ?", [tree.id])
    tree.db.executemany("INSERT INTO refs VALUES (?, ?, ?, ?)", [(tree.id, *_stored(ref)) for ref in now])
    calls = [
        each.call for each in running.in_tree(tree) if each.kind > CallKind.EDIT and each.doubt != Evidence.AFTERWARDS
    ]
    if calls:
        call, names = ending if ending in calls else calls[-1], {ref.name for ref in now}
        gone = [(call, tree.id, *_stored(ref)) for ref in before if ref.name not in names]
        tree.db.executemany("INSERT OR IGNORE INTO deleted_refs VALUES (?, ?, ?, ?, ?)", gone)


def _stored(ref: Ref) -> tuple[bytes, str, bytes]:
    return os.fsencode(ref.name), ref.id, os.fsencode(ref.message)
