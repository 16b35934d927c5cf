"""Calls that are not shell lines: the tools that edit, read or search files, and MCP tools that plainly do the same."""

from collections.abc import Iterator

from hookline.effects.calls import effects_of_call
from hookline.guard.context import GuardContext
from hookline.guard.model import Risk


def check(guard: GuardContext) -> Iterator[Risk]:
    event = guard.context.event
    if not event.call:
        return
    effects = effects_of_call(event.call, event.cwd, guard.home)
    if effects.changes:
        from hookline.guard import local_files, paths

        yield from paths.check_changes(effects, guard, str(event.call.arguments))
        if "delete" in guard.families:
            yield from local_files.check(effects, None, guard)
    if any(effects.prints):
        from hookline.guard.families import secrets

        yield from secrets.check_files(effects.prints, guard)
