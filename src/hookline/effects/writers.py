"""The programs that write or delete the files that their arguments name."""

import os.path
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from hookline.effects.model import Deletion, DeletionKind, Write, WriteKind
from hookline.model.patch import PATCH_PROGRAMS, read_diff, read_patch
from hookline.model.tools import FileEdit
from hookline.shell import UNKNOWN_PATTERN, Options, ShellCommand, parse_options, search_of
from hookline.shell.model import unknown

Changes = Sequence[Write | Deletion]
Writer = Callable[[ShellCommand], Changes]
"""It gives the words as they are written. The caller adds the directory."""

_NO_RUN = ("help", "version", "dry-run")
# The stand-in for `$(...)` has a colon of its own, which does not count.
_ON_HOST = rf"(?s)(?:{UNKNOWN_PATTERN}|[^:/⟦])+:(.*)"


def _with_args(command: ShellCommand, args: Sequence[str]) -> ShellCommand:
    return replace(command, argv=(command.argv[0], *args))


def _operands(options: Options, skip: int = 0, only_with: str = "", unless: str = "") -> list[str]:
    """`skip` counts the operands that are not files, such as sed's script. An option may give that instead."""
    if options.has(*_NO_RUN, *unless.split()) or (only_with and not options.has(*only_with.split())):
        return []
    first = 0 if options.has("script", "reference") else skip
    return [word for word in options.operands[first:] if word]


def _writes(spec: str = "", kind: WriteKind = "change", skip: int = 0, only_with: str = "", unless: str = "") -> Writer:
    """For a program that writes each of its operands."""

    def read(command: ShellCommand) -> Changes:
        options = parse_options(command.args, spec, exact=True)
        words = _operands(options, skip, only_with, unless)
        return [Write(word, recursive=options.has("recursive"), kind=kind) for word in words]

    return read


def _creates(spec: str) -> Writer:
    def read(command: ShellCommand) -> Changes:
        return [Write(word, keeps_existing=True) for word in _operands(parse_options(command.args, spec))]

    return read


def _deletes(kind: DeletionKind, spec: str = "", recursive: bool = False) -> Writer:
    def read(command: ShellCommand) -> Changes:
        options = parse_options(command.args, spec)
        reaches_down = recursive or options.has("recursive")
        return [Deletion(word, recursive=reaches_down, kind=kind) for word in _operands(options)]

    return read


def _output_option(spec: str) -> Writer:
    """For a program that writes the file that its `output` option names."""

    def read(command: ShellCommand) -> Changes:
        return [Write(word) for word in parse_options(command.args, spec, exact=True).values("output") if word != "-"]

    return read


def _sources_and_target(options: Options) -> tuple[list[str], str]:
    """The sources are empty if the command would copy nothing."""
    if options.has(*_NO_RUN) or not options.operands:
        return [], ""
    if (folder := options.value("target-directory")) is not None:
        return options.operands, folder
    return options.operands[:-1], options.operands[-1]


def _moved_away(sources: Sequence[str], target: str) -> list[Deletion]:
    return [Deletion(source, recursive=True, kind="move", moved_to=target) for source in sources]


def _places(kind: WriteKind, spec: str) -> Writer:
    """For a program that copies, moves or links on this machine, where a colon is a part of a name."""

    def read(command: ShellCommand) -> Changes:
        options = parse_options(command.args, f"t|target-directory= S|suffix= {spec}")
        sources, target = _sources_and_target(options)
        if not sources:
            return []
        recursive = kind == "move" or options.has("recursive")
        keeps = options.has("no-clobber")
        write = Write(target, recursive=recursive, kind=kind, sources=tuple(sources), keeps_existing=keeps)
        return [*_moved_away(sources, target), write] if kind == "move" else [write]

    return read


def _is_on_host(word: str) -> bool:
    return bool(re.fullmatch(_ON_HOST, word))


def _transfer(options: Options, sources: Sequence[str], target: str) -> list[Write | Deletion]:
    """For a program that reads `host:path` as a path on another machine."""
    moves = options.has("remove-source-files")
    local = [source for source in sources if not _is_on_host(source)]
    changes: list[Write | Deletion] = [*_moved_away(local, target)] if moves else []
    if sources and not _is_on_host(target):
        words = tuple(map(_source_word, sources))
        kind: WriteKind = "move" if moves else "copy"
        changes.append(Write(target, recursive=options.has("recursive"), kind=kind, sources=words))
    return changes


