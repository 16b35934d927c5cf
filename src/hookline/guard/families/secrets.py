"""Calls that would print a secret into the conversation, or send it away. Using one without showing it passes.

The check starts at a command whose output the model sees, and follows the content backwards: to the files that the
command reads, to the commands that pipe into it, and to those whose output stands in its arguments. It stops at a
command that hides the values. On the way it collects what the programs do to each line, as a `Pipeline`, so that a
read passes if no line with a secret comes through. Each function yields a risk for every secret that it meets.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from hookline import git
from hookline.effects.commands import effects_of, is_output_shown
from hookline.effects.git import GitAdd, GitShow
from hookline.effects.model import Content, Read, TextSearch
from hookline.guard import disk, environments, own_copies, policy, searching, secret_lines
from hookline.guard.catalogue import CREDENTIAL_COMMANDS, has_words
from hookline.guard.context import GuardContext
from hookline.guard.line_filters import Pipeline, through
from hookline.guard.model import Harm, Risk
from hookline.guard.secret_files import ENVIRONMENT, PRIVATE_KEY, kind_of, may_be_secret
from hookline.guard.targets import Targets, UnknownPaths
from hookline.shell import Glob, ShellCommand, is_known, is_literal, search_of
from hookline.shell.model import resolve

_ADVICE = (
    "Use it without printing it (`source`, `--env-file`), list only its names (`cut -d= -f1`), "
    "leave it out of a search (`--exclude`), or ask the user."
)
_ONLY_NAMES = "List only the names (`| cut -d= -f1`), or print only the variables that are no secrets."
SECRET_FILE = Harm("secrets.file", "block", "show the conversation {kind} from {paths}", _ADVICE)
LISTED = Harm("secrets.listed", "block", "show the conversation {paths}, which {policy} lists under `secrets`", _ADVICE)
CREDENTIAL = Harm("secrets.credential", "block", "show the conversation a credential", _ADVICE)
VARIABLE = Harm("secrets.variable", "block", "show the conversation the value of {name}", _ADVICE)
DUMP = Harm(
    "secrets.environment", "block", "show the conversation secret variables, such as {name}", _ONLY_NAMES, "may"
)
OWN_COPY = Harm(
    "secrets.own-copy",
    "block",
    "read {paths}, where hookline keeps copies that may hold secrets",
    "Use `hookline env`, `hookline history` or `hookline undo`.",
)
SENDS = Harm("secrets.sends", "ask", "send or print a secret", _ADVICE)
SENDS_FILE = Harm("secrets.sends-file", "ask", "send or print the secrets in {paths}", _ADVICE)

_CREDENTIAL_NAME = r"_(SECRET|(ACCESS|API|SECRET|PRIVATE)_KEY|TOKEN|PASSWORD)$"
_WHOLE = Pipeline()
_LONGEST_READ = 1 << 16


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    """One secret is enough for a verdict, so the search ends at the first."""
    for risk in islice(_in_content(effects_of(command).sends, command, guard), 1):
        yield (SENDS_FILE if risk.paths else SENDS).risk(risk.paths)
    if is_output_shown(command):
        yield from islice(_printed(command, guard), 1)
    if "secrets" in guard.families and not command.remote:
        yield from islice(_copied_out(command, guard), 1)


def check_files(content: Content, guard: GuardContext, pipeline: Pipeline = _WHOLE) -> Iterator[Risk]:
    """The secrets in the files that this content is read from."""
    for read in content.reads:
        for path in _paths(read.word, read.directory, guard):
            yield from _in_file(path, guard, pipeline)
            for entry in disk.entries(path) if read.recursive else ():
                yield from _in_file(entry.path, guard, pipeline)
    if content.search:
        yield from _searched(content.search, guard, pipeline)


def _printed(command: ShellCommand, guard: GuardContext, later: Pipeline = _WHOLE) -> Iterator[Risk]:
    effects = effects_of(command)
    content, pipeline = effects.prints, through(command, later)
    if command.remote or effects.git:
        pipeline = pipeline._replace(reads_disk=False)
    risks = _in_content(content, command, guard, pipeline)
    if isinstance(effects.git, GitShow):
        risks = (risk for risk in risks if _git_can_show(effects.git, risk.paths, guard))
    yield from risks
    if effects.stores_input:  # Such a command is met only as the source of a variable that is printed.
        yield from _in_input(command, guard)
    if "secrets" in guard.families:
        yield from _in_variables(content, command, guard, later)
        pattern = CREDENTIAL_COMMANDS.get(command.program)
        if pattern and has_words(pattern, command.args) and "--help" not in command.args:
            yield CREDENTIAL.risk()


def _in_content(
    content: Content, command: ShellCommand, guard: GuardContext, pipeline: Pipeline = _WHOLE
) -> Iterator[Risk]:
    yield from check_files(content, guard, pipeline)
    if content.input:
        yield from _in_input(command, guard, pipeline)
    yield from _substituted(content.words, guard)


def _in_input(command: ShellCommand, guard: GuardContext, pipeline: Pipeline = _WHOLE) -> Iterator[Risk]:
    targets = [each.target for each in command.redirections if each.operator == "<"]
    yield from _in_words(targets, command, guard, pipeline)
    yield from _substituted([command.stdin or ""], guard)
    for feeder in command.fed_by:
        yield from _printed(feeder, guard, pipeline)


def _substituted(words: Iterable[str], guard: GuardContext) -> Iterator[Risk]:
    """The secrets that `$(...)`, `<(...)` or `xargs` put into these words."""
    for word in words:
        for feeder in guard.feeders(word):
            yield from _printed(feeder, guard)


def _in_variables(content: Content, command: ShellCommand, guard: GuardContext, later: Pipeline) -> Iterator[Risk]:
    if content.all_variables or _reads_process_environment(content, command):
        # Only these print one variable on each line. A search of any other dump finds all of it.
        pipeline = later if command.program in ("env", "printenv", "set", "export", "declare", "typeset") else _WHOLE
        yield from _loaded(command, guard, pipeline)
        if shown := environments.dumped(command, pipeline, guard):
            yield DUMP.risk(name=shown[0])
    if names := list(filter(secret_lines.may_name_secret, content.variables)):
        yield from _loaded(
            command, guard, Pipeline((lambda line: line.text if line.name in names else None,), (*names,))
        )
        yield from (VARIABLE.risk(name=name) for name in names if re.search(_CREDENTIAL_NAME, name))
        lines = environments.guessed(guard, _WHOLE) if command.remote else environments.own_secrets(guard)
        yield from (VARIABLE.risk(name=line.name) for line in lines if line.name in names)


def _reads_process_environment(content: Content, command: ShellCommand) -> bool:
    words = [read.word for read in content.reads] + [each.target for each in command.redirections if content.input]
    return any(word.startswith("/proc/") and word.endswith("/environ") for word in words)


def _loaded(command: ShellCommand, guard: GuardContext, pipeline: Pipeline) -> Iterator[Risk]:
    """The secrets that the line has put into this command's variables."""
    pipeline = pipeline.first(lambda line: f"{line.name}={line.secret}")
    if command.is_under("dotenv", "dotenvx"):
        yield from _in_words([".env"], command, guard, pipeline)
    yield from _substituted((word for argv in command.wrappers if argv[0] == "env" for word in argv), guard)
    for earlier in guard.earlier:
        if earlier.program in ("source", "."):
            yield from _in_words(earlier.args[:1], earlier, guard, pipeline)
        elif earlier.program == "export":
            yield from _substituted((arg for arg in earlier.args if arg.startswith("⟦")), guard)


