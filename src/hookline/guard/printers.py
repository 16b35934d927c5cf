"""Which files a program would print, and the usual ways of printing a file without its values."""

import re
from collections.abc import Callable, Sequence

from hookline.guard import disk
from hookline.guard.dispatch import PRINTERS, SEARCHERS
from hookline.shell import ShellCommand, git_call, names, parse_options

STREAMS = ("/dev/std", "/dev/tty", "/dev/fd/")
_SUMMARIES = names("--stat --name-only --name-status --quiet -q -l -c --brief")
_Files = Callable[[ShellCommand], Sequence[str]]


def _after_script(spec: str) -> _Files:
    """For a program whose first operand is a script, unless an option gives the script."""

    def files(command: ShellCommand) -> Sequence[str]:
        args = command.args[1:] if command.args[:1] in (("e",), ("eval",)) else command.args
        options = parse_options(args, spec, exact=True)
        if options.has("in-place") or (command.program in ("perl", "ruby") and not options.has("n", "p")):
            return []
        return options.operands[0 if options.has("script") else 1 :]

    return files


def _operands(spec: str = "", only_with: str = "") -> _Files:
    def files(command: ShellCommand) -> Sequence[str]:
        options = parse_options(command.args, spec, exact=True)
        return [] if options.has("output") or (only_with and not options.has(only_with)) else options.operands

    return files


def _git(command: ShellCommand) -> Sequence[str]:
    call = git_call(command)
    if not call or call.subcommand not in ("show", "cat-file", "diff", "blame", "log"):
        return []
    if _SUMMARIES.intersection(call.args) or (call.subcommand == "log" and not {"-p", "--patch"} & {*call.args}):
        return []
    operands = parse_options(call.args, "S= G=", exact=True).operands
    return [call.path(word.rpartition(":")[2]) for word in operands if not word.startswith((":!", ":^", ":("))]


def _dd(command: ShellCommand) -> Sequence[str]:
    given = dict(arg.partition("=")[::2] for arg in command.args)
    return [given["if"]] if "if" in given and given.get("of", STREAMS[0]).startswith(STREAMS) else []


def _openssl(command: ShellCommand) -> Sequence[str]:
    args = command.args
    is_quiet = {"-pubout", "-out", "x509", "req", "dgst"} & {*args} or ("-noout" in args and "-text" not in args)
    return [] if is_quiet or "-in" not in args else args[args.index("-in") + 1 :][:1]


def _tar(command: ShellCommand) -> Sequence[str]:
    args = [f"-{arg}" if arg.isalpha() and not index else arg for index, arg in enumerate(command.args)]
    options = parse_options(args, "c|create f|file= C= exclude=", exact=True)
    is_printed = options.has("create") and options.value("file") in (None, "-") and not options.has("exclude")
    paths = [command.path(word) for word in options.operands if is_printed]
    return [*paths, *(entry.path for path in paths for entry in disk.entries(path))]


_FILES: dict[str, _Files] = {
    **dict.fromkeys(PRINTERS, _operands()),
    **dict.fromkeys(["echo", "printf", "tee", "tr"], lambda _: []),
    **dict.fromkeys(["sed", "gsed"], _after_script("e|expression|f|file|script= i|in-place=?")),
    **dict.fromkeys(["awk", "gawk", "mawk"], _after_script("F= v= f|script=")),
    **dict.fromkeys(["perl", "ruby"], _after_script("e|E|script= i|in-place=? M= I= r=")),
    **dict.fromkeys(["jq", "yq"], _after_script("f|script= i|in-place")),
    "diff": _operands("x|exclude="),
    "sort": _operands("o|output="),
    "gzip": _operands("c|stdout", only_with="stdout"),
    "git": _git,
    "dd": _dd,
    "openssl": _openssl,
    "tar": _tar,
    "cp": lambda command: command.args[:-1] if command.argv[-1].startswith(STREAMS) else [],
    "dotenv": lambda command: [".env"] if {"list", "get", "-p"} & {*command.args} else [],
}


def files_shown(command: ShellCommand) -> Sequence[str]:
    """The words that name files whose content goes to standard output."""
    return _FILES[command.program](command) if command.program in _FILES else []


def is_search(command: ShellCommand) -> bool:
    call = git_call(command)
    return call.subcommand == "grep" if call else command.program in SEARCHERS


def hides_values(command: ShellCommand) -> bool:
    """Whether it prints only the names in a `NAME=value` file, or nothing of the content."""
    program, text = command.program, " ".join(command.args)
    if is_search(command):
        return _is_quiet_search(command)
    if program == "cut":
        options = parse_options(command.args, "d|delimiter= f|fields=")
        return (options.value("delimiter"), options.value("fields")) == ("=", "1")
    if program in ("sed", "gsed", "perl"):
        return any(map(_replaces_values, re.finditer(r"s([/|#])(.*?)\1(.*?)\1", text[:1000])))
    if program.endswith("awk"):
        return bool(re.search(r"-F ?=|FS ?=", text)) and "$1" in text and not re.search(r"print[^}]*\$[02-9N]", text)
    if program == "jq":
        return bool(re.search(r"\b(keys|length)\b", text))
    return program == "diff" and not _SUMMARIES.isdisjoint({*command.args} - {"-c", "-l"})


def _outline(regex: str) -> str:
    """A regular expression with each class of characters as `.`, and without its groups and anchors."""
    return re.sub(r"\\?[()]|[$^]", "", re.sub(r"\[(\[:\w+:\]|[^]])*\]|\\[wsS]", ".", regex.replace("(?==)", "")))


def _replaces_values(substitution: re.Match[str]) -> bool:
    """`s/=.*/=***/` and its kin: every name is matched, and the value is not put back."""
    _, old, new = substitution.groups()
    keeps_value = "&" in new or re.search(r"[\\$]2", new) or (re.search(r"=\\?\(\.", old) and re.search(r"[\\$]1", new))
    return bool(re.fullmatch(r"[.*+\\]*=(\.?\.\\?[*+])+", _outline(old))) and not keeps_value


def _is_quiet_search(command: ShellCommand) -> bool:
    from hookline.guard.searching import grep_of

    grep = grep_of(command)
    only_names = all(
        pattern.startswith("^") and not re.search(r"\.[*+]|\\S", pattern) and "=" not in _outline(pattern)[:-1]
        for pattern in grep.patterns
    )
    return not grep.prints_lines or (grep.options.has("only-matching") and only_names)
