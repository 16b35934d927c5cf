"""What the launcher sends, and what it reads back.

A request is `name=value` fields, an empty field, and the payload, each ending in NUL. A reply is lines: an empty one
(keep waiting), `environ` (send your environment), `jobs` (start a process that runs jobs for me), `+` with a line
to print, and at last the hook's exit status with the rest of its output. A launcher skips a line that it does not know.
"""

import os

from hookline.agents.base import Output
from hookline.engine import Request


def is_whole(frame: bytes | bytearray) -> bool:
    return frame.endswith(b"\0") and 0 <= frame.find(b"\0\0") < len(frame) - 2


def read_request(frame: bytes) -> Request:
    head, _, payload = frame.partition(b"\0\0")
    fields = {name: value for name, value in read_fields(head).items() if value}
    return Request(fields.pop("agent"), fields.pop("event", ""), fields.pop("uid"), fields, payload.removesuffix(b"\0"))


def read_fields(data: bytes) -> dict[str, str]:
    return dict(field.split("=", 1) for field in os.fsdecode(data).split("\0") if "=" in field)


def reply(output: Output) -> bytes:
    *first, last = output.text.split("\n")
    return "".join([*(f"+{line}\n" for line in first), f"{output.status}{last}\n"]).encode()
