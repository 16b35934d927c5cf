"""Path patterns: those of a .gitignore, with braces as in bash.

`*.{js,ts}` stands for `*.js` and `*.ts`, and each of these is then read as a pattern of its own. Braces with no comma
or range in them, as in `{{name}}/`, are ordinary text. A pattern also matches as it is written, in case a file really
has braces and commas in its name.
"""

import os
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from hookline.errors import HooklineError

MAX_ALTERNATIVES = 256


class TooManyAlternatives(HooklineError, ValueError):
    pass


def alternatives(pattern: str) -> list[str]:
    """The patterns that its braces stand for. Backslashes are kept."""
    if "{" not in pattern:
        return [pattern]
    import bracex

    # The space in `*.{js, ts}` is seldom meant as a part of the name, so both readings count.
    readings = dict.fromkeys([pattern, re.sub(r"\{.*\}", lambda braces: re.sub(", +", ",", braces[0]), pattern)])
    try:
        found = [each for text in readings for each in bracex.expand(text, keep_escapes=True, limit=MAX_ALTERNATIVES)]
    except (bracex.ExpansionLimitException, RecursionError):
        message = f"the braces in {pattern!r:.80} give more than the limit of {MAX_ALTERNATIVES} patterns."
        raise TooManyAlternatives(message) from None
    # In `{#a,!b}`, the first characters belong to the names. They do not start a comment or an exception.
    return [f"\\{each}" if pattern[0] == "{" and each[0] in "#!" else each for each in dict.fromkeys(found)]


@lru_cache(maxsize=1024)
def expanded(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """The same list as plain gitignore patterns, in the same order."""
    return tuple(each for pattern in patterns for each in dict.fromkeys([pattern, *alternatives(pattern)]))


def matcher(patterns: tuple[str, ...], fold_case: bool = False) -> Callable[[str], bool]:
    """A test of relative paths against the user's patterns. A bad pattern raises ValueError."""
    return gitignore_matcher(expanded(patterns), fold_case)


@lru_cache(maxsize=1024)
def gitignore_matcher(patterns: tuple[str, ...], fold_case: bool = False) -> Callable[[str], bool]:
    """The same test, but braces are ordinary text, as they are for git. Both sides compare in NFC."""
    from pathspec import GitIgnoreSpec

    def normal(text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        return text.lower() if fold_case else text

    spec = GitIgnoreSpec.from_lines(
        normal(pattern.removeprefix("." if pattern[:2] == "./" else "")) for pattern in patterns
    )
    return lambda path: spec.match_file(normal(path))


def as_globs(pattern: str) -> list[str]:
    """The pattern for the `glob` module, which knows neither braces nor backslashes."""
    import glob

    return [re.sub(r"\\(.)", lambda escaped: glob.escape(escaped[1]), each) for each in expanded((pattern,))]


def folders_matching(pattern: str, root: str) -> list[str]:
    """The existing folders that a rule's `dir` names, as sorted absolute paths. An empty pattern names the root."""
    import glob

    globs = [f"{each.strip('/') or '.'}/" for each in as_globs(pattern)]
    found = (folder for each in globs for folder in glob.glob(each, root_dir=root, recursive=True))
    return sorted({os.path.normpath(os.path.join(root, folder)) for folder in found})