def _source_word(word: str) -> str:
    """Of a path on another machine, only the end says anything about the files here."""
    on_host = re.fullmatch(_ON_HOST, word)
    return type(word)(f"{unknown('host')}/{on_host[1].lstrip('/')}") if on_host else word


def _scp(command: ShellCommand) -> Changes:
    options = parse_options(command.args, "i= P= o= F= J= r|recursive", exact=True)
    return _transfer(options, *_sources_and_target(options))


def _rsync(command: ShellCommand) -> Changes:
    spec = "e|rsh= exclude= include= f|filter= exclude-from= include-from= files-from= n|dry-run r|a|archive|recursive"
    options = parse_options(command.args, spec, exact=True)
    sources, target = _sources_and_target(options)
    sources = [type(word)(f"{word}.") if word.endswith("/") else word for word in sources]
    changes = _transfer(options, sources, target)
    if any(name == "del" or name.startswith("delete") for name in options.given):
        on_host = _is_on_host(target)
        for source in map(_source_word, sources):
            name = os.path.basename(source)
            folder = target if on_host or name == "." else type(target)(os.path.join(target, name))
            changes.append(Deletion(folder, recursive=True, mirror_of=source, on_host=on_host))
    return changes


def _find(command: ShellCommand) -> Changes:
    search = search_of(command)
    return [Deletion(root, selection=search) for root in search.roots] if search.deletes else []


def _compresses(suffix: str, unpacks: bool = False) -> Writer:
    """For a program that replaces a file by a packed or an unpacked one."""

    def read(command: ShellCommand) -> Changes:
        options = parse_options(command.args, "d|uncompress|decompress c|stdout k|keep l|list t|test", exact=True)
        changes: list[Write | Deletion] = []
        for word in _operands(options, unless="stdout list test"):
            result = word.removesuffix(suffix) if unpacks or options.has("decompress") else word + suffix
            changes.append(Write(type(word)(result)))
            if not options.has("keep"):
                changes.append(Deletion(word, kind="undoable"))
        return changes

    return read


def _sed(command: ShellCommand) -> Changes:
    # BSD's `-i ''` takes its suffix as a word of its own.
    pairs = zip(command.argv, command.args, strict=False)
    args = [arg for before, arg in pairs if not (before == "-i" and arg in ("", ".bak"))]
    options = parse_options(args, "e|expression|f|file|script= i|I|in-place=? l=", exact=True)
    return [Write(word) for word in _operands(options, skip=1, only_with="in-place")]


def _awk(command: ShellCommand) -> Changes:
    return _writes("i|include= v= F= f|script=", skip=1)(command) if "inplace" in command.args else []


def _yq(command: ShellCommand) -> Changes:
    args = command.args[1:] if command.args[:1] in (("e",), ("eval",)) else command.args
    return _writes("i|inplace|in-place", skip=1, only_with="in-place")(_with_args(command, args))


def _chmod(command: ShellCommand) -> Changes:
    # `-w` is a mode, and not an option.
    args = [f"a{arg}" if re.fullmatch("-[rwx]+", arg) else arg for arg in command.args]
    options = parse_options(args, "R|recursive reference=", exact=True)
    adds_x = "".join(options.operands[:1]).endswith("+x")
    recursive = options.has("recursive")
    return [Write(word, recursive=recursive, kind="mode", makes_executable=adds_x) for word in _operands(options, 1)]


def _unpacked(folders: Sequence[str]) -> Changes:
    return [Write(f"{folder}/{unknown('member')}") for folder in folders or ["."]]


def tar_options(command: ShellCommand) -> Options:
    args = list(command.args)
    if args and args[0].isalpha():  # `tar cf` is the old way to write `tar -cf`.
        args[0] = f"-{args[0]}"
    return parse_options(args, "x|extract c|create f|file= C|directory= O|to-stdout exclude=", exact=True)


def _tar(command: ShellCommand) -> Changes:
    options = tar_options(command)
    if options.has("extract") and not options.has("to-stdout"):
        return _unpacked(options.values("directory"))
    return [Write(file) for file in options.values("file") if options.has("create") and file != "-"]


def _unzip(command: ShellCommand) -> Changes:
    options = parse_options(command.args, "d= P=")
    return [] if options.has("l", "p", "t", "v", "c", "Z") else _unpacked(options.values("d"))


