"""The values that describe what a call does to files."""

import os.path
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from hookline.shell import Search
from hookline.shell.model import Glob, as_pattern, is_literal, resolve

if TYPE_CHECKING:
    from hookline.effects.git import GitOperation, Pathspec

WriteKind = Literal["change", "copy", "move", "link", "truncate", "shred", "mode", "restore"]
DeletionKind = Literal["remove", "move", "undoable"]


@dataclass(frozen=True)
class FileEffect:
    word: str
    """The path as it was written. It may be relative, a `Glob`, or partly unknown."""
    directory: str = "/"
    """What the word is relative to."""
    recursive: bool = False
    """Whether it reaches everything beneath, if the path is a folder."""
    pathspec: "Pathspec | None" = None
    """If there is one, the word is a pattern that git expands itself."""

    @property
    def path(self) -> str:
        """The absolute path. It is still a `Glob`, or partly unknown, if the word or the directory is."""
        return resolve(self.directory, self.word)


@dataclass(frozen=True)
class Read(FileEffect):
    """Of a folder, a recursive read gives the files that are directly in it."""


@dataclass(frozen=True)
class Write(FileEffect):
    """It creates or changes a file. "mode" changes only the mode or the owner, and "restore" is git's revert."""

    kind: WriteKind = "change"
    sources: tuple[str, ...] = ()
    """The words for what a copy, a move or a link puts there. `dir/.` is the content of `dir`."""
    keeps_existing: bool = False
    """Whether a file that is already there keeps its content, as with `touch` and `cp -n`."""
    appends: bool = False
    replaces: bool = False
    """Whether the new content owes nothing to the old, as with `>` and `cp`. An edit in place does not replace."""
    makes_executable: bool = False
    copy_of: str = ""
    """For `cat a > b`: the path of `a`. Unlike a source, it never lands inside a folder."""

    @property
    def source_paths(self) -> list[str]:
        paths = []
        for word in self.sources:
            path = resolve(self.directory, word)
            is_content = word == "." or word.endswith("/.")
            paths.append(type(path)(f"{path}/.") if is_content else path)
        return paths


def landings(target: str, sources: Sequence[str]) -> list[tuple[str, str]]:
    """Each path that a write lands on, with its source or "". If `b` is a folder, `cp a b` writes `b/a`."""
    if not sources:
        return [(target, "")]
    first_name = type(sources[0])(os.path.basename(sources[0]))
    may_be_many = len(sources) > 1 or not is_literal(first_name)
    if os.path.isdir(target) or (may_be_many and not os.path.isfile(target)):
        return [(os.path.normpath(os.path.join(target, os.path.basename(source))), source) for source in sources]
    return [(target, source) for source in sources]


@dataclass(frozen=True)
class Deletion(FileEffect):
    """A path goes away. With "undoable" the content is kept somewhere: in the trash, in an archive or in git."""

    kind: DeletionKind = "remove"
    moved_to: str = ""
    """For a move: the word for the destination."""
    selection: Search | None = None
    """If there is one, the path is where a search starts, and only what the search selects is deleted."""
    mirror_of: str = ""
    """If there is one, the word for another folder. Only what that folder lacks is deleted."""
    on_host: bool = False
    """Whether the word is `host:path`."""

    def spares(self, beneath: str) -> bool:
        """For a mirror: whether it keeps what lies at `path + beneath`."""
        return os.path.lexists(resolve(self.directory, self.mirror_of) + beneath)


Changes = Sequence[Write | Deletion]


def inside(folder: str, word: str) -> str:
    """The word for a path in a folder that an option names. With no folder, it is the word itself."""
    if isinstance(folder, Glob) or isinstance(word, Glob):
        return Glob(os.path.join(as_pattern(folder), as_pattern(word)))
    return os.path.join(folder, word)


class TextSearch(NamedTuple):
    """A search of file contents, as `grep` and `rg` do it."""

    patterns: Sequence[str]
    """Empty if they come from a file."""
    words: Sequence[str]
    """The files and folders to search. Empty if it searches its input."""
    directory: str
    syntax: Literal["basic", "extended", "fixed"] = "extended"
    prints: Literal["lines", "matches", "file names", "nothing"] = "lines"
    """A count is "nothing"."""
    ignores_case: bool = False
    whole_words: bool = False
    inverted: bool = False
    recursive: bool = True
    follows_links: bool = False
    skips_hidden: bool = False
    skips_ignored: bool = False
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    file_types: Sequence[str] = ()


class Content(NamedTuple):
    """What a command passes on, to its standard output or to the network."""

    reads: Sequence[Read] = ()
    search: TextSearch | None = None
    """The lines that this search finds."""
    input: bool = False
    """Whether its standard input is among it."""
    words: Sequence[str] = ()
    """The arguments whose text is among it. They may hold the output of other commands."""
    variables: Sequence[str] = ()
    """The names of the variables whose values are among it."""
    all_variables: bool = False


class Effects(NamedTuple):
    writes: Sequence[Write] = ()
    deletions: Sequence[Deletion] = ()
    writes_unknown: bool = False
    """Whether it may also write or delete files that are not listed, as any script may."""
    prints: Content = Content()
    """It leaves out what is printed with its values hidden, as by `cut -d= -f1`."""
    sends: Content = Content()
    stores_input: bool = False
    """Whether it puts its standard input in a variable, as `read` and `$(<file)` do."""
    git: "GitOperation | None" = None

    @property
    def changes(self) -> list[Write | Deletion]:
        return [*self.deletions, *self.writes]

    @property
    def reads_only(self) -> bool:
        """Whether it is known to write no file and to move no ref."""
        return not (self.writes or self.deletions or self.writes_unknown) and (not self.git or self.git.reads_only)
