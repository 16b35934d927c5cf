"""Calls that would print a secret into the conversation, or send it away. Using one without showing it passes.

The check starts at a command whose output the model sees, and follows the content backwards: to the files that the
command reads, to the commands that pipe into it, and to those whose output stands in its arguments. It stops at a
command that hides the values. Each function yields a risk for every secret that it meets.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from hookline.effects.commands import effects_of, is_output_shown
from hookline.effects.model import Content, Read, TextSearch
from hookline.guard import disk, policy, searching
from hookline.guard.catalogue import CREDENTIAL_COMMANDS, has_words
from hookline.guard.context import GuardContext
from hookline.guard.model import Harm, Risk
from hookline.guard.secret_files import kind_of, may_be_secret
from hookline.guard.targets import Targets, UnknownPaths
from hookline.shell import Glob, ShellCommand, is_known, is_literal, search_of
from hookline.shell.model import resolve

_ADVICE = (
    "Use it without printing it (`source`, `--env-file`), list only its names (`cut -d= -f1`), "
    "leave it out of a search (`--exclude`), or ask the user."
)
SECRET_FILE = Harm("secrets.file", "block", "show the conversation {kind} from {paths}", _ADVICE)
LISTED = Harm("secrets.listed", "block", "show the conversation {paths}, which {policy} lists under `secrets`", _ADVICE)
CREDENTIAL = Harm("secrets.credential", "block", "show the conversation a credential", _ADVICE)
VARIABLE = Harm("secrets.variable", "block", "show the conversation the value of {name}", _ADVICE)
SENDS = Harm("secrets.sends", "ask", "send or print a secret", _ADVICE)
SENDS_FILE = Harm("secrets.sends-file", "ask", "send or print the secrets in {paths}", _ADVICE)

_CREDENTIAL_NAME = r"_(SECRET|(ACCESS|API|SECRET|PRIVATE)_KEY|TOKEN|PASSWORD)$"
# Once the line has loaded a secret file, these names count too.
_SECRET_NAME = r"(?i)key|secret|token|passw|credential|(database|db|redis)_ur[li]|dsn"


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    """One secret is enough for a verdict, so the search ends at the first."""
    for risk in islice(_in_content(effects_of(command).sends, command, guard), 1):
        yield (SENDS_FILE if risk.paths else SENDS).risk(risk.paths)
    if is_output_shown(command):
        yield from islice(_printed(command, guard), 1)


def check_files(content: Content, guard: GuardContext) -> Iterator[Risk]:
    """The secrets in the files that this content is read from."""
    for read in content.reads:
        for path in _paths(read.word, read.directory, guard):
            yield from _in_file(path, guard)
            for entry in disk.entries(path) if read.recursive else ():
                yield from _in_file(entry.path, guard)
    if content.search:
        yield from _searched(content.search, guard)


def _printed(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    effects = effects_of(command)
    yield from _in_content(effects.prints, command, guard)
    if effects.stores_input:  # Such a command is met only as the source of a variable that is printed.
        yield from _in_input(command, guard)
    pattern = CREDENTIAL_COMMANDS.get(command.program) if "secrets" in guard.families else None
    if pattern and has_words(pattern, command.args) and "--help" not in command.args:
        yield CREDENTIAL.risk()


def _in_content(content: Content, command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    yield from check_files(content, guard)
    if content.input:
        yield from _in_input(command, guard)
    yield from _substituted(content.words, guard)
    if "secrets" in guard.families:
        if content.all_variables or any(re.search(_SECRET_NAME, name) for name in content.variables):
            yield from _loaded(command, guard)
        yield from (VARIABLE.risk(name=name) for name in content.variables if re.search(_CREDENTIAL_NAME, name))


def _in_input(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    yield from _in_words([each.target for each in command.redirections if each.operator == "<"], command, guard)
    yield from _substituted([command.stdin or ""], guard)
    for feeder in command.fed_by:
        yield from _printed(feeder, guard)


def _substituted(words: Iterable[str], guard: GuardContext) -> Iterator[Risk]:
    """The secrets that `$(...)`, `<(...)` or `xargs` put into these words."""
    for word in words:
        for feeder in guard.feeders(word):
            yield from _printed(feeder, guard)


def _loaded(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    """The secrets that the line has put into this command's variables."""
    if command.is_under("dotenv", "dotenvx"):
        yield from _in_words([".env"], command, guard)
    yield from _substituted((word for argv in command.wrappers if argv[0] == "env" for word in argv), guard)
    for earlier in guard.earlier:
        if earlier.program in ("source", "."):
            yield from _in_words(earlier.args[:1], earlier, guard)
        elif earlier.program == "export":
            yield from _substituted((arg for arg in earlier.args if arg.startswith("⟦")), guard)


