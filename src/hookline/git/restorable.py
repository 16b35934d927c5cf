"""The one answer to "can git restore this?".

Git can restore a file whose content is the one in HEAD. Everything else is unsaved: a changed file (staged or not),
an untracked file and an ignored file. `git status` does not show a change to a file that git was told to overlook
(`--assume-unchanged`, `--skip-worktree`), so those are compared here. Whether an unsaved file is worth keeping, and
whose work it is, are the callers' questions.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from hookline.git.call import run
from hookline.git.repo import Repo, find_repo
from hookline.git.status import StatusEntry, status
from hookline.system.files import is_within

_MOST_PATHSPECS = 64  # With more, one look at the whole worktree is quicker.
_RECENT_COMMITS = 200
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
    code: str = "??"
    """See `StatusEntry.code`."""

    @property
    def is_only_staged(self) -> bool:
        return self.code[1] == "."

    @property
    def is_conflicted(self) -> bool:
        return "U" in self.code or self.code in ("AA", "DD")


def unsaved(repo: Repo, paths: Iterable[str], *, ignored: bool = True) -> list[Unsaved]:
    """What git cannot restore at or under these real paths of the worktree."""
    wanted = set(paths)
    if not wanted:
        return []
    pathspecs = sorted(wanted) if len(wanted) <= _MOST_PATHSPECS else []
    entries = [*status(repo.root, pathspecs, ignored=ignored, every_submodule=True), *_overlooked(repo, pathspecs)]
    return [item for entry in entries for item in _among(wanted, entry, repo)]


def _overlooked(repo: Repo, paths: Sequence[str]) -> list[StatusEntry]:
    """The changed files that git was told not to check."""
    listing = run(repo.root, "ls-files", "-v", "--stage", "-z", "--", *paths, env={"GIT_LITERAL_PATHSPECS": "1"})
    staged = {}
    for entry in listing.split("\0")[:-1]:
        if entry[0] == "S" or entry[0].islower():
            fields, _, path = entry.partition("\t")
            staged[path] = fields.split(" ")[2]
    on_disk = content_ids(repo, list(staged))
    return [StatusEntry(path, ".M", staged[path]) for path, content in on_disk.items() if content != staged[path]]


def content_ids(repo: Repo, paths: Sequence[str]) -> dict[str, str]:
    """The id that git would give each of these relative paths. Only regular files have one."""
    full = {path: os.path.join(repo.root, path) for path in paths if "\n" not in path}
    files = [path for path in full if os.path.isfile(full[path]) and not os.path.islink(full[path])]
    if not files:
        return {}
    lines = b"".join(os.fsencode(full[path]) + b"\n" for path in files)
    return dict(zip(files, run(repo.root, "hash-object", "--stdin-paths", stdin=lines).split(), strict=True))


def in_other_commits(repo: Repo, paths: Sequence[str]) -> set[str]:
    """Of these real paths: those whose content a recent commit or the stash has, as after `checkout OTHER -- PATH`."""
    contents = content_ids(repo, [os.path.relpath(path, repo.root) for path in paths])
    if not contents:
        return set()
    commits = run(repo.root, "rev-list", "--all", f"--max-count={_RECENT_COMMITS}").split()
    questions = [(commit, path) for path in contents for commit in commits]
    lines = b"".join(os.fsencode(f"{commit}:{path}\n") for commit, path in questions)
    answers = run(repo.root, "cat-file", "--batch-check=%(objectname)", stdin=lines).split("\n")
    found = (path for (_, path), answer in zip(questions, answers, strict=False) if answer == contents[path])
    return {os.path.join(repo.root, path) for path in found}


def _among(wanted: set[str], entry: StatusEntry, repo: Repo) -> list[Unsaved]:
    reported = os.path.join(repo.root, entry.path.rstrip("/"))
    folder = reported if entry.path.endswith("/") else ""
    if not wanted.isdisjoint(_with_parents(reported)):
        paths = [reported]
    else:
        paths = sorted(path for path in wanted if is_within(path, folder)) if folder else []
    return [Unsaved(path, _STATES.get(entry.code, "changed"), entry.head_blob, folder, entry.code) for path in paths]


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
