"""The effects of one command of a shell line."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from hookline.effects.git import GitApply, GitOperation, GitShow, git_operation
from hookline.effects.model import Content, Deletion, Effects, Read, Write, WriteKind, inside
from hookline.effects.patches import files_in_diff
from hookline.effects.printers import STREAMS, found_content, printed_content, sent_content
from hookline.effects.search import text_search
from hookline.effects.unknown import writes_unknown
from hookline.effects.writers import WRITERS, written_by_wrappers
from hookline.shell import Redirection, ShellCommand

_NOT_FILES = ("/dev/null", *STREAMS)


@lru_cache(maxsize=64)  # Each part of hookline asks about the same few commands.
def effects_of(command: ShellCommand) -> Effects:
    operation = git_operation(command)
    changes = [_redirected(each, command) for each in command.redirections if each.writes]
    named = list(_git_changes(operation, command)) if operation else _program_changes(command)
    found = (*changes, *named, *written_by_wrappers(command))
    files = [change for change in found if not change.path.startswith(_NOT_FILES)]
    return Effects(
        writes=[change for change in files if isinstance(change, Write)],
        deletions=[change for change in files if isinstance(change, Deletion)],
        writes_unknown=writes_unknown(command, operation, has_changes=bool(named)),
        prints=_prints(command, operation),
        sends=sent_content(command),
        stores_input=command.program in ("read", ""),
        git=operation,
    )


def _redirected(redirection: Redirection, command: ShellCommand) -> Write:
    takes_output = redirection.operator == ">" and not redirection.descriptor
    is_copy = takes_output and command.program == "cat" and len(command.args) == 1
    source = command.path(command.args[0]) if is_copy else ""
    appends = ">>" in redirection.operator
    replaces = not appends and redirection.operator != "<>"
    return Write(redirection.target, command.directory, appends=appends, replaces=replaces, copy_of=source)


def _program_changes(command: ShellCommand) -> list[Write | Deletion]:
    writer = WRITERS.get(command.program)
    return [replace(change, directory=command.directory) for change in writer(command)] if writer else []


def _git_changes(operation: GitOperation, command: ShellCommand) -> Iterator[Write | Deletion]:
    directory = operation.call.directory
    for write in operation.writes:
        if write.kind == "delete":
            yield Deletion(write.path, directory, write.recursive, write.pathspec, kind="undoable")
        elif write.sources:
            yield Write(write.path, directory, write.recursive, kind="move", sources=write.sources)
        else:
            kind: WriteKind = "restore" if operation.brings_files else "change"
            yield Write(write.path, directory, write.recursive, write.pathspec, kind)
    if isinstance(operation, GitApply) and operation.patches_files:
        for word in files_in_diff(command.stdin, operation.strip):
            yield Write(inside(operation.folder, word), directory)


def _prints(command: ShellCommand, operation: GitOperation | None) -> Content:
    if search := text_search(command):
        return found_content(search, command)
    if isinstance(operation, GitShow):
        return Content([Read(path, operation.call.directory) for path in operation.shown_paths])
    return printed_content(command)


def is_output_shown(command: ShellCommand) -> bool:
    """Whether what the command prints reaches the one who ran the line."""
    for each in reversed(command.redirections):
        if each.descriptor in ("", "1"):
            if each.writes:
                return each.target.startswith(STREAMS)
            if each.operator == ">&" and each.target == "2":
                return True
    return command.output == "shown"
