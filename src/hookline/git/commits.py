"""Commits, and what differs between them."""

import os
from collections.abc import Mapping

from hookline.git.call import run
from hookline.git.repo import Repo
from hookline.system import files

_RAW = ("-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--no-commit-id")


def committed_since(repo: Repo, since: float) -> dict[str, tuple[str, str]]:
    """The files in commits made in this worktree since then, each with its blob before the first and after the last.

    The reflog tells a commit made here from one that a pull or a checkout brought.
    """
    commits = []
    for line in reversed(os.fsdecode(files.read(f"{repo.git_dir}/logs/HEAD") or b"").split("\n")):
        entry, _, action = line.partition("\t")
        fields = entry.split(" ")
        if len(fields) > 3 and fields[-2].isdigit():
            if int(fields[-2]) < int(since):
                break
            if action.startswith(("commit", "rebase (continue)")):
                commits.append(fields[1])
    if not commits:
        return {}
    output = run(
        repo.root, "diff-tree", "--stdin", "--root", "-m", *_RAW, stdin="".join(f"{c}\n" for c in commits).encode()
    )
    blobs: dict[str, tuple[str, str]] = {}
    for path, fields in _raw_entries(output):  # The newest comes first.
        before, after = (blob if blob.strip("0") else "" for blob in fields[2:4])
        blobs[path] = before, blobs[path][1] if path in blobs else after
    return blobs


def differences(root: str, base: str, head: str, env: Mapping[str, str]) -> dict[str, str]:
    """Each path that differs between two commits, with git's letter for how: "D" is deleted."""
    return {path: fields[4] for path, fields in _raw_entries(run(root, "diff-tree", *_RAW, base, head, env=env))}


def differs_on_disk(root: str, commit: str, env: Mapping[str, str]) -> set[str]:
    output = run(root, "diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=dirty", commit, "--", env=env)
    return set(output.split("\0")[:-1])


def unstaged(root: str) -> set[str]:
    return set(run(root, "diff", "--name-only", "-z", "--ignore-submodules=dirty").split("\0")[:-1])


def empty_tree(root: str) -> str:
    return run(root, "hash-object", "-t", "tree", "--stdin").strip()


def _raw_entries(output: str) -> list[tuple[str, list[str]]]:
    words = output.split("\0")
    return [(path, fields.split(" ")) for fields, path in zip(words[::2], words[1::2], strict=False)]
