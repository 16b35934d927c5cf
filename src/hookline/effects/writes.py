"""Which files a command plainly writes, and which commands are known to write none."""

import os.path
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from hookline.shell.find import search_of
from hookline.shell.gitcall import git_call
from hookline.shell.model import ShellCommand, is_known, unknown
from hookline.shell.options import names, parse_options

FOUND = unknown("found")  # whatever `find -delete` selects
Kind = Literal["create", "change", "delete"]


class Write(NamedTuple):
    path: str  # absolute; a `Glob` when the caller has to expand it
    kind: Kind  # "create" leaves an existing file's content alone; "change" may create the file too
    recursive: bool = False  # it reaches everything beneath, if the path is a directory
    sources: tuple[str, ...] = ()  # what `cp`, `mv` or `ln` puts there

    def landings(self, is_directory: bool) -> list[str]:
        """The paths written, given whether `path` is a directory: `cp a b` then writes `b/a`."""
        if not (is_directory and self.sources):
            return [self.path]
        return [os.path.normpath(os.path.join(self.path, os.path.basename(source))) for source in self.sources]


class Writes(NamedTuple):
    known: tuple[Write, ...]
    unknown: tuple[Write, ...]  # those whose path holds a piece that cannot be known


_Reader = Callable[[Sequence[str]], Iterable[Write]]


def _each(kind: Kind, spec: str = "", skip: int = 0, only_with: str = "", unless: str = "") -> _Reader:
    """For a program that writes each of its operands, after the first `skip`."""

    def read(args: Sequence[str]) -> Iterable[Write]:
        options = parse_options(args, spec, exact=True)
        if options.has("help", *unless.split()) or (only_with and not options.has(*only_with.split())):
            return []
        skipped = 0 if options.has("script", "reference") else skip
        return [Write(word, kind, options.has("recursive")) for word in options.operands[skipped:] if word]

    return read


def _option(spec: str) -> _Reader:
    """For a program that writes the file named by its `output` option."""
    return lambda args: [
        Write(word, "change") for word in parse_options(args, spec, exact=True).values("output") if word != "-"
    ]


def _copy(spec: str = "", moves: bool = False) -> _Reader:
    def read(args: Sequence[str]) -> Iterable[Write]:
        options = parse_options(args, f"{spec} r|R|a|archive|recursive", exact=True)
        sources, target = options.operands, options.value("target-directory")
        if options.has("dry-run", "help") or (target is None and len(sources) < 2):
            return []
        target = sources.pop() if target is None else target
        if ":" in target.partition("/")[0]:
            return []
        kind: Kind = "create" if options.has("no-clobber") else "change"
        takes_away = moves or options.has("remove-source-files")
        removed = [Write(source, "delete", recursive=True) for source in sources if takes_away]
        return [*removed, Write(target, kind, moves or options.has("recursive"), tuple(sources))]

    return read


def _sed(args: Sequence[str]) -> Iterable[Write]:
    # BSD's `-i ''` takes its suffix as a word of its own.
    args = [arg for index, arg in enumerate(args) if not (index and args[index - 1] == "-i" and arg in ("", ".bak"))]
    return _each("change", "e|expression|f|file|script= i|I|in-place=? l=", 1, only_with="in-place")(args)


def _awk(args: Sequence[str]) -> Iterable[Write]:
    return _each("change", "i|include= v= F= f|script=", 1)(args) if "inplace" in args else []


def _chmod(args: Sequence[str]) -> Iterable[Write]:
    args = [f"a{arg}" if arg[:1] == "-" and arg[1:] and not arg[1:].strip("rwx") else arg for arg in args]
    return _each("change", "R|recursive reference=", 1)(args)


def _unpacked(folders: list[str]) -> Iterable[Write]:
    return [Write(f"{folder}/{unknown('member')}", "change") for folder in folders]


def _tar(args: Sequence[str]) -> Iterable[Write]:
    args = [f"-{args[0]}", *args[1:]] if args and args[0].isalpha() else args
    options = parse_options(args, "x|extract c|create f|file= C|directory= O|to-stdout", exact=True)
    if options.has("extract") and not options.has("to-stdout"):
        return _unpacked(options.values("directory") or ["."])
    return [Write(file, "change") for file in options.values("file") if options.has("create") and file != "-"]


def _unzip(args: Sequence[str]) -> Iterable[Write]:
    options = parse_options(args, "d= P=")
    return [] if options.has("l", "p", "t", "v", "c", "Z") else _unpacked(options.values("d") or ["."])


def _ruff(args: Sequence[str]) -> Iterable[Write]:
    spec = "config= select= ignore= extend-select= exclude= line-length= target-version= output-format="
    return _each("change", spec, 1, "" if "format" in args[:1] else "fix", unless="check diff")(args)


