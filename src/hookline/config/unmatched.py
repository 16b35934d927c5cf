"""What is valid but has no effect: a pattern that matches no file, and a hookline.toml below the root.

Neither is an error, since the files may come later. This lists the whole worktree, so it is not for the hook path.
"""

import os
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from hookline import git
from hookline.config.model import FILE_NAME, Config, PatternList
from hookline.patterns import expanded, folders_matching, gitignore_matcher

_MOST_NAMED = 5
_WILDCARD = r"[*?]|\[.*\]|\\.?"


class Remark(NamedTuple):
    file: str
    message: str
    advice: str


def remarks(root: str, config: Config) -> list[Remark]:
    try:
        return _remarks(root, config)
    except (git.GitError, ValueError) as error:
        return [Remark(f"{root}/{FILE_NAME}", "Its patterns could not be compared with the files:", str(error))]


def _remarks(root: str, config: Config) -> list[Remark]:
    visible = _listed(root, "--cached", "--others")
    found = list(_lower_files(root, visible))
    if lists := config.pattern_lists():
        # An ignored folder is listed by its name alone, as it may hold more files than the whole project.
        ignored = _listed(root, "--others", "--ignored", "--directory")
        paths = sorted(visible + ignored)
        found += (remark for each in lists for remark in _unmatched(each, root, paths))
    return found


def _listed(root: str, *options: str) -> list[str]:
    listing = git.run(root, "ls-files", "-z", "--exclude-standard", *options)
    return unicodedata.normalize("NFC", listing).split("\0")[:-1]


def _lower_files(root: str, paths: list[str]) -> Iterator[Remark]:
    lower = sorted({path for path in paths if path.endswith(f"/{FILE_NAME}") and os.path.exists(f"{root}/{path}")})
    if not lower:
        return
    names = ", ".join(lower[:_MOST_NAMED])
    if len(lower) > _MOST_NAMED:
        names += f" and {len(lower) - _MOST_NAMED} more"
    message = f"hookline reads only the {FILE_NAME} in the repository's root, and ignores {names}."
    advice = f'Move the rules to the root\'s file, and give each one dir = "{os.path.dirname(lower[0])}".'
    yield Remark(f"{root}/{lower[0]}", message, advice)


def _unmatched(listed: PatternList, root: str, paths: list[str]) -> Iterator[Remark]:
    file, place = f"{root}/{FILE_NAME}", f'{listed.table}, key "{listed.key}"'
    if listed.key == "dir":
        if not folders_matching(listed.patterns[0], root):
            yield Remark(file, f'{place}: "{listed.patterns[0]}" matches no folder.', "Check its spelling.")
        return
    inside = {folder: _under(paths, os.path.relpath(folder, root)) for folder in folders_matching(listed.dir, root)}
    advice = f'It is relative to dir = "{listed.dir}".' if listed.dir else "Check its spelling."
    for pattern in listed.patterns if inside else ():
        if not any(_may_match(each, folder, inside[folder]) for each in expanded((pattern,)) for folder in inside):
            yield Remark(file, f'{place}: "{pattern}" matches no file.', advice)


def _under(paths: list[str], folder: str) -> list[str]:
    """Of the sorted paths, those in the folder, relative to it."""
    if folder == ".":
        return paths
    folder = unicodedata.normalize("NFC", folder)
    # "0" is the character after "/".
    return [
        path[len(folder) + 1 :] for path in paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]
    ]


def _may_match(pattern: str, folder: str, paths: list[str]) -> bool:
    """An exception, or a place outside the project, gets the benefit of the doubt."""
    if pattern.startswith(("!", "~/", "../")):
        return True
    plain = unicodedata.normalize("NFC", pattern).removeprefix("./").rstrip()
    # Searching for plain text first is far quicker than matching every path.
    text = max(re.split(f"{_WILDCARD}|/", plain), key=len)
    matches = gitignore_matcher((pattern,))
    return any(matches(path) for path in paths if text in path) or _starts_out_of_sight(plain, folder, paths)


def _starts_out_of_sight(pattern: str, folder: str, paths: list[str]) -> bool:
    """Whether its fixed start exists, but git does not list what is there: an ignored folder or a submodule, say."""
    start = "/".join(takewhile(lambda part: not re.search(_WILDCARD, part), pattern.strip("/").split("/")))
    if not start:
        return False
    if pattern.startswith("/") and os.path.lexists(f"/{start}"):
        return True
    return os.path.lexists(f"{folder}/{start}") and not any(_under(paths, start))
