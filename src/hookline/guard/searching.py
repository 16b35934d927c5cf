"""Which files a search of contents would open, and whether it would find anything there."""

import os
import re
from fnmatch import fnmatchcase

from hookline.effects.model import TextSearch
from hookline.git import find_repo
from hookline.guard import disk
from hookline.patterns import gitignore_matcher
from hookline.shell import is_known

_CLASSES = {"alpha": "a-zA-Z", "upper": "A-Z", "lower": "a-z", "digit": "0-9", "alnum": "a-zA-Z0-9", "space": r"\s"}


def enters(search: TextSearch, folder: str) -> bool:
    return not (search.skips_hidden and os.path.basename(folder).startswith("."))


def opens(search: TextSearch, path: str, top: str) -> bool:
    """Whether a recursive search of `top` would open this file."""
    if os.path.islink(path) and not search.follows_links:
        return False
    relative = path[len(top) :].strip("/")
    parts = relative.split("/")
    if _any_matches([*parts, relative], [glob.rstrip("/") for glob in search.exclude]):
        return False
    if search.include:
        return _any_matches([parts[-1], relative], list(search.include))
    if search.file_types and not path.endswith(tuple(search.file_types)):
        return False
    if search.skips_hidden and any(part.startswith(".") for part in parts):
        return False
    return not (search.skips_ignored and _is_ignored(path, top))


def _any_matches(names: list[str], globs: list[str]) -> bool:
    return any(fnmatchcase(name, glob.removeprefix("**/")) for glob in globs for name in names)


def finds(search: TextSearch, text: str) -> bool:
    """Whether any of the text would be selected. In doubt, it would."""
    if not search.patterns or not all(map(is_known, search.patterns)) or (search.inverted and "\n" in text):
        return True
    flags = re.MULTILINE | (re.IGNORECASE if search.ignores_case else 0)
    regexes = [_regex(search, pattern) for pattern in search.patterns]
    if any("[:" in regex for regex in regexes):
        return True
    try:
        return any(re.search(regex, text, flags) for regex in regexes) != search.inverted
    except re.error:
        return True


def finds_in(search: TextSearch, path: str) -> bool:
    text = disk.head(path)
    return text is not None and finds(search, text)


def _regex(search: TextSearch, pattern: str) -> str:
    """Python's form of the pattern, which matches at least what the pattern does."""
    regex = re.escape(pattern) if search.syntax == "fixed" else python_regex(pattern, search.syntax == "extended")
    return rf"(?<!\w)(?:{regex})(?!\w)" if search.whole_words else regex


def python_regex(pattern: str, is_extended: bool) -> str:
    """Python's form of a POSIX regular expression. With a repeated group, it may match more."""
    pattern = pattern.replace("\\<", "\\b").replace("\\>", "\\b")
    pattern = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), pattern)
    if not is_extended:
        pattern = re.sub(r"\\?[|(){}+?]", lambda found: found[0][1:] or "\\" + found[0], pattern)
    # Python may take for ever over a repeated group, so its repeats become "anything".
    repeat = r"\)(?:(\+|\{[1-9][\d,]*\})|\*|\{[\d,]+\})(?![^[]*\])"
    return re.sub(repeat, lambda found: ").*" if found[1] else ")?.*", pattern)


def _is_ignored(path: str, top: str) -> bool:
    """Whether a `.gitignore` hides the file from a search of `top`. A folder that is asked for is always searched."""
    folder = os.path.dirname(path)
    repo = find_repo(folder)
    while repo and len(folder) >= len(repo.root) > 1:
        try:
            ignores = gitignore_matcher(tuple((disk.head(f"{folder}/.gitignore") or "").splitlines()))
        except ValueError:
            return False
        if ignores(path[len(folder) + 1 :]):
            return len(top) <= len(folder) or not ignores(f"{top[len(folder) + 1 :]}/")
        folder = os.path.dirname(folder)
    return False