def _checkout(args: Sequence[str]) -> Iterable[Write]:
    options = parse_options(args, "b= B= orphan=", exact=True)
    first = options.dashes if options.dashes is not None else 0 if options.has("ours", "theirs") else 1
    return [Write(word, "change", recursive=True) for word in options.operands[first:]]


def _yq(args: Sequence[str]) -> Iterable[Write]:
    return _each("change", "i|inplace|in-place", 1, "in-place")(args[1:] if args[:1] in (("e",), ("eval",)) else args)


RSYNC_OPTIONS = "e|rsh= exclude= include= f|filter= exclude-from= include-from= files-from= n|dry-run"
_TARGET = "t|target-directory= S|suffix= n|no-clobber"
_PERL = _each("change", "e|E|script= i=? I= M= r= F=", 1, only_with="i")
_WRITERS: dict[str, _Reader] = {
    "rm": _each("delete", "r|R|recursive"),
    **dict.fromkeys(["rmdir", "unlink"], _each("delete")),
    **dict.fromkeys(
        ["trash", "trash-put", "rimraf"], lambda args: _each("delete", "recursive")(["--recursive", *args])
    ),
    "shred": _each("change", "n|iterations= s|size="),
    "touch": _each("create", "d|date= r= t="),
    "mkdir": _each("create", "m|mode="),
    "truncate": _each("change", "s|size= r="),
    **dict.fromkeys(["tee", "sponge", "dos2unix", "unix2dos", "ed", "nano"], _each("change")),
    **dict.fromkeys(["vi", "vim", "nvim", "ex"], _each("change", "c= cmd= u= S=", unless="R")),
    **dict.fromkeys(
        ["gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz"], _each("delete", unless="c k l t stdout keep")
    ),
    "chmod": _chmod,
    **dict.fromkeys(["chown", "chgrp"], _each("change", "R|recursive reference=", 1)),
    "cp": _copy(_TARGET),
    "mv": _copy(_TARGET, moves=True),
    "ln": _copy("t|target-directory= S|suffix="),
    "install": _copy(f"{_TARGET} m|mode= o|owner= g|group="),
    "rsync": lambda args: _copy(RSYNC_OPTIONS)([f"{arg}." if arg.endswith("/") else arg for arg in args]),
    "scp": _copy("i= P= o= F= J="),
    **dict.fromkeys(["sed", "gsed"], _sed),
    **dict.fromkeys(["perl", "ruby"], _PERL),
    **dict.fromkeys(["awk", "gawk"], _awk),
    "yq": _yq,
    "sd": _each("change", "f|flags= n=", 2, unless="p preview"),
    "patch": lambda args: [Write(w, "change") for w in parse_options(args, "p= i= d= o= F=").operands[:1]],
    "dd": lambda args: [Write(arg[3:], "change") for arg in args if arg.startswith("of=")],
    "sort": _option("o|output= k= t= S= T="),
    "uniq": _each("change", "f= s= w=", 1),
    "iconv": _option("o|output= f= t="),
    "nkf": _each("change", only_with="overwrite in-place"),
    "curl": _option("o|output= H= d= X= u= A= F= w= e= b= c= m= T="),
    "tar": _tar,
    "find": lambda args: [Write(FOUND, "delete")] if "-delete" in args else [],
    "unzip": _unzip,
    "wget": _option("O|output-document|output="),
    "prettier": _each("change", "w|write config= ignore-path=", only_with="write"),
    "ruff": _ruff,
    **dict.fromkeys(
        ["black", "isort", "rustfmt"],
        _each("change", "l|line-length= config= profile= edition= exclude=", unless="check check-only diff"),
    ),
    **dict.fromkeys(["eslint", "stylelint"], _each("change", "c|config= ext= ignore-path=", only_with="fix")),
    "clang-format": _each("change", "style=", only_with="i"),
    **dict.fromkeys(["gofmt", "goimports", "shfmt"], _each("change", "i= r=", only_with="w")),
}
_GIT_WRITERS: dict[str, _Reader] = {
    "rm": _each("delete", "r|recursive n|dry-run", unless="cached dry-run"),
    "mv": _copy("n|dry-run", moves=True),
    "restore": lambda args: (
        []
        if parse_options(args, "S|staged W|worktree s|source=").given.keys() & {"staged", "worktree"} == {"staged"}
        else _each("change", "s|source= recursive")(["--recursive", *args])
    ),
    "checkout": _checkout,
    **dict.fromkeys(["diff", "log", "show"], _option("output=")),
}
_PATCH_LINES: dict[str, Kind] = {
    "*** Add File": "change",
    "*** Update File": "change",
    "*** Move to": "change",
    "*** Delete File": "delete",
}


