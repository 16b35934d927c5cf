"""The older form of `commands.effects_of`, which only `rules/gates/predict.py` still calls."""

from typing import NamedTuple

from hookline.effects.commands import effects_of
from hookline.effects.model import FileEffect
from hookline.shell import ShellCommand, is_known


class Writes(NamedTuple):
    known: list[FileEffect]
    unknown: list[FileEffect]


def writes(command: ShellCommand) -> Writes:
    changes = effects_of(command).changes
    return Writes([c for c in changes if is_known(c.path)], [c for c in changes if not is_known(c.path)])


def reads_only(command: ShellCommand) -> bool:
    return effects_of(command).reads_only
