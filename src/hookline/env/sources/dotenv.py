"""`.env`, read as data."""

import io
import os
import re

from hookline.env import names
from hookline.env.draft import Draft
from hookline.env.facts import MAX_BYTES

_REFERENCE = r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-((?:[^{}]|\{[^{}]*\})*))?\}"
_LISTED = 10


def apply(draft: Draft, folder: str, path: str) -> None:
    from dotenv.parser import parse_stream

    values: dict[str, str] = {}
    unread: list[str] = []
    refused: list[str] = []
    content = draft.text(path)
    size = len(os.fsencode(content))

    def expand(reference: re.Match[str]) -> str:
        nonlocal size
        name = reference[1]
        value = values[name] if name in values else folder if name == "PWD" else draft.get(name)
        size += len(os.fsencode(value or ""))
        return (value or re.sub(_REFERENCE, expand, reference[2] or "")) if size <= MAX_BYTES else ""

    for name, value, (text, line), error in parse_stream(io.StringIO(content, newline=None)):
        if error or (name is not None and not names.is_valid(name)):
            unread.append(_lines(text, line))
        elif name is None or value is None:
            continue
        elif names.controls_programs(name):
            refused.append(name)
        else:
            single_quoted = text.partition("=")[2].lstrip().startswith("'")
            values[name] = value if single_quoted else re.sub(_REFERENCE, expand, value)
    if size > MAX_BYTES:
        draft.report(path, f"is not applied, because its references grow beyond {MAX_BYTES:,} bytes. Shorten them.")
        return
    draft.update(values, path)
    if unread:
        draft.report(path, f"has lines that are not NAME=value, and were left out: {_some(unread)}. Fix them.")
    if refused:
        advice = "Move them to an .envrc, and run `direnv allow`."
        draft.report(
            path, f"may not set variables that control programs, so these were left out: {_some(refused)}. {advice}"
        )


def _lines(text: str, start: int) -> str:
    """The parser counts a binding from the blank lines before it. An open quote takes later lines with it."""
    last = start + text.rstrip().count("\n")
    first = last - text.strip().count("\n")
    return str(first) if first == last else f"{first} to {last}"


def _some(items: list[str]) -> str:
    return ", ".join(items[:_LISTED]) + (" and more" if len(items) > _LISTED else "")
