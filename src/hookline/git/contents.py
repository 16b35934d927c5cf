"""What the history needs to know about a repository: its refs, and which contents git has."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hookline.git.call import GitError, run, succeeds

STASH = "refs/stash"
_SUBMODULE = "160000"


class Ref(NamedTuple):
    name: str
    """Such as `refs/heads/main`. A stash has no lasting name of its own, so it is `refs/stash/` and its id."""
    id: str
    message: str = ""
    """A stash's description."""


def head(root: str) -> str:
    """The id of the current commit, or "" before the first one."""
    return succeeds(root, "rev-parse", "--quiet", "--verify", "HEAD^{commit}") or ""


def object_format(root: str) -> str:
    """The name of the hash that gives contents their ids: "sha1" or "sha256"."""
    return run(root, "rev-parse", "--show-object-format").strip()


def local_refs(root: str) -> list[Ref]:
    """Every branch, tag and stash."""
    listing = run(root, "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags", STASH)
    refs = [Ref(*line.split(" ")) for line in listing.split("\n") if line]
    named = [ref for ref in refs if ref.name != STASH]
    return named if len(named) == len(refs) else named + _stashes(root)


def _stashes(root: str) -> list[Ref]:
    listing = run(root, "rev-list", "--walk-reflogs", "--encoding=UTF-8", "--format=%H %s", STASH, "--")
    entries = [line.partition(" ") for line in listing.split("\n") if line and not line.startswith("commit ")]
    return [Ref(f"{STASH}/{commit}", commit, subject) for commit, _, subject in entries]


def files_in(root: str, commit: str) -> Iterator[tuple[str, str]]:
    """Each file of the commit, relative to the root, with the id of its content."""
    for entry in run(root, "ls-tree", "-r", "-z", commit).split("\0")[:-1]:
        fields, _, path = entry.partition("\t")
        mode, _, content = fields.split(" ")
        if mode != _SUBMODULE:
            yield path, content


def files_changed(root: str, old: str, new: str) -> Iterator[tuple[str, str]]:
    """Each file that differs between two commits, with the id of its new content, or "" if it has none."""
    words = run(root, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", old, new).split("\0")
    for fields, path in zip(words[::2], words[1::2], strict=False):
        _, mode, _, content, letter = fields.split(" ")
        yield path, "" if letter == "D" or mode == _SUBMODULE else content


def git_has_exactly(root: str, sizes: Mapping[str, int]) -> list[str]:
    """Of these absolute paths, each with its size on disk: those that a checkout of HEAD gives back byte for byte.

    It is not enough that git calls a file clean. It may have been told to overlook the file, and a filter may drop
    part of the file on its way into git.
    """
    try:
        status = run(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules")
        doubtful = {entry[3:] for entry in _entries(status)}
        doubtful.update(entry[2:] for entry in _entries(run(root, "ls-files", "-v", "-z")) if entry[0] != "H")
        in_lfs = set(_entries(run(root, "ls-files", "-z", ":(attr:filter=lfs)")))
        listing = run(root, "ls-tree", "-r", "-z", "--long", "HEAD")
    except GitError:
        return []
    found = []
    for entry in _entries(listing):
        fields, _, name = entry.partition("\t")
        path = f"{root}/{name}"
        if path in sizes and name not in doubtful and (name in in_lfs or fields.split()[3] == str(sizes[path])):
            found.append(path)
    return found


def _entries(output: str) -> list[str]:
    return output.split("\0")[:-1]


def ignored_among(root: str, paths: Sequence[str]) -> set[str]:
    """Those that git ignores. A tracked file, or a folder that has one, is never among them."""
    names = b"".join(os.fsencode(path) + b"\0" for path in paths)
    output = run(root, "check-ignore", "--stdin", "-z", stdin=names, also_fine=1)
    return set(output.split("\0")[:-1])


def recently_saved(root: str, contents: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """Of these pairs of a relative path and a content's id: those in a stash, or in a commit that HEAD was just at."""
    commits = [STASH, f"{STASH}^2", f"{STASH}^3"]
    try:
        commits += dict.fromkeys(run(root, "rev-list", "--walk-reflogs", "--max-count=5", "HEAD", "--").split())
    except GitError:
        return set()  # There is no commit yet, or no repository any more.
    questions = [(commit, pair) for pair in contents if "\n" not in pair[0] for commit in commits]
    lines = b"".join(os.fsencode(f"{commit}:{path}\n") for commit, (path, _) in questions)
    answers = run(root, "cat-file", "--batch-check=%(objectname)", stdin=lines).split("\n")
    return {pair for (_, pair), answer in zip(questions, answers, strict=False) if answer == pair[1]}
