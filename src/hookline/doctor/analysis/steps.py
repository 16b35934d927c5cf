"""The steps of a sketch. Each knows where it is written and under which conditions it happens."""

import itertools
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeVar

from hookline.doctor.findings import Edit

OUT, ERR, NOWHERE = "⟦stdout⟧", "⟦stderr⟧", "/dev/null"
Stream = str | list["Say"]
"""The hook's own stdout or stderr, a file, or a list that captures what is said."""
Fate = Literal["final", "tested", "lost"]
"""What comes of a failing status: it becomes the hook's, a condition reads it, or nothing does."""


class Arm(NamedTuple):
    """One way out of a fork."""

    fork: int
    side: int
    test: str
    """The condition's source, and a marker of what it looks at. For an exception's handler it is "except"."""
    otherwise: bool = False


Way = tuple[tuple[Arm, ...], Any]
"""A value, and the conditions under which it was chosen."""


class At(NamedTuple):
    file: str
    line: int
    arms: tuple[Arm, ...] = ()
    scopes: tuple[int, ...] = ()
    """The functions, subshells and scripts around the step, which a `Leave` can end."""
    cwd: str = ""
    """Empty while it is the directory in which the hook was started."""

    @property
    def test(self) -> str:
        return self.arms[-1].test if self.arms else ""


class Say(NamedTuple):
    at: At
    to: str
    text: str
    appends: bool = False
    by: str = ""
    """The program that prints it, if the hook's own code does not."""


class Exit(NamedTuple):
    at: At
    status: int | None


class Leave(NamedTuple):
    """A return, or an exit that ends less than the hook."""

    at: At
    scope: int
    status: int | None = 0
    swallowed_by: str = ""


class ProgramCall(NamedTuple):
    at: At
    argv: tuple[str, ...]
    """Without wrappers such as `env`, `npx` and `uv run`."""
    wrappers: tuple[str, ...] = ()
    fate: Fate = "tested"
    background: bool = False
    holds_output: bool = False
    stdin: str = ""
    followed: bool = False
    """It runs a script whose steps come next."""

    @property
    def program(self) -> str:
        return self.argv[0].rpartition("/")[2]

    @property
    def text(self) -> str:
        return " ".join((self.program, *self.argv[1:]))


class Input(NamedTuple):
    """A read of the hook's stdin."""

    at: At
    how: str = ""


class Field(NamedTuple):
    at: At
    path: str
    either: int = 0
    """Fields that stand in for each other share a number."""


class Variable(NamedTuple):
    """A read of the environment, or of an argument that nobody passes."""

    at: At
    name: str
    optional: bool = False


class Open(NamedTuple):
    """A read of a file, or a test for one. A write is a `Say`."""

    at: At
    path: str
    tests: bool = False


class Compare(NamedTuple):
    at: At
    value: str
    how: Literal["equal", "prefix", "search"]
    literals: tuple[str, ...]


class Flaw(NamedTuple):
    """A fault that shows in the text of one language."""

    at: At
    code: str
    message: str
    edit: Edit | None = None
    note: bool = False


Step = Say | Exit | Leave | ProgramCall | Input | Field | Variable | Open | Compare | Flaw
S = TypeVar("S", bound=Step)


class Frame(NamedTuple):
    """What surrounds the code that is being read."""

    arms: tuple[Arm, ...] = ()
    scopes: tuple[int, ...] = ()
    out: Stream = OUT
    err: Stream = ERR
    appends: bool = False
    stdin: str | None = None
    """None while it is the hook's own."""
    args: tuple[str, ...] = ()
    fate: Fate = "final"
    process: int = 0
    """The scope that an exit ends."""
    swallowed_by: str = ""
    """What keeps this process's status from being the hook's."""
    background: bool = False
    scripts: tuple[str, ...] = ()
    """Those that are running, so that one that calls itself is read once."""
    exported: Mapping[str, str] = {}


class Sketch:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.scripts: dict[str, str] = {}
        """The text of each script that the hook runs."""
        self.run_directly: set[str] = set()
        self.relative_scripts: dict[str, str] = {}
        """Each script that is named by a relative path, and what follows when it is not found."""
        self.interpreters: dict[str, At] = {}
        """The programs that `#!` lines name."""
        self.modules: dict[str, At] = {}
        """The Python packages that it needs."""
        self.code = ""
        """All that was read, without comments."""
        self.partial = False
        """Some of the hook could not be read, so what the sketch lacks proves nothing."""
        self.loads_variables = False
        """It sets variables whose names are not known, as `eval` does."""
        self.probed: set[str] = set()
        """Programs and files for which the hook looks before it uses them."""
        self.numbers = itertools.count(1)

    def all(self, kind: type[S]) -> list[S]:
        return [step for step in self.steps if isinstance(step, kind)]


def exclusive(one: At, other: At) -> bool:
    """Whether the two lie on different sides of one fork."""
    sides = {arm.fork: arm.side for arm in one.arms}
    return any(sides.get(arm.fork, arm.side) != arm.side for arm in other.arms)
