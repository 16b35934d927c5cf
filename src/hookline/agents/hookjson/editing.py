"""Adding hookline's handlers to a settings file, and taking them out, with all else left as it is."""

import json
import re
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

from hookline.agents.installing import is_own
from hookline.errors import HooklineError
from hookline.system import files

Settings = dict[str, Any]


def subscribed(path: str) -> list[str]:
    """The events on which the file calls hookline."""
    hooks = read(path).get("hooks", {})
    return [event for event, groups in hooks.items() if any(_own_handlers(group) for group in _groups(groups))]


def with_own_handlers(path: str, handlers: Mapping[str, Settings]) -> bytes | None:
    """The file with exactly these handlers of hookline, by event. None if nothing else would be left in it."""
    original, before = files.read(path), read(path)
    settings = deepcopy(before)
    hooks = settings.setdefault("hooks", {})
    for event in dict.fromkeys((*hooks, *handlers)):
        groups = hooks.get(event, [])
        wanted = {"hooks": [handlers[event]]} if event in handlers else None
        if isinstance(groups, list):
            if placed := _placed(groups, wanted):
                hooks[event] = placed
            elif groups:
                del hooks[event]
        elif wanted:
            raise unusable(path, f'"{event}" under "hooks" is not a list')
    if not hooks and before.get("hooks") != {}:
        del settings["hooks"]
    if settings == before:
        return original
    return in_the_style_of(original or b"", settings) if settings else None


def read(path: str, loads: Callable[[str], Any] | None = None) -> Settings:
    """`loads` is for a file that is not plain JSON."""
    content = files.read(path) or b""
    loads = loads or partial(json.loads, object_pairs_hook=_refuse_repeated_keys)
    try:
        text = content.decode("utf-8-sig")
        settings = loads(text) if text.strip() else {}
    except UnicodeDecodeError:
        raise unusable(path, "it is not UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise unusable(path, f"it is not valid JSON ({error})") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise unusable(path, 'it is not an object with an object under "hooks"')
    return settings


def _placed(groups: list[Any], wanted: Settings | None) -> list[Any]:
    """hookline's group stays where it was, or goes last, because Codex approves other hooks by their position."""
    placed = []
    for group in groups:
        if not (own := _own_handlers(group)):
            placed.append(group)
        elif others := [entry for entry in group["hooks"] if entry not in own]:
            placed.append(group | {"hooks": others})
        elif wanted:
            placed.append(wanted)
            wanted = None
    return [*placed, wanted] if wanted else placed


def _groups(groups: Any) -> list[Any]:
    return groups if isinstance(groups, list) else []


def _own_handlers(group: Any) -> list[Any]:
    entries = _groups(group.get("hooks")) if isinstance(group, dict) else []
    return [entry for entry in entries if isinstance(entry, dict) and is_own(entry.get("command"))]


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> Settings:
    """Writing the file back would drop the first of two equal keys."""
    keys = [key for key, _ in pairs]
    if len(table := dict(pairs)) < len(keys):
        raise ValueError(f'the key "{next(key for key in keys if keys.count(key) > 1)}" appears twice')
    return table


def in_the_style_of(original: bytes, settings: Settings) -> bytes:
    indent = re.search(rb"\n([ \t]+)\S", original)
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n" if b"\r\n" in original else "\n").encode(errors="backslashreplace")


def unusable(path: str, why: str) -> HooklineError:
    return HooklineError(f"{path} was left alone, because {why}. Fix it, and run this again.")
