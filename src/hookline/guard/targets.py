"""Which paths on disk a word stands for: through globs, and through what `find`, `ls` or `git ls-files` would print."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from hookline import git
from hookline.effects.expand import matches
from hookline.guard import disk
from hookline.guard.context import GuardContext
from hookline.guard.dispatch import SEARCHERS
from hookline.shell import (
    UNKNOWN_PATTERN,
    Glob,
    ShellCommand,
    git_call,
    is_known,
    names,
    parse_options,
    printed,
    search_of,
)
from hookline.system.files import is_within

_FILTERS = names("sort uniq head tail tac tee tr shuf")  # they print some of the lines that they are given
_SAFE_LISTING = names("-o --others -m --modified -c --cached -i --ignored --exclude-standard --directory --name-only")

Among = Callable[[str], Iterable[str]]
"""The files under a folder that the caller would object to. Trying only these spares a search of the whole tree."""


class Unknown(Exception):
    """The paths cannot be known before the command runs."""


def _may_list(among: Among, cwd: str, subcommand: str, args: list[str]) -> bool:
    """Whether git's listing might hold a file that matters. If not, a harmless command is spared a process."""
    options, repo = parse_options(args), git.find_repo(cwd)
    if not repo or options.has("o", "others"):
        return True
    specs = options.operands if subcommand == "ls-files" else []
    # Only `*.py` and its kin are weighed: any other pathspec may select anything.
    wanted = specs if specs and all(re.fullmatch(r"\*[\w.]+", spec) for spec in specs) else ["*"]
    paths = (path for path in among(repo.root) if any(fnmatchcase(path, name) for name in wanted))
    return any(map(disk.may_be_tracked(repo), (os.path.relpath(path, repo.root) for path in paths)))


class Targets(NamedTuple):
    guard: GuardContext
    among: Among | None = None
    searches_outside: bool = True  # if not, a search that starts outside the project stands for `ROOT/...`

    def of(self, word: str, command: ShellCommand) -> list[str]:
        """The absolute paths. Raises Unknown, or TooManyFiles."""
        path = command.path(word)
        if is_known(path):
            return matches(Glob(f"{path}/") if isinstance(path, Glob) and word.endswith("/") else path)
        piece = re.search(UNKNOWN_PATTERN, word) or re.search(UNKNOWN_PATTERN, path)
        feeders = self.guard.context.analysis.sources.get(piece[0]) if piece else None
        if not piece or not feeders:
            raise Unknown
        lister = self if piece[0] == word else self._replace(among=None)  # `{}/name` is not among what is found
        items = (type(word)(piece.string.replace(piece[0], item)) for each in feeders for item in lister._lines(each))
        paths = [command.path(item) for item in items]
        if not all(map(is_known, paths)):
            raise Unknown
        return [match for each in paths for match in matches(each)]

    def _lines(self, command: ShellCommand) -> Iterator[str]:
        program = command.program
        if (text := printed(command)) is not None:
            return iter(text.replace("\0", " ").split())
        if not command.cwd:
            raise Unknown
        if program in ("find", "gfind", "fd", "fdfind"):
            return self.found_by(command)
        if program in SEARCHERS:
            return self._grep(command)
        if program in _FILTERS and command.fed_by:
            return (line for feeder in command.fed_by for line in self._lines(feeder))
        lister = {"ls": self._ls, "git": self._git, "cat": self._cat}.get(program)
        if not lister:
            raise Unknown
        return lister(command)

    def found_by(self, command: ShellCommand) -> Iterator[str]:
        from hookline.guard.find import selected

        search = search_of(command)
        for word in search.roots:
            for root in self.of(word, command):
                real = os.path.realpath(root)
                zone = self.guard.zone(real)
                holds_project = zone == "temp" and any(is_within(each, real) for each in self.guard.roots)
                if not self.searches_outside and zone != "project" and not holds_project:
                    yield os.path.join(real, "...")
                else:
                    yield from selected(search, real, word if root == command.path(word) else root, self.among)

    def _grep(self, command: ShellCommand) -> Iterator[str]:
        from hookline.guard.searching import grep_of

        grep = grep_of(command)
        if not grep.paths and command.fed_by and not grep.options.has("only-matching"):
            lines = (line for feeder in command.fed_by for line in self._lines(feeder))
            yield from (line for line in lines if line.endswith("/...") or grep.finds(line))
        elif grep.lists_files:
            for top in (path for word in grep.paths for path in self.of(word, command)):
                paths = (self.among or disk.files_under)(top) if os.path.isdir(top) else [top]
                yield from (path for path in paths if (path == top or grep.opens(path, top)) and grep.finds_in(path))
        else:
            raise Unknown

    def _ls(self, command: ShellCommand) -> Iterator[str]:
        options = parse_options(command.args)
        if options.has("l", "R"):
            raise Unknown
        for path in (path for word in options.operands or ["."] for path in self.of(word, command)):
            if options.has("d") or not os.path.isdir(path):
                yield path
            else:
                yield from (e.name for e in disk.entries(path) if options.has("a", "A") or not e.name.startswith("."))

    def _cat(self, command: ShellCommand) -> Iterator[str]:
        if not command.args or any(each.redirections for each in self.guard.earlier):
            raise Unknown  # the line may write the list itself
        for path in (path for word in command.args for path in self.of(word, command)):
            if (text := disk.head(path)) is None:
                raise Unknown
            yield from text.splitlines()

    def _git(self, command: ShellCommand) -> Iterator[str]:
        call = git_call(command)
        args = [arg for arg in call.args if arg != "-z"] if call else []
        is_safe = all(arg in _SAFE_LISTING or arg == "--" or (is_known(arg) and arg[:1] != "-") for arg in args)
        if not (call and call.cwd and is_safe and (call.subcommand == "ls-files" or "--name-only" in args)):
            raise Unknown
        if call.subcommand not in ("ls-files", "diff"):
            raise Unknown
        if self.among and not _may_list(self.among, call.cwd, call.subcommand, args):
            return iter(())
        try:
            return filter(None, git.run(call.cwd, call.subcommand, "-z", *args).split("\0"))
        except git.GitError:
            raise Unknown from None
