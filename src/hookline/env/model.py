"""A directory's environment, as a difference from the one that the agent was started with."""

from collections.abc import Mapping
from typing import NamedTuple

from hookline.env.facts import Fact


class Change(NamedTuple):
    action: str
    """"set" or "unset" a variable; "prepend", "append" or "remove" an entry of PATH."""
    name: str
    value: str
    source: str
    """The file that asks for it."""


class Environment(NamedTuple):
    anchor: str
    changes: list[Change]
    """At most one for each variable. PATH's entries stand in the order in which PATH will have them."""
    problems: list[str]
    """Each names a file and the command that fixes it, and holds no value."""
    facts: list[Fact]
    since: float
    """When the facts were gathered."""


class SlowFailure(NamedTuple):
    problem: str
    timed_out: bool
    in_a_row: int
    until: float
    """When the tool may run again."""
    facts: list[Fact]
    since: float


class LeftToShell(Exception):
    """Working it out would run code that the agent may have written. Only the agent's own shell may, in its sandbox."""


def entries(changes: list[Change], action: str) -> list[str]:
    return [change.value for change in changes if change.action == action]


def overrides(changes: list[Change], base: Mapping[str, str]) -> dict[str, str | None]:
    """The new value of each variable that changes. None unsets."""
    values = {name: value if action == "set" else None for action, name, value, _ in changes if name != "PATH"}
    if any(change.name == "PATH" for change in changes):
        removed = entries(changes, "remove")
        kept = [entry for entry in base.get("PATH", "/usr/bin:/bin").split(":") if entry not in removed]
        values["PATH"] = ":".join((*entries(changes, "prepend"), *kept, *entries(changes, "append")))
    return values
