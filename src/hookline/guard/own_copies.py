"""The files in hookline's state folder that may hold copies of secrets."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache

from hookline.effects.expand import matches
from hookline.guard import disk, environments
from hookline.guard.context import GuardContext
from hookline.redact.values import secrets_in, settings_in
from hookline.shell import Glob, is_known
from hookline.system.files import is_within

_COPIES = ("env", "history", "backups", "resident")
_OUTPUT = "output"
"""A failed rule sends the model to its saved output, so such a file is judged by what it holds."""
_LONGEST_OUTPUT = 16 << 20


def holds_secrets(path: str, guard: GuardContext) -> bool:
    """For a real path."""
    state = _state(guard)
    path = path.replace("⟦XDG_STATE_HOME⟧", os.path.dirname(state), 1)
    part = path[len(state) + 1 :].partition("/")[0] if is_within(path, state) else ""
    if part == _OUTPUT:
        text = disk.head(path, _LONGEST_OUTPUT) or ""
        return any(value in text for value in _known_values(guard))
    return part in _COPIES


def is_in_state(path: str, guard: GuardContext) -> bool:
    return is_within(os.path.realpath(path), _state(guard))


def files_under(folder: str, guard: GuardContext) -> Iterator[str]:
    """The copies and the saved output beneath a folder."""
    real = os.path.realpath(folder)
    for top in (f"{_state(guard)}/{name}" for name in (*_COPIES, _OUTPUT)):
        if is_within(top, real) or is_within(real, top):
            yield from (folder + path[len(real) :] for path in disk.files_under(max(top, real, key=len)))


def among(paths: Iterable[str], guard: GuardContext) -> Iterator[str]:
    """The copies that these paths name: files, folders in the state folder, or globs."""
    state = _state(guard)
    for word in filter(is_known, paths):
        for path in matches(word) if isinstance(word, Glob) and os.path.basename(state) in word else [word]:
            real = os.path.realpath(path)
            if is_within(real, state):
                yield from (each for each in (real, *files_under(real, guard)) if holds_secrets(each, guard))


def _state(guard: GuardContext) -> str:
    return _real(guard.context.places.state)


@lru_cache(maxsize=8)
def _real(folder: str) -> str:
    return os.path.realpath(folder)


def _known_values(guard: GuardContext) -> list[str]:
    variables = [(line.name, line.secret) for line in environments.own_secrets(guard)]
    for root in guard.roots:
        variables += ((each.name, each.value) for each in settings_in(disk.head(f"{root}/.env") or ""))
    return [secret for name, value in variables for secret in secrets_in(name, value)]
