"""A value is text in which each piece that only a run would show is a marker that says where it comes from.

`⟦in:tool_input.command⟧` is exactly that field of the payload, `⟦env:HOME⟧` that variable and `⟦root⟧` the
repository's root. `⟦? in:cwd out:git⟧` is something made from the payload's `cwd` and from what git printed.
"""

import re

MARKER = "⟦([^⟦⟧]*)⟧"
PAYLOAD = "⟦in:⟧"
ROOT = "⟦root⟧"
PROJECT = "⟦env:CLAUDE_PROJECT_DIR⟧"
HOME = "⟦env:HOME⟧"
ESCAPED = "⟦escaped⟧"
"""Among a value's origins: it has been encoded as JSON."""


def known(value: str) -> bool:
    return "⟦" not in value


def origins(value: str) -> list[str]:
    return [origin for marker in re.findall(MARKER, value) for origin in marker.split() if origin != "?"]


def made_from(*values: str) -> str:
    """Only the first origins are kept, or a long script's values would grow with its square."""
    return f"⟦{' '.join(list(dict.fromkeys(('?', *origins(''.join(dict.fromkeys(values))))))[:40])}⟧"


def by_default(value: str) -> str:
    """An origin that says which word a value is when no test changes it."""
    return f"⟦default:{value}⟧" if value.isidentifier() else ""


def comes_from(value: str, *prefixes: str) -> bool:
    return any(origin.startswith(prefixes) for origin in origins(value))


def field_of(value: str) -> str | None:
    """The path of the payload's field that the value is exactly: "" for the whole payload."""
    found = re.fullmatch(r"⟦in:([\w.]*)⟧\n?", value)
    return found[1] if found else None


def words_of(value: str) -> str:
    """The text that is known, for a message or a search."""
    return re.sub(MARKER, "…", value).strip()


def is_relative(path: str) -> bool:
    return bool(path) and not path.startswith(("/", "⟦"))
