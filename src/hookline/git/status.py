"""What differs from the last commit."""

from collections.abc import Sequence
from typing import NamedTuple

from hookline.git.call import run

_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1, "!": 1}


class StatusEntry(NamedTuple):
    path: str
    """Relative to the worktree's root. An ignored folder, or a nested repository, ends in a slash."""
    code: str
    """Git's two letters, for the index and the file (".M", "A."); "??" is untracked and "!!" ignored."""
    head_blob: str
    """The id of the content in HEAD, or "" if it is not there."""


def status(
    root: str, paths: Sequence[str] = (), *, ignored: bool = False, every_submodule: bool = False
) -> list[StatusEntry]:
    """Every changed and untracked file, in the whole worktree or under the given literal paths.

    With `every_submodule`, a changed submodule is listed even if the settings tell git to overlook it.
    """
    options = ["--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", *["--ignored=matching"] * ignored]
    if every_submodule:
        options.append("--ignore-submodules=none")
    output = run(root, "status", *options, "--", *paths, env={"GIT_LITERAL_PATHSPECS": "1"})
    changes = []
    for line in output.split("\0"):
        if count := _FIELDS_BEFORE_PATH.get(line[:1]):
            *fields, path = line.split(" ", count)
            blob = fields[6] if line[0] == "1" and fields[6].strip("0") else ""
            changes.append(StatusEntry(path, fields[1] if count > 1 else line[0] * 2, blob))
    return changes
