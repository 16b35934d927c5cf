"""Which paths on disk a word stands for: through globs, and through what `find`, `ls` or `git ls-files` would print."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from hookline import git
from hookline.effects.expand import expand_words, matches
from hookline.effects.git import GitOperation, Pathspec, git_operation
from hookline.effects.model import TextSearch
from hookline.effects.search import text_search
from hookline.guard import disk, searching
from hookline.guard.context import GuardContext
from hookline.guard.find import Candidates, selected
from hookline.shell import (
    UNKNOWN_PATTERN,
    Glob,
    Search,
    ShellCommand,
    is_known,
    is_literal,
    names,
    parse_options,
    printed,
    search_of,
)
from hookline.shell.model import resolve
from hookline.system.files import is_within

ANYTHING_BENEATH = "/..."
"""The end of a path that stands for the results of a search that was not carried out."""
_FILTERS = names("sort uniq head tail tac tee tr shuf")  # They print some of the lines that they are given.


class UnknownPaths(Exception):
    """The paths cannot be known before the command runs."""


def _listed_by_git(cwd: str, *args: str) -> list[str]:
    return [path for path in git.run(cwd, *args).split("\0") if path]


def matched_by_git(pathspec: Pathspec, directory: str) -> list[str]:
    """The absolute paths that a pathspec selects. Empty if git cannot tell."""
    words = expand_words(pathspec.words, directory) if is_literal(directory) else None
    if not words:
        return []
    # The revision may not be there yet, as after a `git fetch` in the same line. Then the index alone must do.
    attempts = [[f"--with-tree={pathspec.revision}"], []] if pathspec.revision else [[]]
    for options in attempts:
        with suppress(git.GitError):
            return [
                resolve(directory, path) for path in _listed_by_git(directory, "ls-files", "-z", *options, "--", *words)
            ]
    return []


class Targets(NamedTuple):
    guard: GuardContext
    candidates: Candidates | None = None
    searches_outside: bool = True
    """If not, a search that starts outside the project gives its root and `ANYTHING_BENEATH`."""

    def of(self, word: str, directory: str) -> list[str]:
        """The absolute paths. Raises UnknownPaths or TooManyFiles."""
        path = resolve(directory, word)
        if is_known(path):
            only_folders = isinstance(path, Glob) and word.endswith("/")
            return matches(Glob(f"{path}/") if only_folders else path)
        piece = re.search(UNKNOWN_PATTERN, word) or re.search(UNKNOWN_PATTERN, path)
        feeders = self.guard.context.analysis.sources.get(piece[0]) if piece else None
        if not piece or not feeders:
            raise UnknownPaths
        # With `{}/name`, the path that matters is not one of those that are found.
        lister = self if piece[0] == word else self._replace(candidates=None)
        lines = [line for feeder in feeders for line in lister._lines(feeder)]
        paths = [resolve(directory, type(word)(piece.string.replace(piece[0], line))) for line in lines]
        if not all(map(is_known, paths)):
            raise UnknownPaths
        return [match for each in paths for match in matches(each)]

    def selected_by(self, search: Search, word: str, directory: str) -> list[str]:
        """The absolute paths that a search selects under one of its roots."""
        return [resolve(directory, line) for line in self._found(search, word, directory)]

    def _of_all(self, words: Iterable[str], directory: str) -> list[str]:
        return [path for word in words for path in self.of(word, directory)]

    def _lines(self, command: ShellCommand) -> Iterable[str]:
        """What the command would print."""
        if (text := printed(command)) is not None:
            return text.replace("\0", " ").split()
        if not command.cwd:
            raise UnknownPaths
        if operation := git_operation(command):
            return self._git(operation)
        if command.program in ("find", "gfind", "fd", "fdfind"):
            search = search_of(command)
            return [line for word in search.roots for line in self._found(search, word, command.cwd)]
        if grep := text_search(command):
            return self._grep(grep, command)
        if command.program in _FILTERS and command.fed_by:
            return self._input(command)
        if command.program == "ls":
            return self._ls(command)
        if command.program == "cat":
            return self._cat(command)
        raise UnknownPaths

    def _input(self, command: ShellCommand) -> list[str]:
        return [line for feeder in command.fed_by for line in self._lines(feeder)]

    def _found(self, search: Search, word: str, directory: str) -> Iterator[str]:
        for root in self.of(word, directory):
            real = os.path.realpath(root)
            zone = self.guard.zone(real)
            holds_project = zone == "temp" and any(is_within(each, real) for each in self.guard.roots)
            if self.searches_outside or zone == "project" or holds_project:
                printed_root = word if root == resolve(directory, word) else root
                yield from selected(search, real, printed_root, self.candidates)
            else:
                yield real.rstrip("/") + ANYTHING_BENEATH

    def _grep(self, search: TextSearch, command: ShellCommand) -> Iterator[str]:
        if not search.words and command.fed_by and search.prints != "matches":
            for line in self._input(command):
                if line.endswith(ANYTHING_BENEATH) or searching.finds(search, line):
                    yield line
        elif search.prints == "file names":
            for top in self._of_all(search.words, search.directory):
                yield from (path for path in self._opened(search, top) if searching.finds_in(search, path))
        else:
            raise UnknownPaths

    def _opened(self, search: TextSearch, top: str) -> Iterable[str]:
        if not os.path.isdir(top):
            return [top]
        files_under = self.candidates or disk.files_under
        return (path for path in files_under(top) if searching.opens(search, path, top))

    def _ls(self, command: ShellCommand) -> Iterator[str]:
        options = parse_options(command.args)
        if options.has("l", "R"):
            raise UnknownPaths
        for path in self._of_all(options.operands or ["."], command.directory):
            if options.has("d") or not os.path.isdir(path):
                yield path
            else:
                yield from (e.name for e in disk.entries(path) if options.has("a", "A") or not e.name.startswith("."))

    def _cat(self, command: ShellCommand) -> Iterator[str]:
        if not command.args or any(each.redirections for each in self.guard.earlier):
            raise UnknownPaths  # The line may write the list itself.
        for path in self._of_all(command.args, command.directory):
            if (text := disk.head(path)) is None:
                raise UnknownPaths
            yield from text.splitlines()

    def _git(self, operation: GitOperation) -> list[str]:
        call, listing = operation.call, operation.plain_listing
        if not (call.cwd and listing):
            raise UnknownPaths
        only_patterns = call.subcommand == "ls-files" and not operation.options.given.keys() - {"z"}
        if only_patterns and self._has_no_candidate(operation.options.operands, call.cwd):
            return []
        try:
            return _listed_by_git(call.cwd, *listing)
        except git.GitError:
            raise UnknownPaths from None

    def _has_no_candidate(self, args: list[str], cwd: str) -> bool:
        """Whether a listing such as `ls-files '*.py'` can hold nothing that matters, so git need not start."""
        if not (self.candidates and args and all(re.fullmatch(r"\*[\w.]+", arg) for arg in args)):
            return False
        return not any(fnmatchcase(path, pattern) for path in self.candidates(cwd) for pattern in args)
