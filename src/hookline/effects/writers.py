"""The programs that write or delete the files that their arguments name."""

import os.path
import re
from collections.abc import Callable, Sequence

from hookline.effects import archives, downloads, patches, rename, sed
from hookline.effects.model import Changes, Deletion, DeletionKind, Write, WriteKind
from hookline.model.patch import PATCH_PROGRAMS
from hookline.shell import UNKNOWN_PATTERN, Glob, Options, ShellCommand, parse_options, search_of
from hookline.shell.model import program_name, unknown

Writer = Callable[[ShellCommand], Changes]
"""It gives the words as they are written. The caller adds the directory."""

_NO_RUN = ("help", "version", "dry-run")
# The stand-in for `$(...)` has a colon of its own, which does not count.
_ON_HOST = rf"(?s)(?:{UNKNOWN_PATTERN}|[^:/⟦])+:(.*)"


def _operands(options: Options, skip: int = 0, only_with: str = "", unless: str = "") -> list[str]:
    """`skip` counts the operands that are not files, such as sed's script. An option may give that instead."""
    if options.has(*_NO_RUN, *unless.split()) or (only_with and not options.has(*only_with.split())):
        return []
    first = 0 if options.has("script", "reference") else skip
    return [word for word in options.operands[first:] if word]


def _writes(spec: str = "", kind: WriteKind = "change", skip: int = 0, only_with: str = "", unless: str = "") -> Writer:
    """For a program that writes each of its operands, and the file that its `report` option names."""

    def read(command: ShellCommand) -> Changes:
        options = parse_options(command.args, spec, exact=True)
        words = _operands(options, skip, only_with, unless)
        reports = [Write(word) for word in options.values("report")]
        return [*(Write(word, recursive=options.has("recursive"), kind=kind) for word in words), *reports]

    return read


def _tee(command: ShellCommand) -> Changes:
    options = parse_options(command.args, "a|append")
    appends = options.has("append")
    return [Write(word, appends=appends, replaces=not appends) for word in _operands(options)]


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
        return [Write(word) for word in parse_options(command.args, spec).values("output") if word != "-"]

    return read


def _sources_and_target(options: Options) -> tuple[list[str], str]:
    """The sources are empty if the command would copy nothing."""
    if options.has(*_NO_RUN) or not options.operands:
        return [], ""
    if (folder := options.value("target-directory")) is not None:
        return options.operands, folder
    if len(options.operands) == 1 and isinstance(options.operands[0], Glob):  # Its last match is the target.
        return options.operands, options.operands[0]
    return options.operands[:-1], options.operands[-1]


def _moved_away(sources: Sequence[str], target: str) -> list[Deletion]:
    return [Deletion(source, recursive=True, kind="move", moved_to=target) for source in sources]


def _places(kind: WriteKind, spec: str) -> Writer:
    """For a program that copies, moves or links on this machine, where a colon is a part of a name."""

    def read(command: ShellCommand) -> Changes:
        options = parse_options(command.args, f"t|target-directory= S|suffix= {spec}")
        if options.has("makes-folders"):
            return [Write(word, keeps_existing=True) for word in _operands(options)]
        if kind == "link" and len(options.operands) == 1 and not options.has("target-directory"):
            options.operands.append(os.curdir)
        sources, target = _sources_and_target(options)
        if not sources:
            return []
        recursive = kind == "move" or options.has("recursive")
        keeps = options.has("no-clobber")
        replaces = not keeps and not options.has("b", "backup") and (kind != "link" or options.has("f", "force"))
        write = Write(
            target, recursive=recursive, kind=kind, sources=tuple(sources), keeps_existing=keeps, replaces=replaces
        )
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
        changes.append(Write(target, recursive=options.has("recursive"), kind=kind, sources=words, replaces=True))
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
    deletions = [Deletion(root, selection=search) for root in search.roots if search.deletes]
    return [*deletions, *(Write(value) for term, value in search.terms if term.startswith(("-fprint", "-fls")))]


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


def _awk(command: ShellCommand) -> Changes:
    options = parse_options(command.args, "i|include= v= F= f|script=", exact=True)
    edits = any(name.startswith("inplace") for name in options.values("include"))
    script = "".join(options.operands[:1])
    redirected = re.findall(r'\bprintf?\b[^;}>\n]{0,200}>>?\s*"([^"]+)"', script)
    return [Write(word) for word in (*(_operands(options, skip=1) if edits else []), *redirected)]