def _in_words(words: Iterable[str], command: ShellCommand, guard: GuardContext, pipeline: Pipeline) -> Iterator[Risk]:
    return check_files(Content([Read(word, command.directory) for word in words]), guard, pipeline)


def _in_file(path: str, guard: GuardContext, pipeline: Pipeline) -> list[Risk]:
    path = path.rstrip("*") if isinstance(path, Glob) else path
    paths = [guard.origin(path, "copy", "move", "link")]
    # An earlier copy may not happen, as in `[ -f .env ] || cp .env.example .env`, so what is there now counts too.
    if paths[0] != path and os.path.lexists(path):
        paths.append(path)
    for each in dict.fromkeys([*paths, *map(os.path.realpath, filter(is_known, paths))]):
        if listed_in := policy.secret(each, guard):
            return [LISTED.risk([each], policy=listed_in)]
        if "secrets" not in guard.families:
            continue
        if own_copies.holds_secrets(each, guard):
            return [OWN_COPY.risk([each])]
        if (kind := _kind(each, guard)) and _shows_secret(each, kind, guard, pipeline):
            return [SECRET_FILE.risk([each], kind=kind)]
    return []


def _kind(path: str, guard: GuardContext) -> str:
    # A variable may have moved an agent's folder to a place that `kind_of` does not know.
    return "credentials" if any(path in files.credentials for files in guard.agent_files) else kind_of(path)


