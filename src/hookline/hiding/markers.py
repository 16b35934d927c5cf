"""The text that stands in place of a secret. It must never be written to a file, where it would replace the secret."""

import re
from collections.abc import Iterator

from hookline.context import HookContext
from hookline.effects.calls import effects_of_call
from hookline.effects.commands import effects_of
from hookline.effects.expand import matches
from hookline.effects.model import Write
from hookline.model.tools import ShellCall
from hookline.shell import Glob, ShellCommand

_START = "[hidden by hookline: "


def marker(label: str) -> str:
    return f"{_START}{label}]"


def file_given_a_marker(context: HookContext) -> str:
    """The file that the call would put a marker in, or "". A file that already has one is about markers."""
    call = context.event.call
    if not call or not _has_marker(str(call.arguments)):
        return ""
    from hookline.guard import disk

    if isinstance(call, ShellCall):
        writes = list(_shell_writes(context))
    else:
        writes = list(effects_of_call(call, context.event.cwd, context.places.home).writes)
    paths = [path for write in writes if write.kind == "change" for path in _paths(write)]
    return "" if not paths or any(_START in (disk.head(path) or "") for path in paths) else paths[0]


def _has_marker(text: str) -> bool:
    # A shell line may have the bracket or the dollar sign escaped.
    return _START[1:] in text and bool(re.search(rf"{re.escape(_START)}(?:\\*\$|⟦|part of |a )", text))


def _paths(write: Write) -> list[str]:
    return list(matches(write.path, "/")) if isinstance(write.path, Glob) else [write.path]


def _shell_writes(context: HookContext) -> Iterator[Write]:
    commands = context.analysis.commands
    # What inline code writes is listed as a command of its own, which lacks the text.
    carriers = {command.argv for command in commands if _carries_marker(command)}
    for command in commands:
        if not carriers.isdisjoint([command.argv, *command.wrappers, *(feeder.argv for feeder in command.fed_by)]):
            yield from effects_of(command).writes


def _carries_marker(command: ShellCommand) -> bool:
    effects = effects_of(command)
    if effects.prints.search or effects.git:
        return _has_marker(command.stdin or "") and bool(effects.writes)
    return _has_marker(" ".join([*command.args, command.stdin or ""]))
