"""A call's result. Each tool has a shape of its own, so every text in it counts, however deep it lies."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from hookline.agents.hookjson.payload import Fields


def texts(payload: Fields) -> tuple[str, ...]:
    """Each different text once."""
    found: dict[str, str] = {}
    _mapped(payload.get("tool_response", payload.get("error")), lambda text: found.setdefault(text, text))
    return tuple(filter(None, found))


def with_texts(payload: Fields, new: Mapping[str, str]) -> Any:
    return _mapped(payload.get("tool_response"), lambda text: new.get(text, text))


def as_text(result: Any) -> str:
    """For an agent that takes only text in place of a result."""
    if isinstance(result, str):
        return result
    return json.dumps(_mapped(result, str, lambda _: "(left out)"), ensure_ascii=False)


def _mapped(value: Any, change: Callable[[str], str], change_binary: Callable[[Any], Any] = lambda data: data) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_mapped(item, change, change_binary) for item in value]
    if isinstance(value, dict):
        return {
            key: change_binary(item) if _is_binary(value, key) else _mapped(item, change, change_binary)
            for key, item in value.items()
        }
    return value


def _is_binary(fields: Fields, key: str) -> bool:
    """An image or a sound in base64 is no text, and a change would break it."""
    if key == "data":
        return fields.get("type") in ("image", "audio", "base64")
    if key == "stdout":
        return fields.get("isImage") is True
    return (key == "blob" and "uri" in fields) or (key == "base64" and "originalSize" in fields)
