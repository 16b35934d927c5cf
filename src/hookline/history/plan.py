"""What a call may write, as far as that can be told before it runs."""

import os
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from hookline import shell
from hookline.context import HookContext
from hookline.effects.calls import effects_of_call
from hookline.effects.commands import effects_of
from hookline.effects.expand import TooManyFiles, matches
from hookline.effects.model import Effects, landings
from hookline.model.change import Evidence
from hookline.model.tools import EditCall, OtherCall, ShellCall
from hookline.shell import Analysis, ShellCommand

_MOST_NAMED = 500
_FORGE_CHECKOUTS = shell.names("checkout clone sync merge")
_TESTERS = shell.names(
    "pytest py.test unittest tox nox jest vitest mocha rspec phpunit ctest mypy pyright flake8 pylint shellcheck"
)
_TASK_RUNNERS = shell.names(
    "npm pnpm yarn bun deno go cargo make just mvn gradle gradlew dotnet rake mix swift playwright"
)


class CallKind(IntEnum):
    """A line that does several things has the highest kind among them. The values are stored."""

    READS = 0
    EDIT = 1
    """An edit tool, which writes only the files that it names."""
    PLAIN = 2
    """Commands that are expected to write only what they name."""
    GIT = 3
    """Git brings files into the worktree, as a checkout does."""
    SCRIPT = 4
    """A program that chooses its own files."""
    UNDO = 5


class Plan(NamedTuple):
    kind: CallKind = CallKind.READS
    directories: tuple[str, ...] = ()
    """Where it runs something that may write."""
    named: tuple[str, ...] = ()
    """The real paths that it plainly writes or deletes."""
    destroyed: tuple[str, ...] = ()
    """The real paths whose content it is known to delete or replace."""
    brings: bool = False
    moves: bool = False
    doubt: Evidence | None = None
    """Why a change that it does not name may be the user's own."""


def of_event(context: HookContext) -> Plan:
    call, cwd = context.event.call, context.event.cwd
    if isinstance(call, ShellCall):
        return of_line(context.analysis, cwd, call.background)
    if isinstance(call, EditCall):
        effects = effects_of_call(call, cwd, context.places.home)
        deleted = [each.path for each in effects.deletions if each.kind == "remove"]
        deleted += (each.path for each in effects.writes if each.replaces)
        moves = any(edit.moved_from for edit in call.edits)
        return Plan(CallKind.EDIT, (), _real(each.path for each in effects.changes), _real(deleted), moves=moves)
    if isinstance(call, OtherCall) and call.mcp_tool:
        effects = effects_of_call(call, cwd, context.places.home)
        return Plan(CallKind.SCRIPT, (cwd,), _real(each.path for each in effects.changes))
    return Plan()


def of_line(analysis: Analysis, cwd: str, background: bool = False) -> Plan:
    kinds = [CallKind.SCRIPT if analysis.problem else CallKind.READS]
    directories = [cwd] if analysis.problem else []
    named: list[str] = []
    destroyed: list[str] = []
    scripts: list[ShellCommand] = []
    moves = False
    for command in analysis.commands:
        if (kind := kind_of(command)) is CallKind.READS:
            continue
        effects = effects_of(command)
        kinds.append(kind)
        directories.append((effects.git.call if effects.git else command).cwd or cwd)
        destroyed += islice(_destroyed_paths(effects), _MOST_NAMED)
        if kind is not CallKind.GIT or (effects.git and effects.git.call.subcommand == "clone"):
            named += islice(_named_paths(effects), _MOST_NAMED)
        moves = moves or any(write.kind in ("move", "link") for write in effects.writes)
        background = background or command.background
        if kind is CallKind.SCRIPT:
            scripts.append(command)
    # Tests are not expected to write, so a change during them is more likely the user's. Other programs are.
    only_tests = bool(scripts) and all(map(is_test_run, scripts))
    doubt = Evidence.BACKGROUND if background else Evidence.TEST_RUN if only_tests else None
    places = tuple(dict.fromkeys(directories))
    return Plan(max(kinds), places, _real(named), _real(destroyed), CallKind.GIT in kinds, moves, doubt)


def kind_of(command: ShellCommand) -> CallKind:
    effects = effects_of(command)
    if effects.reads_only or _activates_environment(command):
        return CallKind.READS
    is_forge = command.program in ("gh", "glab")
    if effects.git.brings_files if effects.git else is_forge and _FORGE_CHECKOUTS.intersection(command.args[:2]):
        return CallKind.GIT
    # A forge's other commands change things only on its server.
    chooses_files = effects.writes_unknown and not is_forge
    if chooses_files or not all(shell.is_known(change.path) for change in effects.changes):
        return CallKind.SCRIPT
    return CallKind.PLAIN


def _activates_environment(command: ShellCommand) -> bool:
    return command.program in ("source", ".") and "".join(command.args[:1]).endswith("/bin/activate")


def is_test_run(command: ShellCommand) -> bool:
    return tool_of(command) in _TESTERS or bool(tasks_of(command) & {"test", "check"})


def tool_of(command: ShellCommand) -> str:
    """The name of an installed tool or a `python -m` module. A script of the project's own has none."""
    if command.program.startswith("python") and command.args[:1] == ("-m",):
        return "".join(command.args[1:2])
    word = "".join(command.argv[:1])
    return "" if word.startswith("./") and "/bin/" not in word else command.program


def tasks_of(command: ShellCommand) -> set[str]:
    """The words that may name what a task runner is asked to do: `test` for `npm run test:unit`."""
    words = command.args if command.program in _TASK_RUNNERS else ()
    return {word.partition(":")[0] for word in words if not word.startswith("-")}


def _named_paths(effects: Effects) -> Iterator[str]:
    for deletion in effects.deletions:
        if not (deletion.selection or deletion.mirror_of):
            yield from _known_matches(deletion.path)
    for write in effects.writes:
        yield from _landings(write.path, write.source_paths)


def _destroyed_paths(effects: Effects) -> Iterator[str]:
    for deletion in effects.deletions:
        if deletion.kind == "remove" and not (deletion.selection or deletion.mirror_of or deletion.on_host):
            yield from _known_matches(deletion.path)
    for write in effects.writes:
        if write.kind != "mode" and not (write.keeps_existing or write.appends):
            yield from (path for path in _landings(write.path, write.source_paths) if not os.path.isdir(path))


def _landings(target: str, sources: Iterable[str]) -> Iterator[str]:
    found = [path for source in sources for path in _known_matches(source)]
    for place in _known_matches(target):
        yield from (path for path, _ in landings(place, found))


def _known_matches(path: str) -> list[str]:
    try:
        return matches(path) if shell.is_known(path) else []
    except TooManyFiles:
        return []


def _real(paths: Iterable[str]) -> tuple[str, ...]:
    """A write through a link changes the file that it points to, and a deletion removes the link. So both count."""
    found: dict[str, None] = {}
    for path in paths:
        if "\0" not in path:
            folder, name = os.path.split(os.path.normpath(path))
            found[os.path.join(os.path.realpath(folder), name)] = None
            if os.path.islink(path):
                found[os.path.realpath(path)] = None
    return tuple(found)