def _patched(command: ShellCommand) -> Iterable[Write]:
    """The files named by a patch that the line spells out."""
    is_codex = command.program in ("apply_patch", "applypatch")
    is_whole = "-p0" in command.args  # the paths have no `a/` and `b/`
    for line in (command.stdin or " ".join(command.args)).splitlines():
        label, _, path = line.partition(": ")
        if is_codex and label in _PATCH_LINES:
            yield Write(path.strip(), _PATCH_LINES[label])
        elif not is_codex and line.startswith(("--- ", "+++ ") if is_whole else ("--- a/", "+++ b/")):
            yield Write(line[4 if is_whole else 6 :].partition("\t")[0], "change")


@lru_cache(maxsize=16)
def writes(command: ShellCommand) -> Writes:
    """The paths that the command plainly creates, changes or deletes. Any program may write others besides."""
    found = [
        Write(redirection.target, "change")
        for redirection in command.redirections
        if redirection.writes and not redirection.target.startswith(_STREAMS)
    ]
    call = git_call(command)
    reader = _GIT_WRITERS.get(call.subcommand) if call else _WRITERS.get(command.program)
    named = list(reader((call or command).args)) if reader else []
    name = call.subcommand if call else command.program
    if name in ("apply_patch", "applypatch", "apply", "patch") and not {"--check", "--dry-run"} & set(command.args):
        named += _patched(command)
    path = (call or command).path
    found += (w._replace(path=path(w.path), sources=tuple(_source(path, s) for s in w.sources)) for w in named)
    found = [write for write in found if not write.path.startswith(_STREAMS)]
    return Writes(tuple(w for w in found if is_known(w.path)), tuple(w for w in found if not is_known(w.path)))


def _source(path: Callable[[str], str], word: str) -> str:
    return f"{path(word)}/." if word.endswith("/.") or word == "." else path(word)


_STREAMS = ("/dev/null", "/dev/std", "/dev/fd/", "/dev/tty")
_READERS = names(
    ": [ [[ (( test true false echo printf pwd cd pushd popd export local declare typeset readonly set unset shift "
    "read exit return break continue wait sleep alias type which command whereis ls tree stat file du df wc cat tac "
    "nl head tail less more bat grep egrep fgrep rg ag cut tr column comm diff cmp paste join fold rev seq jq od "
    "hexdump strings basename dirname realpath readlink date cal whoami id groups hostname uname uptime nproc free "
    "ps pgrep lsof env printenv expr bc md5sum sha1sum sha256sum shasum cksum base64 yes clear man sort uniq sed "
    "gsed yq tee"
)
_GIT_READERS = names(
    "status diff log show blame grep shortlog describe rev-parse rev-list ls-files ls-tree ls-remote cat-file "
    "merge-base name-rev for-each-ref show-ref diff-tree diff-files diff-index range-diff check-ignore cherry "
    "count-objects var version help whatchanged verify-commit verify-tag"
)
# These only read when their first operand is one of those given.
_GIT_LISTERS = {
    "branch": ("",),
    "tag": ("",),
    "remote": ("", "show", "get-url"),
    "reflog": ("", "show"),
    "stash": ("list", "show"),
    "worktree": ("list",),
    "submodule": ("", "status"),
}
_FORGE_READERS = frozenset(["view", "list", "status", "diff", "checks", "watch"])


def reads_only(command: ShellCommand) -> bool:
    """Whether the command is known to write no file and to move no ref."""
    program, args = command.program, command.args
    if any(writes(command)):
        return False
    if call := git_call(command):
        operands = parse_options(call.args, "contains= merged= no-merged= points-at= sort= format=").operands
        if call.subcommand == "config":
            return len(operands) <= 1 and not any(arg.startswith(("--unset", "--re", "-e")) for arg in call.args)
        if call.subcommand in _GIT_LISTERS:
            return next(iter(operands), "") in _GIT_LISTERS[call.subcommand] or "--list" in call.args
        return call.subcommand in _GIT_READERS and not any(arg.startswith("--output") for arg in call.args)
    if program in ("find", "fd"):  # what they run is a command of its own
        return not any(term.startswith(("-delete", "-fp", "-fls")) for term, _ in search_of(command).terms)
    if program in ("awk", "gawk"):
        return not any(">" in arg or "system" in arg or "|" in arg for arg in args)
    if program in ("gh", "glab"):
        return len(args) > 1 and args[1] in _FORGE_READERS
    return not program or program in _READERS or args == ("--version",)