def _ruff(command: ShellCommand) -> Changes:
    spec = "config= select= ignore= extend-select= exclude= line-length= target-version= output-format="
    only_with = "" if command.args[:1] == ("format",) else "fix"
    return _writes(spec, skip=1, only_with=only_with, unless="check diff")(command)


def _dd(command: ShellCommand) -> Changes:
    return [Write(arg.removeprefix("of=")) for arg in command.args if arg.startswith("of=")]


def of_edits(edits: Sequence[FileEdit]) -> Changes:
    """What a patch or an edit tool does."""
    changes: list[Write | Deletion] = []
    for edit in edits:
        if edit.action == "delete":
            changes.append(Deletion(edit.path))
        elif edit.moved_from:
            changes.append(Write(edit.path, kind="move", sources=(edit.moved_from,)))
        else:
            changes.append(Write(edit.path))
    return changes


def diff_on_input(command: ShellCommand) -> Changes:
    """The files of a unified diff that the line spells out."""
    return of_edits(read_diff(command.stdin or "", has_prefixes="-p0" not in command.args))


def _patch(command: ShellCommand) -> Changes:
    options = parse_options(command.args, "p= i= d= o= F= check|dry-run", exact=True)
    if options.has(*_NO_RUN):
        return []
    return [*map(Write, options.operands[:1]), *diff_on_input(command)]


def _apply_patch(command: ShellCommand) -> Changes:
    return of_edits(read_patch(command.stdin or "\n".join(command.args)))


# A key names one program, or several that take the same arguments.
_TABLE: dict[str, Writer] = {
    "rm": _deletes("remove", "r|R|recursive"),
    "unlink": _deletes("remove"),
    "rimraf del-cli": _deletes("remove", recursive=True),
    "rmdir": _deletes("undoable"),
    "trash trash-put": _deletes("undoable", recursive=True),
    "find gfind": _find,
    "shred srm": _writes("n|iterations= s|size= r|R|recursive", "shred"),
    "truncate": _writes("s|size= r|reference=", "truncate"),
    "touch": _creates("d|date= r= t="),
    "mkdir": _creates("m|mode="),
    "chmod": _chmod,
    "chown chgrp": _writes("R|recursive reference=", "mode", skip=1),
    "cp": _places("copy", "n|no-clobber r|R|a|archive|recursive"),
    "mv": _places("move", "n|no-clobber"),
    "ln": _places("link", ""),
    "install": _places("copy", "m|mode= o|owner= g|group="),
    "rsync": _rsync,
    "scp": _scp,
    "gzip": _compresses(".gz"),
    "gunzip": _compresses(".gz", unpacks=True),
    "bzip2": _compresses(".bz2"),
    "bunzip2": _compresses(".bz2", unpacks=True),
    "xz": _compresses(".xz"),
    "unxz": _compresses(".xz", unpacks=True),
    "tar": _tar,
    "unzip": _unzip,
    "tee sponge dos2unix unix2dos ed nano": _writes(),
    "vi vim nvim ex": _writes("c= cmd= u= S=", unless="R"),
    "sed gsed": _sed,
    "perl ruby": _writes("e|E|script= i=? I= M= r= F=", skip=1, only_with="i"),
    "awk gawk": _awk,
    "yq": _yq,
    "sd": _writes("f|flags= n=", skip=2, unless="p preview"),
    "patch": _patch,
    " ".join(PATCH_PROGRAMS): _apply_patch,
    "dd": _dd,
    "sort": _output_option("o|output= k= t= S= T="),
    "uniq": _writes("f= s= w=", skip=1),
    "iconv": _output_option("o|output= f= t="),
    "nkf": _writes(only_with="overwrite in-place"),
    "curl": _output_option("o|output= H= d= X= u= A= F= w= e= b= c= m= T="),
    "wget": _output_option("O|output-document|output="),
    "prettier": _writes("w|write config= ignore-path=", only_with="write"),
    "ruff": _ruff,
    "black isort rustfmt": _writes("l|line-length= config= profile= edition= exclude=", unless="check check-only diff"),
    "eslint stylelint": _writes("c|config= ext= ignore-path=", only_with="fix"),
    "clang-format": _writes("style=", only_with="i"),
    "gofmt goimports shfmt": _writes("i= r=", only_with="w"),
}
WRITERS = {program: writer for programs, writer in _TABLE.items() for program in programs.split()}
