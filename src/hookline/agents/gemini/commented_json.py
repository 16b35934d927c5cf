"""Editing JSON that may have comments, so that every other character stays.

Comments are first covered with spaces. What is left is plain JSON in which everything has its old position, so the
standard decoder can say where a value ends. A new member goes first in its object or list. Then no comment is parted
from the line that it is about, and removing the member gives the old text back.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Key = str | int
_STRING_OR_COMMENT = r'("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/|\A\ufeff'


class _Member(NamedTuple):
    start: int
    """Of its key, if it has one."""
    value_start: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_covered(text))


def insert(text: str, path: Sequence[Key], key: str | None, value: Any) -> str:
    """Add a member to the object at the path, or with no key to the list there."""
    plain = _covered(text)
    opening = _opening(plain, path)
    found = re.search(r'\n([ \t]+)"', text)
    indent, newline = found[1] if found else "  ", "\r\n" if "\r\n" in text else "\n"
    member = ("" if key is None else f"{json.dumps(key)}: ") + json.dumps(value, indent=indent, ensure_ascii=False)
    added = f"\n{member}".replace("\n", newline + indent * (len(path) + 1))
    if _members(plain, opening):
        added += ","
    elif text[opening + 1] in "]}":
        added += newline + indent * len(path)
    return text[: opening + 1] + added + text[opening + 1 :]


def remove(text: str, path: Sequence[Key]) -> str:
    plain = _covered(text)
    opening = _opening(plain, path[:-1])
    members = _members(plain, opening)
    start, _, end = members[path[-1]]
    before, after = text[:start].rstrip(), text[end:]
    if before != plain[:start].rstrip() and "//" in before.rpartition("\n")[2]:
        before = text[:start]  # The line end closes a comment.
    following = _next(plain, end)
    if plain[following] == ",":
        return before + text[end:following] + text[following + 1 :]
    if len(members) > 1:
        comma = plain.rindex(",", 0, start)
        return before[:comma] + before[comma + 1 :] + after
    is_empty = len(before) == opening + 1 and not text[end:following].strip()
    return before + (after.lstrip() if is_empty else after)


def is_bare(text: str, path: Sequence[Key]) -> bool:
    """Whether the object or list at the path has no member and no comment."""
    return text[_opening(_covered(text), path) + 1 :].lstrip()[0] in "]}"


def _covered(text: str) -> str:
    return re.sub(_STRING_OR_COMMENT, lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text, flags=re.S)


def _next(plain: str, position: int) -> int:
    """The position of the next character that is not a space."""
    return len(plain) - len(plain[position:].lstrip())


def _opening(plain: str, path: Sequence[Key]) -> int:
    position = _next(plain, 0)
    for key in path:
        position = _members(plain, position)[key].value_start
    return position


def _members(plain: str, opening: int) -> dict[Key, _Member]:
    members: dict[Key, _Member] = {}
    read = json.JSONDecoder().raw_decode
    start = _next(plain, opening + 1)
    while plain[start] not in "]}":
        key, value_start = len(members), start
        if plain[opening] == "{":
            key, end = read(plain, start)
            value_start = _next(plain, _next(plain, end) + 1)
        _, end = read(plain, value_start)
        members[key] = _Member(start, value_start, end)
        start = _next(plain, end)
        if plain[start] == ",":
            start = _next(plain, start + 1)
    return members
