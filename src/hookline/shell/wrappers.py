"""Finds the command that another command runs: the `rm` in `sudo rm`, `sh -c 'rm ...'` or `find -exec rm`.

Each function looks through one level only. The walk asks again about the result, so any nesting is understood.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hookline.shell.find import search_of
from hookline.shell.gitcall import run_by_git
from hookline.shell.limits import Budget
from hookline.shell.model import ShellCommand, is_known, unknown
from hookline.shell.options import Options, names, parse_options, split_words
from hookline.shell.prefixes import OPTIONS_BEFORE_SUBCOMMAND, PREFIXES, PROGRAMS_WITH_SUBCOMMANDS, Prefix

INPUT = unknown("input")  # each item that `xargs` or `find -exec` supplies
SHELLS = names("sh bash zsh dash ksh ash mksh fish csh tcsh")
_INTERPRETERS = ("python", "pypy", "node", "bun", "deno", "tsx", "ruby", "perl", "php", "awk", "gawk", "mawk", "lua")
_XARGS = (
    "I= J= i|replace=? a|arg-file= d|delimiter= E= e|eof=? L= l=? n|max-args= P|max-procs= s|max-chars= R= S= "
    "process-slot-var="
)
_PROGRAM_VARIABLES = {
    r"(?i)⟦(\w*shell|(ba|z)?sh)(_?(bin|path|cmd))?⟧": "sh",
    r"(?i)⟦(\w*python3?|py)(_?(bin|path|cmd))?⟧": "python",
    r"(?i)⟦node(_?(bin|path|cmd))?⟧": "node",
}
_VERSION = r"(?<=\w)(@|==)[^/]*$"

WrittenFiles = Mapping[str, str]  # the text of each file that the line wrote earlier, by its path


class InnerCommand(NamedTuple):
    """A command, or a script with its arguments, that another command runs."""

    argv: tuple[str, ...] = ()
    script: str | None = None
    directory: str | None = None
    assignments: Mapping[str, str] = {}
    input_from: tuple[ShellCommand, ...] | None = None  # the commands that print the values of `INPUT`
    takes_stdin: bool = False  # the standard input was used as the script, so the script's commands get none
    same_shell: bool = False
    remote: bool = False
    script_name: str | None = None  # `$0`


def inner_commands(command: ShellCommand, files: WrittenFiles, budget: Budget) -> tuple[bool, list[InnerCommand]]:
    """Whether the command is only a wrapper, and the commands that it runs.

    `sudo` is only a wrapper. `find -exec` also does work of its own, and so does `ssh`, which opens a connection.
    """
    wrapped = _wrapped(command, files)
    if wrapped is None:
        return False, _also_run(command, files, budget)
    return bool(wrapped) and not wrapped[0].remote, wrapped


def _wrapped(command: ShellCommand, files: WrittenFiles) -> list[InnerCommand] | None:
    """What a wrapper runs, or None if the command is not a wrapper."""
    program = command.program
    if program in PREFIXES:
        return _after_prefix(program, command.args)
    if program in _SPECIAL_WRAPPERS:
        return _SPECIAL_WRAPPERS[program](command, files)
    if not is_known(program):
        return _named_by_variable(command)
    if "=" in program and command.args:  # Bash rejects `a-b=1 command`, but other shells accept it.
        return [InnerCommand(command.args)]
    if program in PROGRAMS_WITH_SUBCOMMANDS and (found := _after_subcommand(command)):
        return found
    return _written_script(command, files)


def _named_by_variable(command: ShellCommand) -> list[InnerCommand] | None:
    """`$SHELL -c ...` and `$PYTHON -c ...`. The variable's name says what kind of program it holds."""
    for pattern, program in _PROGRAM_VARIABLES.items():
        if re.fullmatch(pattern, command.program):
            return [InnerCommand((program, *command.args))]
    has_script = len(command.args) > 1 and re.fullmatch("-[eilux]*c", command.args[0]) and " " in command.args[1]
    return [InnerCommand(("sh", *command.args))] if has_script else None


