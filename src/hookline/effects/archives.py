"""What `tar` and `unzip` write. An archive is not opened, so only the members that the line names are known."""

import os.path
from collections.abc import Sequence

from hookline.effects.model import Changes, Deletion, Write, inside
from hookline.shell import Glob, Options, ShellCommand, is_known, parse_options
from hookline.shell.model import unknown

_TAR = (
    "x|get|extract c|create r|append|u|update|A|catenate|concatenate|delete|alter f|file= C|directory= O|to-stdout "
    "exclude= X|exclude-from= T|files-from= I|use-compress-program= b|blocking-factor= strip-components= remove-files"
)
_TAR_LETTERS_WITH_VALUE = "fCXTIb"


def _unpacked(folders: Sequence[str], members: Sequence[str]) -> Changes:
    # Both programs can match a member against a pattern themselves.
    words = [Glob(name) if "*" in name and is_known(name) else name for name in members if name]
    writes = []
    for folder in folders or [""]:
        writes.append(Write(f"{folder or '.'}/{unknown('member')}"))
        writes += (Write(inside(folder, word), recursive=True) for word in words)
    return writes


def tar_options(command: ShellCommand) -> Options:
    args = list(command.args)
    if args and args[0].isalpha():  # `tar cfz a.tgz` is the old way to write `tar -c -f a.tgz -z`.
        letters, rest, args = args[0], iter(args[1:]), []
        for letter in letters:
            args += [f"-{letter}", next(rest, "")] if letter in _TAR_LETTERS_WITH_VALUE else [f"-{letter}"]
        args += rest
    return parse_options(args, _TAR)


def tar(command: ShellCommand) -> Changes:
    options = tar_options(command)
    if options.has("extract") and not options.has("to-stdout"):
        count = options.value("strip-components") or ""
        stripped = int(count) if count.isdecimal() and len(count) < 4 else 0
        members = ["/".join(word.split("/")[stripped:]) for word in options.operands]
        return _unpacked(options.values("directory"), members)
    if not options.has("create", "alter"):
        return []
    folder = options.value("directory") or ""
    removed = options.operands if options.has("remove-files") else []
    deletions = [Deletion(inside(folder, word), recursive=True, kind="undoable") for word in removed]
    return [*deletions, *(Write(file) for file in options.values("file") if file != "-")]


def unzip(command: ShellCommand) -> Changes:
    options = parse_options(command.args, "d= P=")
    if options.has("l", "p", "t", "v", "c", "Z"):
        return []
    before_exclusions = command.args[: command.args.index("-x")] if "-x" in command.args else command.args
    members = parse_options(before_exclusions, "d= P=").operands[1:]
    return _unpacked(options.values("d"), [os.path.basename(word) for word in members] if options.has("j") else members)
