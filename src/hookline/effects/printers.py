"""The programs that print or send what a file or a variable holds, and the usual ways to leave the values out."""

import re
from collections.abc import Callable, Sequence

from hookline.effects.archives import tar_options
from hookline.effects.model import Content, Read, TextSearch
from hookline.shell import ShellCommand, parse_options

STREAMS = ("/dev/std", "/dev/tty", "/dev/fd/")
_PRINTS_ENVIRONMENT = (
    r"(?:print|console\.log)\((?:dict\(|json\.dumps\(|JSON\.stringify\(){0,2}(?:os\.environ|process\.env)[,)]"
)
Printer = Callable[[ShellCommand], Content]


def _reads(words: Sequence[str], command: ShellCommand) -> list[Read]:
    return [Read(word, command.directory) for word in words]


def _files_and_input(words: Sequence[str], command: ShellCommand) -> Content:
    # `<(...)` arrives as a path under /dev/fd/, and holds another command's output.
    substituted = [arg for arg in command.args if arg.startswith("/dev/fd/")]
    return Content(_reads(words, command), input=True, words=substituted)


def _operands(spec: str = "") -> Printer:
    def printer(command: ShellCommand) -> Content:
        options = parse_options(command.args, spec, exact=True)
        return _files_and_input([] if options.has("output") else options.operands, command)

    return printer


def _after_script(spec: str, only_with: str = "") -> Printer:
    """For a program whose first operand is a script, unless an option gives the script."""

    def printer(command: ShellCommand) -> Content:
        args = command.args[1:] if command.args[:1] in (("e",), ("eval",)) else command.args
        options = parse_options(args, spec, exact=True)
        if options.has("in-place") or (only_with and not options.has(*only_with.split())):
            return _files_and_input([], command)
        return _files_and_input(options.operands[0 if options.has("script") else 1 :], command)

    return printer


def _echo(command: ShellCommand) -> Content:
    variables = re.findall(r"⟦(\w+)⟧", " ".join(command.args))
    return Content(input=command.is_under("xargs"), words=command.args, variables=variables)


def _environment(command: ShellCommand) -> Content:
    """`env` is met here only if it starts no program."""
    if command.program == "env":
        return Content(all_variables=not {"-i", "-", "--help", "--version"} & {*command.args})
    if command.program == "set":
        return Content(all_variables=not command.args)
    options = parse_options(command.args, exact=True)
    if options.has("f", "F", "help", "version"):
        return Content()
    prints_named = command.program == "printenv" or options.has("p")
    return Content(variables=options.operands if prints_named else (), all_variables=not options.operands)


def _inline_code(command: ShellCommand) -> Content:
    code = " ".join([*command.args, command.stdin or ""])
    return Content(all_variables="env" in code and bool(re.search(_PRINTS_ENVIRONMENT, code)))


def _container(command: ShellCommand) -> Content:
    """As in `docker inspect -f '{{.Config.Env}}'`."""
    return Content(all_variables="inspect" in command.args and any(".Config.Env" in arg for arg in command.args))


def _sqlite(command: ShellCommand) -> Content:
    """A database may be named by an address, as in `file:a.db?mode=ro`."""
    operands = parse_options(command.args, exact=True).operands
    paths = [word[5:].removeprefix("//").partition("?")[0] if word.startswith("file:") else word for word in operands]
    return _files_and_input(paths, command)


def _dd(command: ShellCommand) -> Content:
    given = dict(arg.partition("=")[::2] for arg in command.args)
    is_printed = "if" in given and given.get("of", STREAMS[0]).startswith(STREAMS)
    return _files_and_input([given["if"]] if is_printed else [], command)


def _openssl(command: ShellCommand) -> Content:
    args = command.args
    is_quiet = {"-pubout", "-out", "x509", "req", "dgst"} & {*args} or ("-noout" in args and "-text" not in args)
    return _files_and_input([] if is_quiet or "-in" not in args else args[args.index("-in") + 1 :][:1], command)


def _gzip(command: ShellCommand) -> Content:
    options = parse_options(command.args, "c|stdout", exact=True)
    return Content(_reads(options.operands if options.has("stdout") else [], command))


def _tar(command: ShellCommand) -> Content:
    options = tar_options(command)
    is_printed = options.has("create") and options.value("file") in (None, "-") and not options.has("exclude")
    return Content([Read(word, command.directory, recursive=True) for word in options.operands if is_printed])


def _cp(command: ShellCommand) -> Content:
    return Content(_reads(command.args[:-1] if command.argv[-1].startswith(STREAMS) else [], command))


