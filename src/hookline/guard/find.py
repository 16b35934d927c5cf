"""Which files a `find` would act on. A test that is not understood counts as selecting the file."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase

from hookline.guard import disk
from hookline.shell import Search, names

Candidates = Callable[[str], Iterable[str]]
"""The files under a folder that the caller would object to. Trying only these spares a search of the whole tree."""

_ACTIONS = names("-delete -exec -execdir -ok -okdir -print -print0 -printf -ls")
_ALWAYS = names("-true -depth -d -maxdepth -mindepth -xdev -mount -follow -regextype -daystart -noleaf -quit")
_SIZES = {"c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}


class _File:
    def __init__(self, path: str, printed: str, is_directory: bool) -> None:
        self.path, self.printed, self.is_directory = path, printed, is_directory
        self.name = os.path.basename(printed.rstrip("/"))
        self.selected = self.pruned = False


_Test = Callable[[_File], bool]


def _compare(spec: str, amount: float) -> bool:
    number = int(spec.lstrip("+-"))
    return amount > number if spec[0] == "+" else amount < number if spec[0] == "-" else amount == number


def _age(file: _File, unit: int) -> int:
    return int(time.time() - os.lstat(file.path).st_mtime) // unit


def _size(spec: str, file: _File) -> bool:
    return _compare(spec.rstrip("ckMGb"), -(-os.lstat(file.path).st_size // _SIZES.get(spec[-1], 512)))


def _type(kinds: str, file: _File) -> bool:
    return ("d" if file.is_directory else "l" if os.path.islink(file.path) else "f") in kinds


_TESTS: dict[str, Callable[[str, _File], bool]] = {
    "-name": lambda pattern, file: fnmatchcase(file.name, pattern),
    "-iname": lambda pattern, file: fnmatchcase(file.name.lower(), pattern.lower()),
    "-path": lambda pattern, file: fnmatchcase(file.printed, pattern),
    "-wholename": lambda pattern, file: fnmatchcase(file.printed, pattern),
    "-ipath": lambda pattern, file: fnmatchcase(file.printed.lower(), pattern.lower()),
    "-regex": lambda pattern, file: bool(re.fullmatch(re.sub(r"\\([(|)])", r"\1", pattern), file.printed)),
    "-fd-name": lambda pattern, file: bool(re.search(pattern, file.name, re.IGNORECASE)),
    "-type": _type,
    "-xtype": lambda kinds, file: kinds != "l" or not os.path.exists(file.path),
    "-empty": lambda _, file: not (disk.entries(file.path) if file.is_directory else os.lstat(file.path).st_size),
    "-mtime": lambda spec, file: _compare(spec, _age(file, 86400)),
    "-mmin": lambda spec, file: _compare(spec, _age(file, 60)),
    "-size": _size,
    "-false": lambda _, file: False,
}


class _Expression:
    """Compiles terms by `find`'s precedence. Under a `!`, a doubtful test is false, so that the whole stays true."""

    def __init__(self, terms: list[tuple[str, str]]) -> None:
        self.terms = terms[::-1]

    def either(self, doubt: bool) -> _Test:
        choices = [self.both(doubt)]
        while self.terms and self.terms.pop()[0] != ")":
            choices.append(self.both(doubt))
        return lambda file: any(choice(file) for choice in choices)

    def both(self, doubt: bool) -> _Test:
        tests = []
        while self.terms and self.terms[-1][0] not in ("-o", "-or", ",", ")"):
            tests.append(self.one(doubt))
        return lambda file: all(test(file) for test in tests)

    def one(self, doubt: bool) -> _Test:
        term, value = self.terms.pop()
        if term == "(":
            return self.either(doubt)
        if term in ("!", "-not") and self.terms:
            negated = self.one(not doubt)
            return lambda file: not negated(file)

        def test(file: _File) -> bool:
            file.selected |= term in _ACTIONS
            file.pruned |= term == "-prune"
            if term not in _TESTS or "⟦" in value:
                return doubt or term in _ACTIONS or term in _ALWAYS or term == "-prune"
            try:
                return _TESTS[term](value, file)
            except (OSError, ValueError, IndexError, re.error):
                return doubt

        return test


def _with_folders(paths: Iterable[str], root: str) -> set[str]:
    found = {root}
    for path in paths:
        while path not in found and len(path) > len(root):
            found.add(path)
            path = os.path.dirname(path)
    return found


def _depth(search: Search, name: str, default: int) -> int:
    values = [int(value) for term, value in search.terms if term == name and value.isdecimal()]
    return values[-1] if values else default


def selected(search: Search, root: str, printed_root: str, candidates: Candidates | None) -> Iterator[str]:
    """What the search prints or acts on under one root. With `candidates`, only those files and their folders count."""
    test = _Expression(search.terms).either(doubt=True)
    has_action = any(term in _ACTIONS for term, _ in search.terms)
    deepest, shallowest = _depth(search, "-maxdepth", 4096), _depth(search, "-mindepth", 0)
    closed: set[str] = set()
    # A shallow search costs less than looking for what matters at every depth.
    wanted = _with_folders(candidates(root), root) if candidates and deepest > 2 else None
    for path, is_directory in disk.walk(root, lambda folder: folder not in closed):
        if wanted is not None and path not in wanted:
            closed.add(path)
            continue
        below = path[len(root.rstrip("/")) :] if path != root else ""
        file = _File(path, printed_root.rstrip("/") + below if below else printed_root, is_directory)
        depth = below.count("/")
        if depth >= shallowest and ((test(file) and not has_action) or file.selected):
            yield file.printed
        if depth >= deepest or (file.pruned and not search.deletes):
            closed.add(path)
