"""The secret values that hookline can know: those of the agent's environment, the directory's, and the project's files.

This runs around every call. So what costs a process or a walk through the project is done once in a turn, and a file is
read again only when it has changed.
"""

import json
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import count, islice
from typing import NamedTuple

from hookline.context import HookContext
from hookline.effects.expand import TooManyFiles
from hookline.env import layout
from hookline.env.hook import values_in_use
from hookline.guard import disk
from hookline.guard.secret_files import ENVIRONMENT, kind_of, may_be_secret
from hookline.hiding.turns import Turn
from hookline.patterns import matcher
from hookline.redact import secret_spans
from hookline.redact.syntax import compiled
from hookline.redact.values import is_common, secrets_in, settings_in
from hookline.system import files, programs

MAX_FOLDERS, MAX_FILES = 2000, 200
_SETTLED = 2  # seconds, after which a further change to a file is sure to change its time
_LOADED = ("/.envrc", "/.envrc.local", *(f"/{name}" for name in layout.MISE_FILES if name.endswith(".toml")))
"""These set variables, and may get a value from a program."""


class Secret(NamedTuple):
    text: str
    label: str
    """What the marker calls it."""


def known_secrets(context: HookContext, turn: Turn) -> dict[str, str]:
    """Each text to look for, with its label. If two sources have the same text, a variable's name is the best label."""
    if turn.from_environment is None:
        turn.from_environment = dict(_of_variables(programs.environ().items()))
    paths = _secret_files(context, turn)
    known: dict[str, str] = {}
    for path in sorted(paths, key=lambda path: (".env" in path, -len(path), path)):
        known.update(_of_file(path))
    if any(map(sets_variables, paths)):
        known.update(_of_variables(values_in_use(context)))
    known |= turn.from_environment
    if not known.items() <= turn.seen.items():
        labels = {label for label in known.values() if "$" in label}
        # The model must not take a variable's old value for its present one.
        former = {text: f"a former {label}" if label in labels else label for text, label in turn.seen.items()}
        turn.seen = former | known
    context.secrets = turn.seen
    return turn.seen


def sets_variables(path: str) -> bool:
    return path.endswith(_LOADED)


def _secret_files(context: HookContext, turn: Turn) -> set[str]:
    config, cwd = context.config, context.event.cwd
    root = config.repo.root if config.repo else cwd
    _add_files(context, turn, root, layout.folders(root, cwd) if files.is_within(cwd, root) else [root, cwd])
    # Ignored files are not checked out, so programs in a linked worktree often use those of the main checkout.
    if (repo := config.repo) and repo.is_linked and repo.clone != repo.common_dir:
        _add_files(context, turn, repo.clone, [repo.clone])
    # A session that moves to another worktree may still use the first one's files.
    return set().union(*list(turn.files.values()))


def _add_files(context: HookContext, turn: Turn, root: str, near: Iterable[str]) -> None:
    config = context.config
    is_wanted = _chooser(root, config.user.guard.secrets, config.project.guard.secrets)
    if root not in turn.files:
        turn.files[root] = set(islice(_walk(root, is_wanted), MAX_FILES)) if config.repo else set()
    turn.files[root].update(change.path for change in context.changes if is_wanted(change.path))
    # The user may make a file in the middle of a turn, and the near folders are the likely places.
    found = (path for folder in near for path in disk.files_named(folder, is_wanted, lambda _: False))
    turn.files[root].update(filter(is_wanted, found))


def _walk(root: str, is_wanted: Callable[[str], bool]) -> Iterator[str]:
    """The nearest folders come first."""
    entered = count()
    with suppress(TooManyFiles):
        yield from filter(is_wanted, disk.files_named(root, is_wanted, lambda _: next(entered) < MAX_FOLDERS))


@lru_cache(maxsize=64)
def _chooser(root: str, *lists: tuple[str, ...]) -> Callable[[str], bool]:
    """A test of paths. `disk` remembers a folder for each such function, so the same one must come again."""
    listed = [matcher(patterns) for patterns in lists if patterns]

    def is_wanted(path: str) -> bool:
        return may_be_secret(path) or sets_variables(path) or any(test(path[len(root) + 1 :]) for test in listed)

    return is_wanted


def _of_variables(variables: Iterable[tuple[str, str]]) -> list[Secret]:
    return [secret for name, value in variables for secret in _of_variable(name, value)]


@lru_cache(maxsize=2048)
def _of_variable(name: str, value: str) -> list[Secret]:
    return [
        Secret(form, f"${name}" if text == value else f"part of ${name}")
        for text in reversed(secrets_in(name, value))
        for form in _forms(text)
    ]


def _forms(text: str) -> set[str]:
    """The ways in which programs print a value: in JSON, in a stack trace, in a shell's quotes and in a URL."""
    if compiled(r"[\w.-]*").fullmatch(text):
        return {text}
    from urllib.parse import quote, quote_plus, unquote

    in_json, data = json.dumps(text)[1:-1], text.encode(errors="replace")
    escaped = (
        in_json,
        in_json.replace("/", "\\/"),
        json.dumps(in_json)[1:-1],
        json.dumps(text, ensure_ascii=False)[1:-1],
    )
    in_shell = (text.replace("'", "'\\''"), text.replace("'", "'\"'\"'"), compiled(r'["$`\\]').sub(r"\\\g<0>", text))
    in_url = (quote(data), quote(data, safe=""), quote_plus(data), unquote(text))
    return {form for form in (text, repr(text)[1:-1], *escaped, *in_shell, *in_url) if not is_common(form)}


def _of_file(path: str) -> list[Secret]:
    try:
        status = os.stat(path)
    except OSError:
        return []
    text_of = _read if time.time() - status.st_ctime > _SETTLED else _read.__wrapped__
    return text_of(path, status.st_ino, status.st_ctime_ns)


@lru_cache(maxsize=1024)
def _read(path: str, _inode: int, _changed: int) -> list[Secret]:
    return secrets_of_text(path, disk.head(path) or "")


def secrets_of_text(path: str, text: str) -> list[Secret]:
    """The secrets in what a secret file holds, or once held."""
    if "\0" in text:
        return []
    kind = kind_of(path)
    variables = [(setting.name, setting.value) for setting in settings_in(text)]
    if kind == ENVIRONMENT or sets_variables(path):
        return _of_variables(variables)
    if "-----BEGIN" in text and "PRIVATE KEY" not in text:  # a certificate or a public key
        return []
    values = [part for name, value in variables for part in secrets_in(name, value)]
    values += (line for start, end in secret_spans(text) for line in text[start:end].split() if "-----" not in line)
    if len(text.split()) == 1:  # The whole file is one key.
        values.append(text.strip())
    # A marker may land inside JSON, so it must have no quote or backslash.
    label = "a secret from " + re.sub(r"[^\w.-]", "_", os.path.basename(path))
    return [Secret(form, label) for value in values if not is_common(value) for form in _forms(value)]
