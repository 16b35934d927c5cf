"""Reading the fields of a payload. An agent may leave any of them out, or send another type."""

import json
import os
from collections.abc import Mapping
from typing import Any

from hookline.agents.base import BadPayload

Fields = Mapping[str, Any]

# Any field that is not listed here may hold the user's or the model's words, so the journal must not get it.
_DETAILS = frozenset(
    {
        *("source", "trigger", "notification_type", "agent_type", "duration_ms", "stop_hook_active", "is_interrupt"),
        *("event", "old_cwd", "command_name", "from_model", "to_model", "task_id", "mcp_server_name"),
    }
)
_DETAILS_BY_EVENT = {
    "SessionStart": ("transcript_path", "model"),
    "Stop": ("transcript_path",),
    "StopFailure": ("error",),
    "SessionEnd": ("reason",),
    "Interrupt": ("reason",),
}


def decode(payload: bytes) -> Fields:
    try:
        raw = json.loads(payload.decode("utf-8-sig", errors="surrogateescape"))
    except (ValueError, RecursionError) as error:
        raise BadPayload(f"the agent's payload is not JSON ({error})") from None
    if not isinstance(raw, dict):
        raise BadPayload("the agent's payload is not a JSON object")
    return raw


def text(fields: Fields, key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def objects(fields: Fields, key: str) -> list[Fields]:
    value = fields.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def absolute(cwd: str, path: str) -> str:
    """An empty path stays empty."""
    return os.path.normpath(os.path.join(cwd, path)) if path else ""


def directory(fields: Fields, launched_in: str) -> str:
    cwd = absolute(launched_in, text(fields, "cwd")) or launched_in
    try:
        if b"\0" not in os.fsencode(cwd):
            return cwd
    except UnicodeError:
        pass
    raise BadPayload("the agent's payload has a directory that cannot exist")


def details(event: str, fields: Fields) -> dict[str, Any]:
    keys = (*_DETAILS.intersection(fields), *_DETAILS_BY_EVENT.get(event, ()))
    return {key: fields[key] for key in keys if isinstance(fields.get(key), str | int | float)}