def _yq(command: ShellCommand) -> Changes:
    args = command.args[1:] if command.args[:1] in (("e",), ("eval",), ("ea",), ("eval-all",)) else command.args
    options = parse_options(args, "i|inplace|in-place from-file|script=", exact=True)
    has_expression = len(options.operands) > 1
    return [Write(word) for word in _operands(options, skip=int(has_expression), only_with="in-place")]


def _xxd(command: ShellCommand) -> Changes:
    # Its options are whole words after one dash, so `-ps` is not `-p -s`.
    with_value = ("-c", "-cols", "-g", "-groupsize", "-l", "-len", "-n", "-name", "-o", "-s", "-seek", "-R")
    pairs = zip(command.argv, command.args, strict=False)
    files = [arg for before, arg in pairs if before not in with_value and (arg == "-" or not arg.startswith("-"))]
    return [Write(word) for word in files[1:] if word != "-"]


def _uniq(command: ShellCommand) -> Changes:
    options = parse_options(command.args, "f|skip-fields= s|skip-chars= w|check-chars=")
    return [Write(word) for word in _operands(options, skip=1) if word != "-"]


def _chmod(command: ShellCommand) -> Changes:
    # `-w` is a mode, and not an option.
    args = [f"a{arg}" if re.fullmatch("-[rwx]+", arg) else arg for arg in command.args]
    options = parse_options(args, "R|recursive reference=", exact=True)
    adds_x = "".join(options.operands[:1]).endswith("+x")
    recursive = options.has("recursive")
    return [Write(word, recursive=recursive, kind="mode", makes_executable=adds_x) for word in _operands(options, 1)]


def _ruff(command: ShellCommand) -> Changes:
    spec = "config= select= ignore= extend-select= exclude= line-length= target-version= output-format="
    spec += " o|output-file|report="
    only_with = "" if command.args[:1] == ("format",) else "fix fix-only"
    return _writes(spec, skip=1, only_with=only_with, unless="check diff")(command)


def _dd(command: ShellCommand) -> Changes:
    return [Write(arg.removeprefix("of="), replaces=True) for arg in command.args if arg.startswith("of=")]


def written_by_wrappers(command: ShellCommand) -> Changes:
    """The report of `time -o FILE` or the like, which is not a command of its own."""
    writes: list[Write] = []
    for program, *args in command.wrappers:
        if program_name(program) in ("time", "strace", "ltrace"):
            options = parse_options(args, "o|output= f|format= e= p= s=", in_order=True)
            writes += (Write(word, command.directory) for word in options.values("output"))
    return writes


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
    "install": _places("copy", "m|mode= o|owner= g|group= d|directory|makes-folders"),
    "rename prename file-rename": rename.changes,
    "rsync": _rsync,
    "scp": _scp,
    "gzip": _compresses(".gz"),
    "gunzip": _compresses(".gz", unpacks=True),
    "bzip2": _compresses(".bz2"),
    "bunzip2": _compresses(".bz2", unpacks=True),
    "xz": _compresses(".xz"),
    "unxz": _compresses(".xz", unpacks=True),
    "tar": archives.tar,
    "unzip": archives.unzip,
    "tee sponge": _tee,
    "dos2unix unix2dos ed nano": _writes(),
    "vi vim nvim ex": _writes("c= cmd= u= S=", unless="R"),
    "sed gsed": sed.changes,
    "perl ruby": _writes("e|E|script= i=? I= M= r= F=", skip=1, only_with="i"),
    "awk gawk": _awk,
    "yq": _yq,
    "sd": _writes("f|flags= n=", skip=2, unless="p preview"),
    "patch": patches.patch,
    " ".join(PATCH_PROGRAMS): patches.apply_patch,
    "dd": _dd,
    "sort": _output_option("o|output= k= t= S= T="),
    "uniq": _uniq,
    "xxd": _xxd,
    "tree": _output_option("o|output= I= P= L= H= T="),
    "less": _output_option("o|O|log-file|output= p= P= t= T= x="),
    "base64": _output_option("o|output= i= w= b="),
    "iconv": _output_option("o|output= f= t="),
    "nkf": _writes(only_with="overwrite in-place"),
    "curl": downloads.curl,
    "wget": downloads.wget,
    "gh": downloads.gh,
    "prettier": _writes("w|write config= ignore-path=", only_with="write"),
    "ruff": _ruff,
    "black isort rustfmt": _writes("l|line-length= config= profile= edition= exclude=", unless="check check-only diff"),
    "eslint stylelint": _writes("c|config= ext= ignore-path= o|output-file|report=", only_with="fix"),
    "clang-format": _writes("style=", only_with="i"),
    "gofmt goimports shfmt": _writes("i= r=", only_with="w"),
}
WRITERS = {program: writer for programs, writer in _TABLE.items() for program in programs.split()}
