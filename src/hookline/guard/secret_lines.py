"""The lines of a file or of an environment that hold a secret, and whether any of one is left after a pipeline."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hookline.redact import names, secret_spans
from hookline.redact.values import secrets_in, settings_in

_SECRET_NAME = r"(?i)key|secret|token|passw|credential|(database|db|redis|mongo)_ur[li]|dsn"
_RANDOM = r"[0-9a-fA-F-]{32}|(?=[A-Za-z]{0,15}\d)(?=\d{0,15}[A-Za-z])[A-Za-z0-9]{16}"
_MOST_SHOWN = 8
"""So many characters may be printed, to tell one key from another."""


class SecretLine(NamedTuple):
    text: str
    secret: str
    """The part of it that must not be shown."""
    name: str = ""
    number: int = 0
    """From 1. It is 0 if the order of the lines is unknown."""

    @property
    def shows_secret(self) -> bool:
        size = min(_MOST_SHOWN + 1, len(self.secret) // 2 + 2, len(self.secret))
        return any(self.secret[at : at + size] in self.text for at in range(len(self.secret) - size + 1))


def may_name_secret(name: str) -> bool:
    return bool(re.search(_SECRET_NAME, name)) or names.looks_secret(name)


def is_secret_word(word: str) -> bool:
    """Whether a search for this word is a search for a secret. `passw` is, and `KEYBOARD` is not."""
    return names.looks_secret(word) or bool(re.fullmatch(_SECRET_NAME, word))


def of_file(text: str) -> Iterator[SecretLine]:
    """In a secret file, a line is harmless only if it is plainly a comment, a heading or an ordinary setting."""
    settings = {setting.start: setting for setting in settings_in(text)}
    start = open_until = 0
    for number, line in enumerate(text.split("\n"), 1):
        if start < open_until:  # A quoted value goes on.
            name, secret = "", line.strip()
        elif setting := settings.get(start):
            name, open_until = setting.name, setting.end
            secret = _secret_part(name, setting.value, line)
        else:
            is_note = re.match(r"\s*(?:[#;]|\[.*\]\s*$|\W*$)", line)
            name, secret = "", line.strip() if not is_note or secret_spans(line) else ""
        if secret:
            yield SecretLine(line, secret, name, number)
        start += len(line) + 1


def _secret_part(name: str, value: str, line: str) -> str:
    if names.looks_secret(name) or re.search(_RANDOM, value) or secrets_in(name, value):
        first = value.partition("\n")[0]
        return first if first in line else line  # The file may spell the value with escapes.
    return next((line[start:end] for start, end in secret_spans(line)), "")


def of_variables(variables: Iterable[tuple[str, str]]) -> Iterator[SecretLine]:
    for name, value in variables:
        if secrets_in(name, value):
            first, *more = value.split("\n")
            yield SecretLine(f"{name}={first}", first, name)
            yield from (SecretLine(line, line, name) for line in more if line)


def imagined(variable_names: Iterable[str]) -> list[SecretLine]:
    """Stand-ins for what cannot be looked at, such as a container's environment."""
    value = "7Qz9" * 10
    return [SecretLine(f"{name}={value}", value, name) for name in variable_names]
