"""The syntax of a command line, before anything is expanded."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias


class Quoted(NamedTuple):
    text: str


class Parameter(NamedTuple):
    """`$name`, or `${name[subscript]<operator><operand>}`."""

    name: str
    quoted: bool
    subscript: str = ""
    operator: str = ""
    operand: Word = ()


class Substitution(NamedTuple):
    """`$(...)`, backquotes, `<(...)` or `>(...)`."""

    opener: str
    tokens: Tokens
    quoted: bool


class Computed(NamedTuple):
    """Arithmetic, or a rare form of `${...}`: the value is unknown, but substitutions inside it run."""

    inner: Word


class Array(NamedTuple):
    words: list[Word]


Part: TypeAlias = str | Quoted | Parameter | Substitution | Computed | Array  # a bare str is unquoted text
Word: TypeAlias = tuple[Part, ...]


class Redirect:
    """Mutable, because a heredoc's body is read after the rest of its line."""

    __slots__ = ("descriptor", "operator", "target")

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target


class Simple(NamedTuple):
    """The words and redirections between two operators or reserved words. Usually this is one command."""

    words: list[Word]
    redirects: list[Redirect]


class Tokens(NamedTuple):
    items: list[str | Simple]  # operators, reserved words, and the words between them
    trailing: dict[int, list[Redirect]]  # the redirections after a `done` or a `}`, by its index


class Chain(NamedTuple):
    """A sequence of pipelines."""

    links: list[Link]


class Compound(NamedTuple):
    kind: str  # group, subshell, if, case, for, while or function
    words: list[Word]  # a loop's variable and values, a function's name, the subject and patterns of a case
    bodies: list[Chain]  # for `if`: condition, branch, condition, branch, ..., and perhaps a last branch
    redirects: list[Redirect]


Node: TypeAlias = Simple | Compound
Link: TypeAlias = tuple[list[Node], str]  # a pipeline's stages, and the operator after it: `;`, `&`, `&&` or `||`
