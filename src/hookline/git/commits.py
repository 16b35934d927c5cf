"""Commits, and what differs between them."""

import os
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hookline.git.call import GitError, ask, run
from hookline.git.repo import Repo

_RAW = ("-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--no-commit-id")


class Commit(NamedTuple):
    tree: str
    parents: list[str]
    message: str


def committed_since(repo: Repo, since: float) -> dict[str, tuple[str, str]]:
    """The files in commits made in this worktree since then, each with its blob before the first and after the last.

    The reflog tells a commit made here from one that a pull or a checkout brought.
    """
    commits = _made_here(repo.root, since)
    if not commits:
        return {}
    listing = "".join(f"{commit}\n" for commit in commits).encode()
    output = run(repo.root, "diff-tree", "--stdin", "--root", "-m", *_RAW, stdin=listing)
    blobs: dict[str, tuple[str, str]] = {}
    for path, fields in _raw_entries(output):  # The newest comes first.
        before, after = (blob if blob.strip("0") else "" for blob in fields[2:4])
        blobs[path] = before, blobs[path][1] if path in blobs else after
    return blobs


def _made_here(root: str, since: float) -> list[str]:
    """The newest comes first."""
    if since > time.time():
        return []
    # Unlike `log`, `rev-list` does not read the user's `log.*` settings. Here `--since` goes by the time of the entry.
    actions = ("--basic-regexp", "--grep-reflog=^commit", "--grep-reflog=^rebase (continue)")
    options = ("--walk-reflogs", "--encoding=none", f"--since=@{int(since)} +0000", *actions)
    try:
        return run(root, "rev-list", *options, "HEAD", "--").split()
    except GitError:
        if _is_unborn(root):
            return []
        raise


def _is_unborn(root: str) -> bool:
    """Whether HEAD names a branch that has no commit yet. In a damaged repository, `symbolic-ref` fails too."""
    return bool(ask(root, "symbolic-ref", "-q", "HEAD")) and not ask(root, "rev-parse", "-q", "--verify", "HEAD")


def differences(root: str, base: str, head: str, env: Mapping[str, str]) -> dict[str, str]:
    """Each path that differs between two commits, with git's letter for how: "D" is deleted."""
    return {path: fields[4] for path, fields in _raw_entries(run(root, "diff-tree", *_RAW, base, head, env=env))}


def changed_by(root: str, commits: Sequence[str], env: Mapping[str, str]) -> set[str]:
    """The paths that these commits change. A merge changes those that are as in none of its parents."""
    listing = "".join(f"{commit}\n" for commit in commits).encode()
    options = ("--stdin", "--root", "-c", "-r", "-z", "--name-only", "--no-renames", "--no-commit-id")
    return set(run(root, "diff-tree", *options, stdin=listing, env=env).split("\0")) - {""}


def differs_on_disk(root: str, commit: str, env: Mapping[str, str]) -> set[str]:
    """The files that are not on disk as they are in the commit. Untracked files count, and ignored ones do not."""
    options = ("--name-only", "-z", "--no-renames", "--ignore-submodules=dirty")
    tracked = run(root, "diff", *options, commit, "--", env=env)
    untracked = run(root, "ls-files", "-z", "--others", "--exclude-standard", env=env)
    return set((tracked + untracked).split("\0")[:-1]) | _hidden_edits(root, commit, env)


def _hidden_edits(root: str, commit: str, env: Mapping[str, str]) -> set[str]:
    """`git diff` does not read a file that is marked assume-unchanged (tag "h") or skip-worktree ("S", or "s")."""
    entries = run(root, "ls-files", "-v", "-z", env=env).split("\0")[:-1]
    tags = {entry[2:]: entry[0] for entry in entries if entry[0] in "hsS"}
    # A sparse checkout leaves its skip-worktree files out on purpose.
    found = {path for path, tag in tags.items() if tag == "h" and not os.path.lexists(f"{root}/{path}")}
    present = [path for path in tags if os.path.isfile(f"{root}/{path}") and not os.path.islink(f"{root}/{path}")]
    committed = blobs(root, commit, env) if present else {}
    for start in range(0, len(present), 500):
        paths = present[start : start + 500]
        on_disk = run(root, "hash-object", "--", *paths, env=env).split()
        found.update(path for path, blob in zip(paths, on_disk, strict=True) if blob != committed.get(path))
    return found


def blobs(root: str, commit: str, env: Mapping[str, str]) -> dict[str, str]:
    """Each path in the commit, with the id of its content."""
    entries = (entry.partition("\t") for entry in run(root, "ls-tree", "-r", "-z", commit, env=env).split("\0")[:-1])
    return {path: fields.split(" ")[2] for fields, _, path in entries}


def read(root: str, commit: str, env: Mapping[str, str]) -> Commit:
    """Unlike `git log`, this does not depend on the user's settings."""
    header, _, message = run(root, "cat-file", "commit", commit, env=env).partition("\n\n")
    fields = [line.partition(" ") for line in header.split("\n")]
    return Commit(fields[0][2], [value for name, _, value in fields if name == "parent"], message)


def empty_tree(root: str) -> str:
    return run(root, "hash-object", "-t", "tree", "--stdin").strip()


def _raw_entries(output: str) -> list[tuple[str, list[str]]]:
    words = output.split("\0")
    return [(path, fields.split(" ")) for fields, path in zip(words[::2], words[1::2], strict=False)]
