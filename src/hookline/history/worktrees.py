"""Which recorded worktrees a command is about. The store is asked, since `.git` or the whole folder may be gone."""

import os
import sqlite3
from collections.abc import Iterable

from hookline.git import find_repo
from hookline.history.tree import LOOSE, Tree
from hookline.system.files import is_within


def holding(db: sqlite3.Connection, paths: Iterable[str]) -> list[Tree]:
    """The worktree that holds each path, and then the submodules and clones inside them. A folder comes first."""
    trees = _recorded(db)
    roots = {root for path in paths if (root := _root_of(path, trees))}
    nested = [root for root in trees if any(is_within(root, outer) for outer in roots) and not _is_linked(root)]
    return [trees[root] for root in sorted({*roots, *nested})]


def of_call(db: sqlite3.Connection, call: int) -> list[Tree]:
    """Those in which the call has changed something, or may still do so."""
    sql = """
        SELECT tree FROM causes JOIN changes ON changes.id = change WHERE call = ?1
        UNION SELECT tree FROM deleted_refs WHERE call = ?1 UNION SELECT tree FROM running WHERE call = ?1
    """
    ids = {tree for (tree,) in db.execute(sql, [call])}
    return [tree for tree in _recorded(db).values() if tree.id in ids]


def _recorded(db: sqlite3.Connection) -> dict[str, Tree]:
    trees = (Tree(db, row) for row in db.execute("SELECT * FROM trees ORDER BY root").fetchall())
    return {tree.root: tree for tree in trees if tree.root != LOOSE}


def _root_of(path: str, roots: Iterable[str]) -> str | None:
    innermost = max((root for root in roots if is_within(path, root)), key=len, default=None)
    repo = find_repo(os.path.dirname(path) if os.path.islink(path) else path)
    # In a repository that hookline has never seen, the calls of the worktree around it are not meant.
    is_unseen = repo and innermost and repo.root != innermost and is_within(repo.root, innermost)
    return None if is_unseen else innermost


def _is_linked(root: str) -> bool:
    repo = find_repo(root)
    return bool(repo and repo.root == root and repo.is_linked)
