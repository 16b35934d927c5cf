"""What a call may write, as far as that can be told before it runs."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from hookline import shell
from hookline.effects.writes import reads_only, writes
from hookline.history.disk import ABSENT, UNKNOWN, fingerprint
from hookline.shell import ShellCommand

_MOST_NAMED = 500
_BRINGING = frozenset(
    {"checkout", "switch", "restore", "reset", "stash", "pull", "merge", "rebase", "cherry-pick", "revert", "am"}
    | {"clone", "worktree", "submodule", "bisect", "sparse-checkout", "clean", "lfs"}
)
_LEAVING_FILES = frozenset({"add", "stage", "commit", "push", "fetch", "tag", "branch", "remote", "config", "notes"})
_TESTERS = shell.names(
    "pytest py.test unittest tox nox jest vitest mocha rspec phpunit ctest mypy pyright flake8 pylint shellcheck"
)
_TASK_RUNNERS = frozenset(
    {"npm", "pnpm", "yarn", "bun", "deno", "go", "cargo", "make", "just", "mvn", "gradle", "gradlew", "dotnet", "rake"}
    | {"mix", "swift", "playwright"}
)
# What these write is all in their arguments, unlike a formatter that is handed a folder, or `curl -O`.
_PLAIN = frozenset(
    {"", "rm", "rmdir", "unlink", "touch", "mkdir", "cp", "mv", "ln", "chmod", "truncate", "apply_patch"}
)


class Intent(NamedTuple):
    kinds: dict[str, str]
    """For each directory in which it runs something that writes unnamed files: the kind of that."""
    named: dict[str, str]
    """What each path that it plainly writes holds now."""


def of_edit(paths: Iterable[str], moves: bool) -> Intent:
    return Intent({}, _held(paths, moves))


def of_commands(commands: Iterable[ShellCommand], cwd: str, background: bool = False) -> Intent:
    kinds: dict[str, str] = {}
    named: dict[str, str] = {}
    for command in commands:
        kind = kind_of(command)
        if kind == "reads":
            continue
        call = shell.git_call(command)
        if kind != "named":
            directory = (call or command).cwd or cwd
            kind = "background" if background or command.background else kind
            kinds[directory] = stronger(kinds.get(directory, kind), kind)
        if kind != "git":
            moves = (call.subcommand if call else command.program) in ("mv", "ln", "rsync")
            named = _held(islice(_paths(command), _MOST_NAMED), moves) | named
    return Intent(kinds, named)


def kind_of(command: ShellCommand) -> str:
    """ "reads" if it leaves the worktree's files alone, or else the kind of `Call` that it makes."""
    activates = command.program in ("source", ".") and "".join(command.args[:1]).endswith("/bin/activate")
    if activates or reads_only(command):
        return "reads"
    written = writes(command)
    bare = "named" if any(written) else "reads"
    if call := shell.git_call(command):
        only_branches = (
            call.subcommand in ("checkout", "switch") and len(call.args) == 2 and call.args[0] in ("-b", "-c")
        )
        if call.subcommand in _LEAVING_FILES or only_branches:
            return bare
        if call.subcommand in _BRINGING:
            return "git"
    if command.program in ("gh", "glab"):
        return "git" if {"checkout", "clone", "sync", "merge"} & set(command.args[:2]) else bare
    if is_test_run(command):
        return "thin"
    plain = command.program in _PLAIN or (call and call.subcommand in ("rm", "mv")) or _reads_but_for_writes(command)
    return "named" if plain and not written.unknown else "script"


def is_test_run(command: ShellCommand) -> bool:
    return tool_of(command) in _TESTERS or bool(tasks_of(command) & {"test", "check"})


def tool_of(command: ShellCommand) -> str:
    """The name of an installed tool or a `python -m` module. A script of the project's own has none."""
    if command.program.startswith("python") and command.args[:1] == ("-m",):
        return "".join(command.args[1:2])
    return (
        "" if command.argv and command.argv[0].startswith("./") and "/bin/" not in command.argv[0] else command.program
    )


def tasks_of(command: ShellCommand) -> set[str]:
    """The words that may name what `npm`, `make` and their kin are asked to do: `test` for `npm run test:unit`."""
    words = command.args if command.program in _TASK_RUNNERS else ()
    return {word.partition(":")[0] for word in words if not word.startswith("-")}


def stronger(one: str, other: str) -> str:
    """The kind of a call that does both. A script beside a test run or a checkout is no longer alone."""
    both = {one, other} - {"named"}
    return "background" if "background" in both else "thin" if len(both) > 1 else next(iter(both), "named")


def _reads_but_for_writes(command: ShellCommand) -> bool:
    return command.program in ("sed", "gsed", "tee") or reads_only(replace(command, redirections=()))


def _paths(command: ShellCommand) -> Iterator[str]:
    def expanded(path: str) -> list[str]:
        if not isinstance(path, shell.Glob):
            return [path]
        import glob

        return list(islice(glob.iglob(path), _MOST_NAMED))

    for write in writes(command).known:
        sources = tuple(path for source in write.sources for path in expanded(source))
        for path in expanded(write.path):
            yield from write._replace(path=path, sources=sources).landings(os.path.isdir(path))


def _held(paths: Iterable[str], moves: bool) -> dict[str, str]:
    """A file that is moved into place is not new: deleting it would lose what it was before."""
    held = {path: fingerprint(path) for path in map(os.path.realpath, filter(lambda path: "\0" not in path, paths))}
    return {path: UNKNOWN if moves and before == ABSENT else before for path, before in held.items()}
