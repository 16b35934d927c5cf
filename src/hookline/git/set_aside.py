"""Recent contents that the repository has, and HEAD does not: those on other branches, and in stashes."""

from collections.abc import Iterator

from hookline.git import contents
from hookline.git.call import run, succeeds
from hookline.git.refs import current_branch

Contents = list[tuple[str, str]]
"""Paths, relative to the root, each with the id of a content or "" for a deletion. The newest comes first."""


def on_other_branches(root: str, since: float) -> Iterator[tuple[str, Contents]]:
    """Each branch's name, with what its commits since then have written. Local branches come first."""
    head, current = contents.head(root), current_branch(root)
    options = ("--format=%(committerdate:unix) %(objectname) %(refname)", *([f"--no-merged={head}"] if head else ()))
    tips: dict[str, str] = {}
    for line in run(root, "for-each-ref", *options, "refs/heads", "refs/remotes").split("\n")[:-1]:
        date, tip, ref = line.split(" ")
        _, kind, name = ref.split("/", 2)
        # After a rebase, the remote's copy of this branch has only older versions of what HEAD has.
        is_own_copy = kind == "remotes" and name.partition("/")[2] == current
        if date and int(date) >= int(since) and not is_own_copy:
            tips.setdefault(tip, name)
    for tip, name in tips.items():
        commits = run(root, "rev-list", f"--since=@{int(since)} +0000", tip, *([f"^{head}"] if head else ()), "--")
        yield name, _written_by(root, commits.split())


def in_stashes(root: str, since: float) -> Contents:
    options = ("--walk-reflogs", "--encoding=none", "--format=%H %P", f"--since=@{int(since)} +0000")
    listing = succeeds(root, "rev-list", *options, contents.STASH, "--") or ""
    commits = []
    for line in listing.split("\n")[1::2]:
        # Its parents are the commit that it was made on, the index, and perhaps the untracked files.
        stash, base, *others = line.split(" ")
        commits += [f"{stash} {base}", *others[1:]]
    return _written_by(root, commits)


def _written_by(root: str, commits: list[str]) -> Contents:
    """A commit may be followed by the parent to compare it with."""
    if not commits:
        return []
    options = ("--stdin", "--root", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--no-commit-id")
    words = run(root, "diff-tree", *options, stdin="\n".join([*commits, ""]).encode()).split("\0")
    blobs = (fields.split(" ")[3] for fields in words[:-1:2])
    return [(path, blob if blob.strip("0") else "") for blob, path in zip(blobs, words[1::2], strict=True)]
