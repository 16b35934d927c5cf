"""A hooks file with no groups: `{"version": 1, "hooks": {event: [handler]}}`. Copilot CLI and Cursor use it."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from hookline.agents.hookjson import editing
from hookline.agents.installing import PlannedFile, is_own
from hookline.errors import HooklineError
from hookline.system import files


def subscribed(path: str) -> list[str]:
    """The events on which the file calls hookline."""
    try:
        hooks = editing.read(path).get("hooks", {})
    except HooklineError:
        return []  # The agent skips such a file too.
    return [event for event, entries in hooks.items() if isinstance(entries, list) and any(map(_is_own, entries))]


def with_own_handlers(path: str, handlers: Mapping[str, editing.Settings]) -> PlannedFile:
    """The file with exactly these handlers of hookline, by event. It is deleted if only its version would be left."""
    original = files.read(path)
    if not handlers and not subscribed(path):
        return PlannedFile(path, original)
    before = editing.read(path)
    settings = deepcopy(before)
    settings.setdefault("version", 1)
    hooks = settings.setdefault("hooks", {})
    for event in dict.fromkeys((*hooks, *handlers)):
        entries = hooks.get(event, [])
        if not isinstance(entries, list):
            raise editing.unusable(path, f'"{event}" under "hooks" is not a list')
        others = [entry for entry in entries if not _is_own(entry)]
        if event in handlers:
            hooks[event] = entries if entries.count(handlers[event]) == 1 else [*others, handlers[event]]
        elif others:
            hooks[event] = others
        elif entries:
            del hooks[event]
    if settings == before:
        return PlannedFile(path, original)
    is_empty = not hooks and settings.keys() == {"version", "hooks"}
    return PlannedFile(path, None if is_empty else editing.in_the_style_of(original or b"", settings))


def _is_own(entry: Any) -> bool:
    return isinstance(entry, dict) and is_own(entry.get("bash") or entry.get("command"))