def _written_script(command: ShellCommand, files: WrittenFiles) -> list[InnerCommand] | None:
    """`./script`, where the same line wrote that file."""
    if not files or not command.argv or "/" not in command.argv[0]:
        return None
    text = files.get(command.path(command.argv[0]))
    if not text:
        return None
    first_line = text.partition("\n")[0]
    is_shell_script = "sh" in first_line or not first_line.startswith("#!")
    return [InnerCommand(command.args, text)] if is_shell_script else []


def _also_run(command: ShellCommand, files: WrittenFiles, budget: Budget) -> list[InnerCommand]:
    """The commands that a program runs in addition to its own work."""
    program = command.program
    if program == "git":
        return [InnerCommand(argv, script, directory) for argv, script, directory in run_by_git(command)]
    if program in ("find", "gfind", "fd", "fdfind"):
        return [
            InnerCommand(argv, directory=unknown("directory") if moves else None, input_from=(command,))
            for argv, moves in search_of(command, INPUT).runs
        ]
    if program.startswith(_INTERPRETERS):
        from hookline.shell.inline.scripts import run_by_code

        actions = run_by_code(command, files, budget)
        return [InnerCommand(script=each) if isinstance(each, str) else InnerCommand(each) for each in actions]
    return []


def _after_subcommand(command: ShellCommand) -> list[InnerCommand]:
    """A prefix with a name of two words, such as `uv run`."""
    program = command.program
    spec = "s= t= H= P=" if program == "adb" else OPTIONS_BEFORE_SUBCOMMAND
    options = parse_options(command.args, spec, in_order=True, exact=True)
    if options.operands[:1] in (["compose"], ["container"], ["tool"]):  # three words, as in `uv tool run`
        if options.operands[0] == "compose":
            program = "docker-compose"
        options = parse_options(options.operands[1:], OPTIONS_BEFORE_SUBCOMMAND, in_order=True, exact=True)
    name = f"{program} {options.operands[0]}" if options.operands else ""
    if name not in PREFIXES:
        return []
    return _after_prefix(name, options.operands[1:], options.value("chdir"))


def _after_prefix(name: str, args: Sequence[str], directory: str | None = None) -> list[InnerCommand]:
    prefix = PREFIXES[name]
    options = _prefix_options(prefix, args)
    if _runs_nothing(name, options):
        return []
    words = options.operands
    if split_string := options.value("split-string"):  # `env -S 'A=1 command'`
        words = split_words(split_string) + words
    assignments = {}
    while prefix.sets_variables and words and _is_assignment(words, name):
        variable, _, value = words.pop(0).partition("=")
        assignments[variable] = value
    inner = InnerCommand(
        directory=options.value("chdir") if options.has("chdir") else directory,
        assignments=assignments,
        same_shell=prefix.same_shell,
        remote=prefix.remote,
    )
    if options.has("command"):
        return [inner._replace(script=options.value("command"))]
    if not words:
        opens_shell = prefix.opens_shell or options.has("s", "i")  # `sudo -s` and `sudo -i`
        return [inner._replace(argv=("sh",))] if opens_shell else []
    if prefix.joins_words and not options.has("x"):  # `watch -x` uses no shell
        return [inner._replace(script=" ".join(words))]
    if prefix.takes_version:
        words[0] = re.sub(_VERSION, "", words[0])
    return [inner._replace(argv=tuple(words))]


def _prefix_options(prefix: Prefix, args: Sequence[str]) -> Options:
    """The prefix's own options. The operands of the result are the words of the inner command."""
    options = parse_options(args, prefix.spec, in_order=True, exact=True)
    given = dict(options.given)
    for _ in range(prefix.operands):
        command_has_started = options.dashes is not None and not prefix.operands_after_dashes
        if command_has_started or not options.operands:
            break
        # Skip one operand. More options may follow it, as in `flock file -c script`.
        options = parse_options(options.operands[1:], prefix.spec, in_order=True, exact=True)
        given.update(options.given)
    return options._replace(given=given)


def _runs_nothing(name: str, options: Options) -> bool:
    # A real `command -v` is followed only by names. If an option follows, it is safer to judge the command.
    if name == "command" and any(word.startswith("-") for word in options.operands):
        return False
    return options.has("help", "version", *PREFIXES[name].runs_nothing_with.split())


