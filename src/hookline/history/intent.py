"""What a call may write, as far as that can be told before it runs."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from hookline import shell
from hookline.effects.commands import effects_of
from hookline.effects.expand import TooManyFiles, matches
from hookline.effects.model import Effects, landings
from hookline.history.disk import ABSENT, UNKNOWN, fingerprint
from hookline.shell import ShellCommand

_MOST_NAMED = 500
_FORGE_CHECKOUTS = shell.names("checkout clone sync merge")
_TESTERS = shell.names(
    "pytest py.test unittest tox nox jest vitest mocha rspec phpunit ctest mypy pyright flake8 pylint shellcheck"
)
_TASK_RUNNERS = frozenset(
    {"npm", "pnpm", "yarn", "bun", "deno", "go", "cargo", "make", "just", "mvn", "gradle", "gradlew", "dotnet", "rake"}
    | {"mix", "swift", "playwright"}
)


class Intent(NamedTuple):
    kinds: dict[str, str]
    """For each directory in which it runs something that writes unnamed files: the kind of that."""
    named: dict[str, str]
    """What each path that it plainly writes holds now."""


def of_edit(paths: Iterable[str], moves: bool) -> Intent:
    return Intent({}, _fingerprints(paths, moves))


def of_commands(commands: Iterable[ShellCommand], cwd: str, background: bool = False) -> Intent:
    kinds: dict[str, str] = {}
    named: dict[str, str] = {}
    for command in commands:
        kind = kind_of(command)
        if kind == "reads":
            continue
        effects = effects_of(command)
        if kind != "named":
            directory = (effects.git.call if effects.git else command).cwd or cwd
            kind = "background" if background or command.background else kind
            kinds[directory] = stronger(kinds.get(directory, kind), kind)
        if kind != "git":
            moves = any(write.kind in ("move", "link") for write in effects.writes)
            named = _fingerprints(islice(_named_paths(effects), _MOST_NAMED), moves) | named
    return Intent(kinds, named)


def kind_of(command: ShellCommand) -> str:
    """The kind of `Call` that it makes, or "reads" if it leaves the worktree's files alone."""
    effects = effects_of(command)
    if effects.reads_only or _activates_environment(command):
        return "reads"
    is_forge = command.program in ("gh", "glab")
    if effects.git.brings_files if effects.git else is_forge and _FORGE_CHECKOUTS.intersection(command.args[:2]):
        return "git"
    if is_test_run(command):
        return "thin"
    # A forge's other commands change things only on its server.
    if effects.writes_unknown and not is_forge:
        return "script"
    if not all(shell.is_known(change.path) for change in effects.changes):
        return "script"
    return "named" if effects.changes else "reads"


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


def stronger(one: str, other: str) -> str:
    """The kind of a call that does both. A script beside a test run or a checkout is no longer alone."""
    both = {one, other} - {"named"}
    if "background" in both:
        return "background"
    return "thin" if len(both) > 1 else next(iter(both), "named")


def _named_paths(effects: Effects) -> Iterator[str]:
    for deletion in effects.deletions:
        if not (deletion.selection or deletion.mirror_of):
            yield from _known_matches(deletion.path)
    for write in effects.writes:
        sources = [path for source in write.source_paths for path in _known_matches(source)]
        for target in _known_matches(write.path):
            yield from (path for path, _ in landings(target, sources))


def _known_matches(path: str) -> list[str]:
    try:
        return matches(path) if shell.is_known(path) else []
    except TooManyFiles:
        return []


def _fingerprints(paths: Iterable[str], moves: bool) -> dict[str, str]:
    """A file that is moved into place is not new: deleting it would lose what it was before."""
    real_paths = [os.path.realpath(path) for path in paths if "\0" not in path]
    found = {path: fingerprint(path) for path in real_paths}
    return {path: UNKNOWN if moves and before == ABSENT else before for path, before in found.items()}
