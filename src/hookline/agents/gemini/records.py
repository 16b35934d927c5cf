"""What the payloads leave out, read from Gemini CLI's own records of the session."""

import json
import os
from contextlib import suppress
from datetime import datetime

_TAIL = 1 << 18
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


def last_reply(transcript: str, every_reply: str) -> str:
    """A stop's payload joins all that the model has said in the turn. The transcript has each message by itself."""
    if not os.path.isfile(transcript):
        return every_reply
    with suppress(*_UNREADABLE), open(transcript, "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL))
        for record in map(json.loads, reversed(file.read().splitlines())):
            if record.get("type") == "gemini":
                reply: str = record["content"].strip()
                return reply if every_reply.rstrip().endswith(reply) else every_reply
    return every_reply


def last_typed(transcript: str, session: str) -> float | None:
    """The terminal logs each prompt before hooks see it. A run without a terminal logs none, and gives 0."""
    if not os.path.isfile(transcript):
        return None
    with suppress(*_UNREADABLE), open(f"{os.path.dirname(os.path.dirname(transcript))}/logs.json", "rb") as file:
        for entry in reversed(json.load(file)):
            if entry["sessionId"] == session:
                return datetime.fromisoformat(entry["timestamp"]).timestamp()
    return 0.0
