"""Which values of variables and settings are secrets."""

from collections.abc import Iterator
from typing import NamedTuple

from hookline.redact import is_harmless, names, shapes
from hookline.redact.syntax import compiled
from hookline.redact.words import is_plain_name, is_random

_SHORTEST = 8
_ONE_WORD = r"[A-Za-z]?[a-z]{0,11}|[A-Z]{1,12}"
# A number, a default password, a placeholder or a path. Any output may have these for other reasons.
_COMMON = (
    r"[\d.]{1,11}|<[^<>]*>|.{0,20}(?:x{8,}|X{8,}|\*{4,}|\.{3})"
    r"|(?i:(?:passw[o0]rd|secret|changeme|admin|postgres|test)\d{0,4}!?)"
    r"|(?i:(?:[a-z]+[-_ ]){0,6}(?:your|change|changeme|replace|placeholder|here)(?:[-_ ][a-z]+){0,8})"
    r"|(?:\.{1,2}|~|/[a-z]{3,}|/Users|/Library)/\S*"
)
# `NAME=value` or `name: value`, as in .env, INI, YAML and JSON files, also in a comment. A quoted value may span lines.
# The value is only looked at, so that a quote that was never closed does not swallow the settings after it.
_SETTING = (
    r"(?m)^[ \t]*(?:[#;]+[ \t]*)?(?:export[ \t]+)?(?://\S{1,200}/:)?"
    r"""["']?(?P<name>[\w.-]+)["']?[ \t]*(?:=|:(?=[ \t"])|:$)[ \t]*"""
    r"""(?=(?P<value>"(?P<double>(?:[^"\\]|\\[\s\S])*)"|'(?P<single>[^']*)'|`(?P<back>[^`]*)`|(?P<bare>.*)))"""
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\", "$": "$"}


class NamedValue(NamedTuple):
    name: str
    value: str
    start: int
    end: int


def settings_in(text: str) -> Iterator[NamedValue]:
    """Unlike a parser, it takes any format, broken files, and old keys that were left in comments."""
    for found in compiled(_SETTING).finditer(text):
        if found["double"] is not None:
            value = compiled(r"\\(.)").sub(lambda escape: _ESCAPES.get(escape[1], escape[0]), found["double"])
        elif found["bare"] is not None:
            value = compiled(r"(?:^|\s)#").split(found["bare"])[0].strip().strip("\"'")
        else:
            value = found["single"] or found["back"] or ""
        yield NamedValue(found["name"], value, found.start(), found.end("value"))


def is_common(value: str) -> bool:
    """Whether it is too short or too usual to be told from other text."""
    if len(value) < _SHORTEST or is_harmless(value) or compiled(_COMMON).fullmatch(value):
        return True
    return bool(compiled(_ONE_WORD).fullmatch(value)) and not is_random(value)


def secrets_in(name: str, value: str) -> list[str]:
    """The value if it is a secret, and then each part that is one on its own: a URL's password, a line of a key."""
    if len(value) < _SHORTEST:
        return []
    parts = _secret_parts(name, value)
    # A URL gives even a short password away, unless that is a plain word.
    has_password = any(not is_common(part.ljust(_SHORTEST, "a")) for part in parts if not is_harmless(part))
    if not (has_password or names.holds_secret(name, value)) or is_common(value):
        return []
    if not parts:
        parts = [value]
    lines = (line.strip() for part in parts for line in compiled(r"\n|\\n").split(part))
    return list(dict.fromkeys([value, *(line for line in lines if not is_common(line) and "-----" not in line)]))


def _secret_parts(name: str, value: str) -> list[str]:
    text = f"{name}={value}"
    parts = [text[start:end] for start, end in shapes.find(text, text.lower())]
    if value.startswith("{") or ";" in value or "?" in value:  # JSON, a connection string or a URL's query
        parts += (value[start:end].strip("\"'") for start, end in names.find(value, value.lower()))
    # A password that repeats the user's name is a default for development, and that name is all over the project.
    return [part for part in parts if not (f"//{part}:{part}@" in value and is_plain_name(part))]