def _is_assignment(words: list[str], wrapper: str) -> bool:
    """Whether the first word belongs to the wrapper's `NAME=value` list."""
    if words[0] == "-" or "=" in words[0]:
        return True
    # In `env $(cat .env) command`, the unknown word is a list of assignments, and not the program.
    return wrapper == "env" and len(words) > 1 and words[0].endswith("⟧")


def _shell(command: ShellCommand, files: WrittenFiles) -> list[InnerCommand]:
    args = ["-" + arg[1:] if arg in ("+o", "+O", "+e", "+x") else arg for arg in command.args]
    options = parse_options(args, "o= O= rcfile= init-file= c|command", in_order=True, exact=True)
    words = options.operands
    if options.has("n"):  # only checks the syntax
        return []
    if options.has("command"):  # `sh -c SCRIPT NAME ARGUMENT...`
        return [InnerCommand(tuple(words[2:]), words[0], script_name=next(iter(words[1:]), None))] if words else []
    if words and words[0] not in ("-", "/dev/stdin") and not options.has("s"):  # `sh FILE ARGUMENT...`
        text = files.get(command.path(words[0]))
        return [] if text is None else [InnerCommand(tuple(words[1:]), text)]
    return [] if command.stdin is None else [InnerCommand(tuple(words), command.stdin, takes_stdin=True)]


def _source(command: ShellCommand, files: WrittenFiles) -> list[InnerCommand]:
    return [inner._replace(same_shell=True) for inner in _shell(command, files)]


def _eval(command: ShellCommand, _: WrittenFiles) -> list[InnerCommand]:
    return [InnerCommand(script=" ".join(command.args).removeprefix("-- "), same_shell=True)]


def _trap(command: ShellCommand, _: WrittenFiles) -> list[InnerCommand]:
    words = parse_options(command.args, in_order=True).operands
    if len(words) < 2 or not words[0].strip("- "):  # `trap - EXIT` and `trap '' INT` run nothing
        return []
    return [InnerCommand(script=words[0], same_shell=True)]


def _xargs(command: ShellCommand, _: WrittenFiles) -> list[InnerCommand]:
    options = parse_options(command.args, _XARGS, in_order=True)
    words = options.operands or ["echo"]
    placeholder = options.value("I", "J", "replace") or "{}"
    if options.has("I", "J", "replace") and any(placeholder in word for word in words):
        # `str.replace` returns a plain `str`, so it is kept away from the other words, which may be `Glob`s.
        words = [word.replace(placeholder, INPUT) if placeholder in word else word for word in words]
    else:
        words.append(INPUT)
    return [InnerCommand(tuple(words), input_from=() if options.has("arg-file") else command.fed_by)]


def _parallel(command: ShellCommand, _: WrittenFiles) -> list[InnerCommand]:
    """`parallel TEMPLATE ::: ITEM...`. With no items, it reads them from its standard input."""
    words = parse_options(command.args, "j|jobs= n= N= a= S= I= joblog= halt= colsep=", in_order=True).operands
    separator = words.index(":::") if ":::" in words else len(words)
    template = " ".join(words[:separator])
    if "{}" not in template:
        template += " {}"
    items = [item for item in words[separator:] if item != ":::"]
    if not items:
        return [InnerCommand(("sh", "-c", template.replace("{}", INPUT)), input_from=command.fed_by)]
    if separator == 0:  # With no template, each item is a command.
        return [InnerCommand((item,), item) for item in items]
    return [InnerCommand((item,), template.replace("{}", '"$1"')) for item in items]


# The wrappers whose arguments do not have the form of a `Prefix`.
_SPECIAL_WRAPPERS: dict[str, Callable[[ShellCommand, WrittenFiles], list[InnerCommand]]] = {
    **dict.fromkeys(SHELLS, _shell),
    "source": _source,
    ".": _source,
    "eval": _eval,
    "trap": _trap,
    "xargs": _xargs,
    "parallel": _parallel,
}
