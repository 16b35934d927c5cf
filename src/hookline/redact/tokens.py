"""Tokens and private keys whose shape cannot be mistaken, found quickly in megabytes of text.

One search for each of the fifty prefixes in `shapes.TOKENS` would take too long. But most of them end in `_`, `-` or
`.`, so one search for that character, with a look at what stands before it, finds a whole group.
"""

import re
from collections.abc import Iterator
from functools import cache

from hookline.redact.shapes import EDGE, KEY_BLOCK, TOKENS
from hookline.redact.syntax import Span, compiled

_SHAPES = {prefix: shape for prefixes, shape in TOKENS.items() for prefix in prefixes.split()}
_SHORT_TEXT = 50_000
"""Up to this length, plain searches for the prefixes take less time than compiling the patterns."""
# In a megabyte of random letters, dashes and underscores, some short prefix follows a dash by chance.
_START = rf"{EDGE}(?<![\w-][-_])"
_KEY_LINE = r"[A-Za-z0-9+/]{40,}=*"
# A key whose end was cut off.
_KEY_START = rf"-----BEGIN [A-Z0-9 ]{{0,30}}PRIVATE KEY-----(?P<s>(?:(?:\s|\\[nr]){{1,40}}{_KEY_LINE})+)"


def find_tokens(text: str) -> Iterator[Span]:
    folded = text.encode("ascii", "replace").decode().lower()  # Each character keeps its position.
    if len(text) < _SHORT_TEXT and not any(prefix in folded for prefix in _SHAPES):
        return
    for search, prefixes in _searches():
        done = 0
        for found in search.finditer(folded):
            prefix = prefixes[(found.lastindex or 1) - 1]
            start = found.end() - len(prefix)
            if start >= done and (token := compiled(_SHAPES[prefix]).match(text, start)):
                done = token.end()
                yield start, start + len(token[0].rstrip("."))


def find_keys(text: str) -> Iterator[Span]:
    """The content of each private key. A program's source may have the first and last lines with no key between."""
    if "PRIVATE KEY" not in text:
        return
    for pattern in (KEY_BLOCK, _KEY_START):
        for found in compiled(pattern).finditer(text):
            start, end = found.span("s")
            if first := compiled(rf"(?<!\\){_KEY_LINE}").search(text, start, end):
                yield first.start(), start + len(found["s"].rstrip().removesuffix("\\n"))


@cache
def _searches() -> list[tuple[re.Pattern[str], list[str]]]:
    """Each search, with its prefixes in the order of its groups."""
    by_end: dict[str, list[str]] = {}
    for prefix in _SHAPES:
        by_end.setdefault(prefix if prefix[-1].isalnum() else prefix[-1], []).append(prefix)
    searches = []
    for end, prefixes in by_end.items():
        letters = "".join({prefix[-2] for prefix in prefixes})
        choices = "|".join(f"(?<={re.escape(prefix)})(?<={_START}.{{{len(prefix)}}})()" for prefix in prefixes)
        searches.append((compiled(rf"{re.escape(end)}(?<=[{letters}].)(?:{choices})"), prefixes))
    return searches
