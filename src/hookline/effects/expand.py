"""What the shell would make of a word, given the files that are on disk now."""

import glob
import os
import re
from collections.abc import Iterable
from itertools import islice

from hookline.shell import Glob, is_known

MAX_MATCHES = 200_000


class TooManyFiles(Exception):
    """There is more on disk than hookline will look through."""


def fixed_part(path: str) -> str:
    """The deepest folder of an absolute path that holds no glob and nothing unknown. A plain path stays whole."""
    wildcard = re.search("[*?[⟦]" if isinstance(path, Glob) else "⟦", path)
    if not wildcard:
        return path
    folder = path[: path.rfind("/", 0, wildcard.start()) + 1]
    return folder.rstrip("/") or "/"


def matches(word: str, directory: str = "/", limit: int = MAX_MATCHES) -> list[str]:
    """What a glob matches, sorted. Any other word stands for itself. Raises TooManyFiles past the limit.

    The matches of a relative word are relative to `directory`.
    """
    if not isinstance(word, Glob):
        return [word]
    # `**` crosses folders in zsh, and in bash with `globstar`. Near the root, that would search the whole machine.
    start = fixed_part(Glob(os.path.join(directory, word)))
    found = list(islice(glob.iglob(word, root_dir=directory, recursive=start.count("/") > 1), limit + 1))
    if len(found) > limit:
        raise TooManyFiles
    return sorted(found)


def expand_words(words: Iterable[str], directory: str) -> list[str] | None:
    """The arguments as the program would receive them, or None if they cannot be known.

    As in bash, a glob that matches nothing is passed on as it is.
    """
    arguments: list[str] = []
    for word in words:
        if not is_known(word):
            return None
        try:
            arguments += matches(word, directory) or [word]
        except TooManyFiles:
            return None
    return arguments
