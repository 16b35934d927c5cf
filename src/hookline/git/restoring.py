"""What an undo asks of git: old contents, a three-way merge, and putting a ref back."""

import os
import tempfile
from collections.abc import Collection

from hookline.git.call import GitError, run, succeeds
from hookline.git.contents import STASH, Ref

_CONVERSIONS = ("filter", "ident", "working-tree-encoding")


def objects_among(root: str, ids: Collection[str]) -> set[str]:
    """Those that the repository still has."""
    lines = "".join(f"{each}\n" for each in ids).encode()
    return set(run(root, "cat-file", "--batch-check=%(objectname)", stdin=lines).split("\n")).intersection(ids)


def converted_among(root: str, paths: Collection[str]) -> set[str]:
    """The files that a checkout converts by more than their line ends, as Git LFS does."""
    names = b"".join(os.fsencode(path) + b"\0" for path in paths)
    words = run(root, "check-attr", "--stdin", "-z", *_CONVERSIONS, stdin=names).split("\0")
    return {path for path, value in zip(words[::3], words[2::3], strict=False) if value not in ("unspecified", "unset")}


def as_checked_out(root: str, path: str, blob: str) -> bytes:
    return os.fsencode(run(root, "cat-file", "--filters", f"--path={path}", blob, timeout=600))


def merged(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """`ours` with the changes from `base` to `theirs`. None if they conflict, or if one of the three is binary."""
    with tempfile.TemporaryDirectory(prefix="hookline-merge-") as folder:
        for name, content in (("ours", ours), ("base", base), ("theirs", theirs)):
            with open(f"{folder}/{name}", "wb") as file:
                file.write(content)
        try:
            return os.fsencode(run(folder, "merge-file", "--stdout", "--quiet", "ours", "base", "theirs"))
        except GitError:
            return None


def put_back(root: str, ref: Ref) -> None:
    """It raises GitError if a branch or tag of that name exists."""
    if ref.name.startswith(f"{STASH}/"):
        run(root, "stash", "store", "--quiet", f"--message={ref.message}", ref.id)
    else:
        run(root, "update-ref", "--no-deref", "-m", "hookline undo", ref.name, ref.id, "")


def is_repository(root: str) -> bool:
    """False also if git would use a repository in a folder above."""
    return os.path.lexists(f"{root}/.git") and succeeds(root, "rev-parse", "--show-prefix") == ""
