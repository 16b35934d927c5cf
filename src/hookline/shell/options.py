"""Reads a program's arguments as getopt and git do: clusters, attached values, abbreviations and `--no-x`."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple


class Options(NamedTuple):
    given: dict[str, list[str]]  # by an option's last name in the spec; a flag's value is ""
    operands: list[str]
    dashes: int | None  # how many operands came before `--`, if there was one

    def has(self, *names: str) -> bool:
        return any(name in self.given for name in names)

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.given.get(name, ())]

    def value(self, *names: str) -> str | None:
        values = self.values(*names)
        return values[-1] if values else None


def names(text: str) -> frozenset[str]:
    """A table of names, written as words."""
    return frozenset(text.split())


def split_words(text: str) -> list[str]:
    """The words of a text, as a shell would split them. With a broken quote, only spaces separate the words."""
    import shlex

    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


class _Option(NamedTuple):
    name: str
    takes: str  # "" for a flag, "=" for a value, "=?" for a value only when it is attached


@cache
def _table(spec: str) -> dict[str, _Option]:
    table = {}
    for entry in spec.split():
        spellings, equals, optional = entry.partition("=")
        for name in spellings.split("|"):
            table[name] = _Option(spellings.rpartition("|")[2], equals + optional)
    return table


def parse_options(args: Sequence[str], spec: str = "", *, in_order: bool = False, exact: bool = False) -> Options:
    """Split arguments into options and operands.

    `spec` lists the options, as in `"f|force m|message= u|untracked-files=?"`. `=` means that the option takes a value,
    and `=?` that it takes one only in the same word. An option that is not listed is a flag with its own name.

    `--no-force` cancels `--force`, and is recorded as `no-force`. So list `verify` to recognise every spelling of
    `--no-verify`. An ambiguous abbreviation means the first option listed.

    With `in_order`, the first operand ends the options. With `exact`, abbreviations are not accepted.
    """
    table = _table(spec)
    given: dict[str, list[str]] = {}
    operands: list[str] = []
    rest = iter(args)
    for arg in rest:
        if arg == "--":
            return Options(given, [*operands, *rest], len(operands))
        if arg.startswith("--"):
            _read_long(arg, rest, _long_option(table, arg, exact), given)
        elif arg.startswith("-") and arg != "-":
            _read_short(arg, rest, table, given)
        else:
            operands.append(arg)
            if in_order:
                operands += rest
    return Options(given, operands, None)


def _read_long(arg: str, rest: Iterator[str], option: _Option, given: dict[str, list[str]]) -> None:
    """`--name`, `--name=value` or `--name value`."""
    _, equals, value = arg.partition("=")
    if option.takes == "=" and not equals:
        value = next(rest, "")
    opposite = option.name[3:] if option.name.startswith("no-") else f"no-{option.name}"
    given.pop(opposite, None)
    given.setdefault(option.name, []).append(value)


def _read_short(arg: str, rest: Iterator[str], table: dict[str, _Option], given: dict[str, list[str]]) -> None:
    """One or more letters, as in `-rf`. If a letter takes a value, the rest of the word is that value."""
    for end, letter in enumerate(arg[1:], start=2):
        option = table.get(letter) or _Option(letter, "")
        value = arg[end:] if option.takes else ""
        if option.takes == "=" and not value:
            value = next(rest, "")
        given.pop(f"no-{option.name}", None)
        given.setdefault(option.name, []).append(value)
        if option.takes:
            return


def _long_option(table: dict[str, _Option], arg: str, exact: bool) -> _Option:
    name = arg[2:].partition("=")[0]

    def find(prefix: str) -> _Option | None:
        if len(prefix) > 1 and prefix in table:
            return table[prefix]
        candidates = (option for full, option in table.items() if len(full) > 1 and full.startswith(prefix))
        return None if exact or not prefix else next(candidates, None)

    if option := find(name):
        return option
    if name.startswith("no-") and (option := find(name[3:])):
        return _Option(f"no-{option.name}", "")
    return _Option(name, "")
