"""The effects of one command of a shell line."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from hookline.effects.git import GitApply, GitOperation, GitShow, Reach, git_operation
from hookline.effects.model import Content, Deletion, Effects, Read, Write
from hookline.effects.printers import STREAMS, found_content, printed_content, sent_content
from hookline.effects.search import text_search
from hookline.effects.writers import WRITERS, diff_on_input
from hookline.model.patch import PATCH_PROGRAMS
from hookline.shell import Redirection, ShellCommand, names, search_of

_NOT_FILES = ("/dev/null", *STREAMS)
# These write no files but those that `WRITERS` finds in their arguments. A formatter that is given a folder, or
# `curl -O`, writes others too.
_FULLY_KNOWN = names(
    ": [ [[ (( test true false echo printf pwd cd pushd popd export local declare typeset readonly set unset shift "
    "read exit return break continue wait sleep alias type which command whereis ls tree stat file du df wc cat tac "
    "nl head tail less more bat grep egrep fgrep rg ag cut tr column comm diff cmp paste join fold rev seq jq od "
    "hexdump strings basename dirname realpath readlink date cal whoami id groups hostname uname uptime nproc free "
    "ps pgrep lsof env printenv expr bc md5sum sha1sum sha256sum shasum cksum base64 yes clear man sort uniq sed "
    "gsed yq tee rm rmdir unlink touch mkdir cp mv ln chmod truncate"
).union(PATCH_PROGRAMS)
_FORGE_READS = names("view list status diff checks watch")


@lru_cache(maxsize=64)  # Each part of hookline asks about the same few commands.
def effects_of(command: ShellCommand) -> Effects:
    operation = git_operation(command)
    changes = [_redirected(each, command) for each in command.redirections if each.writes]
    named = _git_changes(operation, command) if operation else _program_changes(command)
    files = [change for change in (*changes, *named) if not change.path.startswith(_NOT_FILES)]
    return Effects(
        writes=[change for change in files if isinstance(change, Write)],
        deletions=[change for change in files if isinstance(change, Deletion)],
        writes_unknown=_writes_unknown(command, operation),
        prints=_prints(command, operation),
        sends=sent_content(command),
        stores_input=command.program in ("read", ""),
        git=operation,
    )


def _redirected(redirection: Redirection, command: ShellCommand) -> Write:
    takes_output = redirection.operator == ">" and not redirection.descriptor
    is_copy = takes_output and command.program == "cat" and len(command.args) == 1
    return Write(redirection.target, command.directory, copy_of=command.path(command.args[0]) if is_copy else "")


def _program_changes(command: ShellCommand) -> list[Write | Deletion]:
    writer = WRITERS.get(command.program)
    return [replace(change, directory=command.directory) for change in writer(command)] if writer else []


def _git_changes(operation: GitOperation, command: ShellCommand) -> Iterator[Write | Deletion]:
    directory = operation.call.directory
    for write in operation.writes:
        if write.kind == "delete":
            yield Deletion(write.path, directory, write.recursive, kind="undoable")
        elif write.sources:
            yield Write(write.path, directory, write.recursive, kind="move", sources=write.sources)
        else:
            yield Write(write.path, directory, write.recursive, kind="restore" if operation.brings_files else "change")
    if isinstance(operation, GitApply) and operation.patches_files:
        yield from (replace(change, directory=directory) for change in diff_on_input(command))


def _writes_unknown(command: ShellCommand, operation: GitOperation | None) -> bool:
    program, args = command.program, command.args
    if operation:
        return operation.reach in (Reach.BRINGS_FILES, Reach.UNKNOWN)
    if program in ("find", "fd"):  # What they run is a command of its own.
        return any(term.startswith(("-delete", "-fp", "-fls")) for term, _ in search_of(command).terms)
    if program in ("awk", "gawk"):
        return any(">" in arg or "system" in arg or "|" in arg for arg in args)
    if program in ("gh", "glab"):
        return len(args) < 2 or args[1] not in _FORGE_READS
    return bool(program) and program not in _FULLY_KNOWN and args != ("--version",)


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
