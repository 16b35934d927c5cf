"""What a shell knows at one point in a command line."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from hookline.shell.bash.syntax import Chain
from hookline.shell.model import Output, Redirection, ShellCommand, is_literal, unknown

Value: TypeAlias = str | tuple[str, ...]  # a tuple is an array
UNKNOWN_DIRECTORY = unknown("directory")


class ShellState:
    def __init__(self, directory: str, inherited: Mapping[str, str]) -> None:
        self.directory = directory
        self.fallback: str | None = None  # the directory before a `cd` whose success nothing checked
        self.stack: tuple[str, ...] = ()  # of `pushd`
        self.inherited = inherited  # the environment that the line starts with
        self.variables: dict[str, Value] = {}
        self.exported: Mapping[str, str] = {}  # replaced, never changed, so that commands can share it
        self.functions: dict[str, Chain] = {}
        self.aliases: dict[str, str] = {}
        self.arguments: tuple[str, ...] | None = None  # `$1`, `$2`, ..., when known
        self.exits_on_error = False  # `set -e`
        self.has_exited = False  # this branch ran `exit`, `return` or `continue`

    def copy(self) -> ShellState:
        twin = ShellState.__new__(ShellState)
        twin.__dict__.update(self.__dict__)
        twin.variables = dict(self.variables)
        twin.functions = dict(self.functions)
        twin.aliases = dict(self.aliases)
        twin.has_exited = False
        return twin

    def child(self, directory: str, assignments: Mapping[str, str]) -> ShellState:
        """The state of a new shell process."""
        state = ShellState(directory, self.inherited)
        state.exported = assignments
        state.variables = dict(assignments)
        state.fallback = self.fallback
        return state

    def get(self, name: str) -> Value | None:
        if name in self.variables:
            return self.variables[name]
        if name == "PWD":
            return self.directory
        if name in ("@", "*"):
            return self.arguments
        if name.isdigit() and name != "0" and self.arguments is not None:
            return self.arguments[int(name) - 1] if int(name) <= len(self.arguments) else ""
        return None if name in ("OLDPWD", "_") else self.inherited.get(name)

    def set(self, name: str, value: Value, export: bool = False) -> None:
        self.variables[name] = value
        if isinstance(value, str) and (export or name in self.exported or name in self.inherited):
            self.exported = {**self.exported, name: value}

    def move_to(self, directory: str) -> None:
        self.variables["OLDPWD"] = self.directory
        if not self.exits_on_error and is_literal(self.directory):
            self.fallback = self.fallback or self.directory
        self.directory = directory

    def merge(self, branches: list[ShellState]) -> None:
        """Continue after one of the branches has run. A value that differs between the branches becomes unknown."""
        live = [branch for branch in branches if not branch.has_exited]
        if not live:
            return
        directories = {branch.directory for branch in live}
        self.directory = directories.pop() if len(directories) == 1 else UNKNOWN_DIRECTORY
        self.fallback = next((branch.fallback for branch in live if branch.fallback), None)
        for branch in live:
            self.functions.update(branch.functions)
            self.exported = {**self.exported, **branch.exported}
        for name in {name for branch in live for name in branch.variables}:
            values = {branch.get(name) for branch in live}
            value = values.pop() if len(values) == 1 else None
            self.set(name, unknown(name) if value is None else value)


class Surroundings(NamedTuple):
    """What a command takes from the pipelines, groups and wrappers around it."""

    redirections: tuple[Redirection, ...] = ()
    wrappers: tuple[tuple[str, ...], ...] = ()
    stdin: str | None = None
    fed_by: tuple[ShellCommand, ...] = ()
    output: Output = "shown"
    background: bool = False
    remote: bool = False
