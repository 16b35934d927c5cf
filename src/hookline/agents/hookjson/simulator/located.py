"""Where each value stands in a settings file, so that a finding has a line and a fix touches nothing else."""

import json
import re
from typing import NamedTuple

Pointer = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

_TOKEN = r'"(?:[^"\\]|\\.)*"|[{}\[\]]|[^\s,:{}\[\]"]+'
_TOML_LINE = r"""(?m)^[ \t]*(?:(\[\[?)([^\]\n]+)\]|([\w"-]+)[ \t]*=[ \t]*("(?:[^"\\\n]|\\.)*"(?!")|'[^'\n]+'|[\w.]*))"""


class Span(NamedTuple):
    key: int
    """Where the value's key starts; for an item of a list, where the value does."""
    start: int
    end: int
    """Of a string, number or word. For a list or an object it is `start`."""


def json_spans(text: str) -> tuple[dict[Pointer, Span], list[Pointer]]:
    """For valid JSON: each value's place, and the keys that stand twice in one object."""
    spans: dict[Pointer, Span] = {}
    repeated: list[Pointer] = []
    tokens = re.finditer(_TOKEN, text)

    def value(pointer: Pointer, token: re.Match[str], key: int) -> None:
        spans[pointer] = Span(key, token.start(), token.start() if token[0] in ("{", "[") else token.end())
        seen: set[str | int] = set()
        while token[0] in ("{", "[") and (inner := next(tokens))[0] not in ("}", "]"):
            name = json.loads(inner[0]) if token[0] == "{" else len(seen)
            if name in seen:
                repeated.append((*pointer, name))
            seen.add(name)
            value((*pointer, name), next(tokens) if token[0] == "{" else inner, inner.start())

    value((), next(tokens), 0)
    return spans, repeated


def toml_spans(text: str) -> dict[Pointer, Span]:
    """For valid TOML: the places of tables and of their plain keys. What lies in an inline table has none."""
    spans: dict[Pointer, Span] = {}
    last_index: dict[Pointer, int] = {}
    table: Pointer = ()
    for found in re.finditer(_TOML_LINE, text):
        if not found[1]:
            spans[(*table, found[3].strip('"'))] = Span(found.start(3), *found.span(4))
            continue
        names = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|([\w-]+)', found[2])]
        table = ()
        for count, name in enumerate(names, start=1):
            table = (*table, name)
            spans.setdefault(table, Span(*[found.start(1)] * 3))
            if found[1] == "[[" and count == len(names):
                last_index[table] = last_index.get(table, -1) + 1
            if table in last_index:
                table = (*table, last_index[table])
        spans[table] = Span(*[found.start(1)] * 3)
    return spans
