"""Looking at the machine, and remembering what was seen."""

import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from hookline.system import programs

MAX_BYTES = 100_000
"""Of an env file. Linux starts no program that has a variable of 128 KiB."""
_CLOCK_TICK = 0.02
"""A file's time comes from a coarser clock than `time.time`, and may lag behind it."""


class Fact(NamedTuple):
    kind: str
    subject: str
    value: str = ""
    default: str = ""


def is_pipe(path: str) -> bool:
    try:
        return stat.S_ISFIFO(os.stat(path).st_mode)
    except (OSError, ValueError):
        return False


def _start_of(path: str) -> bytes:
    """It does not wait, even if a pipe has just taken the file's place."""
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
        return file.read(MAX_BYTES + 1) or b""


def _text(path: str) -> str | None:
    return os.fsdecode(_start_of(path)) if os.path.isfile(path) else None


def _state(name: str, environ: Mapping[str, str]) -> str:
    return f"x{environ[name]}" if name in environ else ""


def _which(name: str, environ: Mapping[str, str]) -> str | None:
    paths = (f"{folder}/{name}" for folder in environ.get("PATH", "").split(":") if folder.startswith("/"))
    return next((path for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)), None)


# script.py has the shell's form of each.
OF_FILES: dict[str, Callable[[Fact, float], bool]] = {
    "absent": lambda fact, _: not os.access(fact.subject, os.F_OK),
    "present": lambda fact, _: os.access(fact.subject, os.F_OK),
    "pipe": lambda fact, _: is_pipe(fact.subject),
    "reads": lambda fact, _: _text(fact.subject) == fact.value,
    "untouched": lambda fact, since: os.stat(fact.subject).st_mtime < since,
    "before": lambda fact, _: time.time() < int(fact.value),
}
OF_CALLER: dict[str, Callable[[Fact, Mapping[str, str]], bool]] = {
    "variable": lambda fact, environ: _state(fact.subject, environ) == fact.value,
    "setting": lambda fact, environ: (environ.get(fact.subject) or fact.default) == fact.value,
    "lacks": lambda fact, environ: _which(fact.subject, environ) is None,
}


def files_agree(facts: list[Fact], since: float) -> bool:
    try:
        return all(OF_FILES[fact.kind](fact, since) for fact in facts if fact.kind in OF_FILES)
    except OSError:
        return False


def caller_agrees(facts: list[Fact], environ: Mapping[str, str]) -> bool:
    return all(OF_CALLER[fact.kind](fact, environ) for fact in facts if fact.kind in OF_CALLER)


class FactRecorder:
    """Reads files and variables, and notes each as a fact, so that nothing an environment depends on is forgotten."""

    def __init__(self, home: str) -> None:
        self.home = home
        self.environ = programs.environ()
        self.since = time.time() - _CLOCK_TICK
        self.facts: dict[Fact, None] = {}

    def _note(self, *fields: str) -> None:
        self.facts[Fact(*fields)] = None

    def add(self, facts: Iterable[Fact]) -> None:
        self.facts |= dict.fromkeys(facts)

    @contextmanager
    def apart(self) -> Iterator[dict[Fact, None]]:
        """Collect one step's facts by themselves. The caller adds those that it wants to keep."""
        others, self.facts = self.facts, {}
        try:
            yield self.facts
        finally:
            self.facts = others

    def exists(self, path: str) -> bool:
        found = os.access(path, os.F_OK)
        self._note("present" if found else "absent", path)
        return found

    def read(self, path: str) -> bytes | None:
        """A regular file's content, cut after MAX_BYTES + 1. A pipe, as password managers make, is never opened."""
        if is_pipe(path):
            self._note("pipe", path)
            return None
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            self.listing(path)
            return None
        content = _start_of(path)
        # Content is the surer test: bash 3.2 sees whole seconds, and a file that is moved in keeps its old time.
        if len(content) <= MAX_BYTES and b"\0" not in content:
            self._note("reads", path, os.fsdecode(content))
        else:
            self._note("untouched", path)
        return content

    def listing(self, folder: str) -> list[str]:
        if not self.exists(folder):
            return []
        self._note("untouched", folder)
        return os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []

    def variable(self, name: str) -> str | None:
        self._note("variable", name, _state(name, self.environ))
        return self.environ.get(name)

    def setting(self, name: str, default: str) -> str:
        """A variable with a default. A shell that spells the default out agrees with a hook that lacks the variable."""
        value = self.environ.get(name) or default
        self._note("setting", name, value, default)
        return value

    def data_home(self) -> str:
        return self.setting("XDG_DATA_HOME", f"{self.home}/.local/share")

    def config_home(self) -> str:
        return self.setting("XDG_CONFIG_HOME", f"{self.home}/.config")

    def program(self, name: str) -> str | None:
        path = _which(name, self.environ)
        if path is None:
            self._note("lacks", name)
        path = path or f"{self.home}/.local/bin/{name}"
        return path if self.exists(path) else None

    def expires(self, when: float) -> None:
        self._note("before", "", str(int(when)))
