"""The result of an analysis: commands, whose words may be plain text, globs, or partly unknown.

An unknown part of a word is written as a placeholder: `$dir/build` becomes `⟦dir⟧/build`. A placeholder is ordinary
text. So it is kept when a word is sliced, joined or parsed again by `sh -c`, and it can be shown in a message.
"""

from __future__ import annotations

import os.path
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

UNKNOWN_PATTERN = "⟦[^⟦⟧]*⟧"
Output = Literal["shown", "piped", "captured"]


def unknown(name: str) -> str:
    """The placeholder for a value that cannot be known."""
    return f"⟦{name}⟧"


def is_known(word: str) -> bool:
    return "⟦" not in word


class Glob(str):
    """A word that the shell would expand against the disk. Its text is a pattern for `glob.glob`."""

    __slots__ = ()


def is_literal(word: str) -> bool:
    """Whether the program receives exactly this text."""
    return "⟦" not in word and not isinstance(word, Glob)


def as_pattern(word: str) -> str:
    """The word as a glob pattern: itself if it is one, otherwise a pattern that matches only its text."""
    if isinstance(word, Glob):
        return word
    return word.replace("[", "[[]").replace("*", "[*]").replace("?", "[?]")


def resolve(directory: str, word: str) -> str:
    """The absolute path that a word names. It is a `Glob` if either part is one, and keeps unknown pieces."""
    if word.startswith(("/", "⟦")):
        directory = ""
    is_glob = isinstance(word, Glob) or isinstance(directory, Glob)
    path = os.path.join(as_pattern(directory), as_pattern(word)) if is_glob else os.path.join(directory, word)
    if is_known(path):  # `normpath` would remove `⟦x⟧/..`, but `x` may be several folders deep.
        path = os.path.normpath("/" + path.lstrip("/"))
    return Glob(path) if is_glob else path


class Redirection(NamedTuple):
    operator: str  # `<`, `>`, `>>`, `<>`, `>&`, `&>`, `<<`, `<<<`, ...
    target: str  # an absolute path; a descriptor after `>&`; the text itself after `<<` and `<<<`
    descriptor: str = ""

    @property
    def writes(self) -> bool:
        return ">" in self.operator and not self.duplicates

    @property
    def takes_stdout(self) -> bool:
        return self.writes and self.descriptor in ("", "1")

    @property
    def duplicates(self) -> bool:
        return self.operator in (">&", "<&")


@dataclass(frozen=True, slots=True, eq=False)
class ShellCommand:
    """One program that the line would run."""

    argv: tuple[str, ...]  # empty for a bare redirection, such as `> file`
    program: str  # the base name of argv[0]
    directory: str  # where it runs; may be a `Glob` or partly unknown, unlike `cwd`
    assignments: Mapping[str, str]  # `A=1 cmd` and `env A=1 cmd`, and what the line exported earlier
    redirections: tuple[Redirection, ...] = ()  # its own, after those of the groups and wrappers around it
    background: bool = False
    wrappers: tuple[tuple[str, ...], ...] = ()  # the argv of each `sudo`, `xargs` or `sh -c` around it, outermost first
    stdin: str | None = None  # the text on its standard input, when the line shows that text
    output: Output = "shown"  # where standard output goes, if it is not redirected
    fallback: str | None = None  # where it would run if an unchecked `cd` before it failed
    remote: bool = False  # it runs on another machine, or in a container
    fed_by: tuple[ShellCommand, ...] = field(default=(), repr=False)  # the commands that pipe into it
    inherited: Mapping[str, str] = field(default_factory=dict, repr=False)  # the environment that the line starts with
    # Commands that are joined only by `&&` have the same number: a later one runs only if the earlier ones succeeded.
    stretch: int = 0

    @property
    def args(self) -> tuple[str, ...]:
        return self.argv[1:]

    @property
    def cwd(self) -> str | None:
        return self.directory if is_literal(self.directory) else None

    @property
    def text(self) -> str:
        """The command on one line, for a message."""
        words = (word if word and len(word.split()) == 1 else repr(str(word)) for word in self.argv)
        return re.sub(r"⟦([^⟦⟧]*):\d+⟧", r"$(\1 ...)", " ".join(words))

    def path(self, word: str) -> str:
        return resolve(self.directory, word)

    def getenv(self, name: str) -> str | None:
        return self.assignments.get(name, self.inherited.get(name))

    def is_under(self, *programs: str) -> bool:
        return any(program_name(argv[0]) in programs for argv in self.wrappers)


def program_name(word: str) -> str:
    return word.rpartition("/")[2].removesuffix(".exe")


class Analysis(NamedTuple):
    commands: tuple[ShellCommand, ...]  # in the order in which they would run
    problem: str = ""  # why the line was not fully understood
    past_limit: bool = False  # the problem is a limit of size, nesting or time, so commands are missing
    remote: tuple[ShellCommand, ...] = ()  # what `ssh`, `docker exec` and similar programs would run elsewhere
    sources: Mapping[str, tuple[ShellCommand, ...]] = {}  # the commands that print a value such as `⟦find:1⟧`
    spawns_endlessly: bool = False  # a loop or a recursion starts background jobs, and nothing slows or ends it