def _in_words(words: Iterable[str], command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    return check_files(Content([Read(word, command.directory) for word in words]), guard)


def _in_file(path: str, guard: GuardContext) -> list[Risk]:
    path = path.rstrip("*") if isinstance(path, Glob) else path
    paths = [guard.origin(path, "copy", "move", "link")]
    # An earlier copy may not happen, as in `[ -f .env ] || cp .env.example .env`, so what is there now counts too.
    if paths[0] != path and os.path.lexists(path):
        paths.append(path)
    for each in dict.fromkeys([*paths, *map(os.path.realpath, filter(is_known, paths))]):
        if listed_in := policy.secret(each, guard):
            return [LISTED.risk([each], policy=listed_in)]
        if "secrets" in guard.families and (kind := _kind(each, guard)):
            return [SECRET_FILE.risk([each], kind=kind)]
    return []


def _kind(path: str, guard: GuardContext) -> str:
    # A variable may have moved an agent's folder to a place that `kind_of` does not know.
    return "credentials" if any(path in files.credentials for files in guard.agent_files) else kind_of(path)


def _paths(word: str, directory: str, guard: GuardContext) -> list[str]:
    path = resolve(directory, word)
    if is_literal(path):
        return [path]
    try:
        found = Targets(guard, lambda folder: _suspects(folder, guard)).of(word, directory)
    except UnknownPaths:
        return [path]  # The name may still tell, as in `$DIR/.env`.
    return [*(found or [path]), *_sought(word, guard)]


def _suspects(folder: str, guard: GuardContext, enter: Callable[[str], bool] = lambda _: True) -> Iterator[str]:
    """The files beneath a folder that may be secrets."""
    yield from policy.files_under("secrets", folder, guard)
    if "secrets" in guard.families:
        yield from disk.files_named(folder, may_be_secret, enter)


def _sought(word: str, guard: GuardContext) -> Iterator[str]:
    """The names that a `find` behind this word looks for. They tell even if the line has yet to make the files."""
    for feeder in guard.feeders(word):
        terms = search_of(feeder).terms if feeder.program == "find" else []
        if not any(term in ("!", "-not", "-prune") for term, _ in terms):
            yield from (feeder.path(value.rstrip("*")) for term, value in terms if term in ("-name", "-iname"))


def _searched(search: TextSearch, guard: GuardContext) -> Iterator[Risk]:
    """Searching many files is everyday work, so it is stopped only if it would really print a line of a secret."""
    for word in search.words:
        paths = _paths(word, search.directory, guard)
        is_aimed = (len(paths) == 1 and is_known(word)) or bool(kind_of(resolve(search.directory, word).rstrip("*")))
        for path in paths:
            if search.recursive and os.path.isdir(path):
                yield from _searched_folder(search, path, guard)
            elif (risks := _in_file(path, guard)) and (
                is_aimed or not is_known(path) or searching.finds_in(search, path)
            ):
                yield from risks


def _searched_folder(search: TextSearch, top: str, guard: GuardContext) -> Iterator[Risk]:
    for path in _suspects(top, guard, lambda folder: searching.enters(search, folder)):
        if (risks := _in_file(path, guard)) and searching.finds_in(search, path) and searching.opens(search, path, top):
            yield from risks
