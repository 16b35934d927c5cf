"""Text that is safe to show, and that fits."""

import re
from collections.abc import Sequence

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][A-Z0-9]|[@-_])"
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def visible(text: str) -> str:
    """Spell out control characters, so that the text cannot steer a terminal. Newlines and tabs stay."""
    if text.isprintable():
        return text
    return re.sub(_CONTROLS, lambda found: found[0].encode("unicode_escape").decode(), text)


def without_colour(output: str) -> str:
    """A program's output as a terminal would have left it: no escape sequences, no overwritten progress lines."""
    lines = re.sub(_ESCAPES, "", output).split("\n")
    return visible("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))


def fit(text: str, limit: int, encoding: str = "utf-8", notice: str = "\n[hookline: cut to fit]") -> str:
    """The start of the text and a notice, in at most `limit` bytes of the encoding."""
    data = text.encode(encoding, "replace")
    if len(data) > limit:
        return data[: limit - len(notice.encode(encoding))].decode(encoding, "ignore") + notice
    return data.decode(encoding)


def some(names: Sequence[str], limit: int = 4) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