def _shows_secret(path: str, kind: str, guard: GuardContext, pipeline: Pipeline) -> bool:
    """Whether a line with a secret would come through the pipeline."""
    if kind == PRIVATE_KEY or (kind != ENVIRONMENT and not pipeline.filters):
        return True
    is_changed = any(write.path == path for command in guard.earlier for write in effects_of(command).writes)
    text = disk.head(path, _LONGEST_READ) if pipeline.reads_disk else None
    lines = list(secret_lines.of_file(text or ""))
    if text is None or len(text) == _LONGEST_READ or is_changed:
        if kind != ENVIRONMENT:
            return True
        lines += environments.guessed(guard, pipeline)
    return bool(pipeline.shown(lines))


def _git_can_show(show: GitShow, paths: Sequence[str], guard: GuardContext) -> bool:
    """Git prints nothing of a file that is neither staged nor in any commit."""
    repo = git.find_repo(show.call.directory) if is_literal(show.call.directory) else None
    is_added = any(isinstance(effects_of(command).git, GitAdd) for command in guard.earlier)
    if not repo or is_added or show.stored_paths or show.options.has("no-index"):
        return True
    # With a path outside the repository, `git diff` compares two files on disk.
    if not paths or not all(is_known(path) and path.startswith(f"{repo.root}/") for path in show.shown_paths):
        return True
    with suppress(git.GitError):
        questions = (("ls-files",), ("rev-list", "--all", "-1"))
        return any(git.run(repo.root, *question, "--", *paths, timeout=3) for question in questions)
    return True


def _copied_out(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    """Outside the state folder, nothing would show what a copy holds. So these may not be read, even in silence."""
    effects = effects_of(command)
    paths = [path for write in effects.writes for path in write.source_paths]
    paths += (read.path for read in effects.prints.reads)
    return (OWN_COPY.risk([path]) for path in own_copies.among(paths, guard))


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
        yield from own_copies.files_under(folder, guard)
        yield from disk.files_named(folder, may_be_secret, enter)


def _sought(word: str, guard: GuardContext) -> Iterator[str]:
    """The names that a `find` behind this word looks for. They tell even if the line has yet to make the files."""
    for feeder in guard.feeders(word):
        terms = search_of(feeder).terms if feeder.program == "find" else []
        if not any(term in ("!", "-not", "-prune") for term, _ in terms):
            yield from (feeder.path(value.rstrip("*")) for term, value in terms if term in ("-name", "-iname"))


def _searched(search: TextSearch, guard: GuardContext, pipeline: Pipeline) -> Iterator[Risk]:
    """Searching many files is everyday work, so it is stopped only if it would really print a line of a secret."""
    for word in search.words:
        paths = _paths(word, search.directory, guard)
        is_aimed = (len(paths) == 1 and is_known(word)) or bool(kind_of(resolve(search.directory, word).rstrip("*")))
        for path in paths:
            if search.recursive and os.path.isdir(path):
                yield from _searched_folder(search, path, guard, pipeline)
            elif (risks := _in_file(path, guard, pipeline)) and (
                is_aimed or not is_known(path) or searching.finds_in(search, path)
            ):
                yield from risks


def _searched_folder(search: TextSearch, top: str, guard: GuardContext, pipeline: Pipeline) -> Iterator[Risk]:
    is_aimed = own_copies.is_in_state(top, guard)
    for path in _suspects(top, guard, lambda folder: searching.enters(search, folder)):
        risks = _in_file(path, guard, pipeline)
        if risks and (is_aimed or searching.finds_in(search, path)) and searching.opens(search, path, top):
            yield from risks
