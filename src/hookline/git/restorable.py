"""The one answer to "can git restore this?".

Git can restore a file whose content is the one in HEAD. Everything else is unsaved: a changed file (staged or not),
an untracked file and an ignored file. Whether an unsaved file is worth keeping, and whose work it is, are the callers'
questions.
"""

import os
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from hookline.git.call import run
from hookline.git.repo import Repo, find_repo
from hookline.git.status import StatusEntry, status
from hookline.system.files import is_within

_MOST_PATHSPECS = 64  # With more, one look at the whole worktree is quicker.
State = Literal["changed", "untracked", "ignored"]
_STATES: dict[str, State] = {"??": "untracked", "!!": "ignored"}


class Unsaved(NamedTuple):
    path: str
    """Absolute, and at or under a path that was asked about. It need not exist: deleting a file is a change too."""
    state: State
    head_blob: str
    """The id of its content in HEAD, or "" if it is not there."""
    folder: str
    """Git does not look into an ignored folder or a nested repository. This is that folder, which is `path` or holds
    it. Otherwise it is "", and `path` is a file or a submodule."""


def unsaved(repo: Repo, paths: Iterable[str], *, ignored: bool = True) -> list[Unsaved]:
    """What git cannot restore at or under these real paths of the worktree."""
    wanted = set(paths)
    if not wanted:
        return []
    pathspecs = sorted(wanted) if len(wanted) <= _MOST_PATHSPECS else []
    return [item for entry in status(repo.root, pathspecs, ignored=ignored) for item in _among(wanted, entry, repo)]


def _among(wanted: set[str], entry: StatusEntry, repo: Repo) -> list[Unsaved]:
    reported = os.path.join(repo.root, entry.path.rstrip("/"))
    folder = reported if entry.path.endswith("/") else ""
    if not wanted.isdisjoint(_with_parents(reported)):
        paths = [reported]
    else:
        paths = sorted(path for path in wanted if is_within(path, folder)) if folder else []
    return [Unsaved(path, _STATES.get(entry.code, "changed"), entry.head_blob, folder) for path in paths]


def _with_parents(path: str) -> Iterator[str]:
    yield path
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def unsaved_files(path: str) -> Iterator[Unsaved]:
    """The same for any path, file by file. Outside a worktree, and inside `.git`, nothing can be restored."""
    path = os.path.realpath(path)
    repo = find_repo(path)
    if repo and not is_within(path, os.path.join(repo.root, ".git")):
        found = unsaved(repo, [path])
    else:
        found = [Unsaved(path, "untracked", "", "")] if os.path.lexists(path) else []
    for item in found:
        if os.path.isdir(item.path) and not os.path.islink(item.path):
            for folder, _, names in os.walk(item.path):
                yield from (item._replace(path=os.path.join(folder, name)) for name in names)
        else:
            yield item


def tracks(repo: Repo, path: str) -> bool:
    """Whether the index has a file at or under this real path."""
    return bool(run(repo.root, "ls-files", "--", f":(literal){path}"))
