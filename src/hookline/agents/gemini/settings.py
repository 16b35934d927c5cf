"""Adding hookline's handlers to a settings.json, and taking them out. The file may have comments."""

from collections.abc import Iterator, Mapping
from typing import Any

from hookline.agents.gemini import commented_json
from hookline.agents.gemini.commented_json import Key
from hookline.agents.hookjson import editing
from hookline.agents.hookjson.editing import Settings, unusable
from hookline.agents.installing import is_own
from hookline.errors import HooklineError
from hookline.system import files

_NO_SETTINGS = "{}\n"


def read(path: str) -> Settings:
    """A file that cannot be read has no settings."""
    try:
        return dict(commented_json.loads(_checked_text(path)))
    except HooklineError:
        return {}


def subscribed(path: str) -> list[str]:
    return list(dict.fromkeys(event for event, _, _ in _own_handlers(read(path))))


def with_own_handlers(path: str, handlers: Mapping[str, Settings]) -> bytes | None:
    """The file with exactly these handlers of hookline, by event. None if nothing else would be left in it."""
    text = _checked_text(path)
    settings = commented_json.loads(text)
    own = list(_own_handlers(settings))
    present = [(event, settings["hooks"][event][group]["hooks"][place]) for event, group, place in own]
    if len(present) == len(handlers) and dict(present) == handlers:
        return files.read(path)
    for event, group, place in reversed(own):
        text = _without(text, ["hooks", event, group, "hooks", place])
    for event, handler in reversed(list(handlers.items())):
        text = _with_group(path, text, event, {"hooks": [handler]})
    return None if text == _NO_SETTINGS else text.encode()


def _checked_text(path: str) -> str:
    editing.read(path, commented_json.loads)  # It raises an error that names what is wrong with the file.
    text = (files.read(path) or b"").decode()
    return text if text.strip("\ufeff \t\r\n") else _NO_SETTINGS


def _own_handlers(settings: Settings) -> Iterator[tuple[str, int, int]]:
    """Each one's event, the position of its group, and its position in the group."""
    for event, groups in settings.get("hooks", {}).items():
        for number, group in _objects(groups):
            for place, handler in _objects(group.get("hooks")):
                if is_own(handler.get("command")):
                    yield event, number, place


def _objects(items: Any) -> list[tuple[int, Settings]]:
    numbered = enumerate(items if isinstance(items, list) else [])
    return [(number, item) for number, item in numbered if isinstance(item, dict)]


def _without(text: str, path: list[Key]) -> str:
    """What held only this member goes too."""
    text = commented_json.remove(text, path)
    return _without(text, path[:-1]) if path[:-1] and commented_json.is_bare(text, path[:-1]) else text


def _with_group(path: str, text: str, event: str, group: Settings) -> str:
    hooks = commented_json.loads(text).get("hooks")
    if hooks is None:
        return commented_json.insert(text, [], "hooks", {event: [group]})
    if event not in hooks:
        return commented_json.insert(text, ["hooks"], event, [group])
    if not isinstance(hooks[event], list):
        raise unusable(path, f'"{event}" under "hooks" is not a list')
    return commented_json.insert(text, ["hooks", event], None, group)