def _dotenv(command: ShellCommand) -> Content:
    return Content(_reads([".env"] if {"list", "get", "-p"} & {*command.args} else [], command))


_TABLE: dict[str, Printer] = {
    "cat bat batcat tac nl head tail less more most view vi vim nano cut uniq rev fold fmt pr column paste join comm "
    "sdiff colordiff strings od xxd hexdump base64 base32 dasel iconv expand zcat envsubst pdftotext xmllint "
    "json.tool": _operands(),
    "diff": _operands("x|exclude="),
    "sort": _operands("o|output="),
    "tee tr": lambda command: _files_and_input([], command),
    "sed gsed": _after_script("e|expression|f|file|script= i|in-place=?"),
    "awk gawk mawk": _after_script("F= v= f|script="),
    "perl ruby": _after_script("e|E|script= i|in-place=? M= I= r=", only_with="n p"),
    "jq yq": _after_script("f|script= i|in-place"),
    "echo printf": _echo,
    "env printenv set export declare typeset": _environment,
    "python python3 node": _inline_code,
    "docker podman": _container,
    "sqlite3": _sqlite,
    "dd": _dd,
    "openssl": _openssl,
    "gzip": _gzip,
    "tar": _tar,
    "cp": _cp,
    "dotenv": _dotenv,
}
PRINTERS = {program: printer for programs, printer in _TABLE.items() for program in programs.split()}


def printed_content(command: ShellCommand) -> Content:
    printer = PRINTERS.get(command.program)
    return printer(command) if printer and not _hides_values(command) else Content()


def found_content(search: TextSearch, command: ShellCommand) -> Content:
    if search.prints == "lines" or (search.prints == "matches" and not all(map(_matches_only_names, search.patterns))):
        return _files_and_input([], command)._replace(search=search)
    return Content()


def sent_content(command: ShellCommand) -> Content:
    if command.program not in ("curl", "nc"):
        return Content()
    words = parse_options(command.args, "T|upload-file=", exact=True).values("upload-file")
    words += (found[1] for arg in command.args if (found := re.search("(?:^file://|^@|=@)(.+)", arg)))
    return Content(_reads(words, command), input=command.program == "nc" or "@-" in command.args)


def _hides_values(command: ShellCommand) -> bool:
    """Whether it prints only the names in a `NAME=value` file, or nothing of the content."""
    program, text = command.program, " ".join(command.args)
    if program == "cut":
        options = parse_options(command.args, "d|delimiter= f|fields=")
        return (options.value("delimiter"), options.value("fields")) == ("=", "1")
    if program in ("sed", "gsed", "perl"):
        return any(map(_replaces_values, re.finditer(r"s([/|#])(.*?)\1(.*?)\1", text[:1000])))
    if program.endswith("awk"):
        return bool(re.search(r"""-F ?=|FS ?= ?"?=""", text)) and _prints_only_names(text[:1000])
    if program == "jq":
        return bool(re.search(r"\b(keys|length)\b", text))
    return program == "diff" and bool({"-q", "--brief", "--quiet"} & {*command.args})


def _prints_only_names(awk: str) -> bool:
    """Whether an awk program prints no more of a value than its length, its first letters or whether it is set."""
    harmless = r"length ?\(\$\w+\)|substr\(\$2, ?[01], ?[1-8]\)|\$2 ?(?:[=!]= ?\"|!?~|\?)"
    printed = re.findall(r"\bprintf?\b([^;}]*)", re.sub(harmless, "0", awk))
    return bool(printed) and all(each.strip() and not re.search(r"\$(?!1\b)", each) for each in printed)


def _outline(regex: str) -> str:
    """A regular expression with each class of characters as `.`, and without its groups and anchors."""
    simple = re.sub(r"\[(\[:\w+:\]|[^]])*\]|\\[wsS]", ".", regex.replace("(?==)", ""))
    return re.sub(r"\\?[()]|[$^]", "", simple)


def _replaces_values(substitution: re.Match[str]) -> bool:
    """Whether it is like `s/=.*/=***/`: every name is matched, and the value is not put back."""
    _, old, new = substitution.groups()
    keeps_value = "&" in new or re.search(r"[\\$]2", new) or (re.search(r"=\\?\(\.", old) and re.search(r"[\\$]1", new))
    return bool(re.fullmatch(r"[.*+\\]*=(\.?\.\\?[*+])+", _outline(old))) and not keeps_value


def _matches_only_names(pattern: str) -> bool:
    """Whether it is like `^[A-Z_]*=`, which ends before the value begins."""
    return pattern.startswith("^") and not re.search(r"\.[*+]|\\S", pattern) and "=" not in _outline(pattern)[:-1]
