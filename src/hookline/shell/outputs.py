"""What a few programs would print, so that `$(pwd)`, `$(mktemp -d)` and `echo ... | sh` are understood."""

import os.path
import re
from collections.abc import Callable

from hookline.shell.bash.expand import NUMBER
from hookline.shell.bash.quoting import unescape
from hookline.shell.limits import check_length
from hookline.shell.model import Glob, ShellCommand, is_known
from hookline.shell.options import parse_options


def _echo(command: ShellCommand) -> str:
    words, flags = list(command.args), ""
    while words and re.fullmatch("-[neE]+", words[0]):
        flags += words.pop(0)
    text = " ".join(words)
    if "e" in flags:
        text = unescape(text)
    return text + ("" if "n" in flags else "\n")


def _printf(command: ShellCommand) -> str | None:
    words = [word for word in command.args if word != "--"]
    if not words or words[0] == "-v":
        return None
    template, *values = words
    values.reverse()  # so that `pop` gives the next one
    check_length(len(template) * len(words))

    def fill(field: re.Match[str]) -> str:
        if field[0] == "%%":
            return "%"
        value = values.pop() if values else ""
        return unescape(value) if field[0] == "%b" else value

    text = ""
    while True:  # `printf` repeats its template until the values are used up.
        remaining = len(values)
        text += re.sub(r"%%|%[-+ #\d.]*[a-z]", fill, unescape(template))
        if not values or len(values) == remaining:
            return text


def _mktemp(command: ShellCommand) -> str:
    """The template is used as the name. Like the real random name, it is a path that does not exist yet."""
    options = parse_options(command.args, "p= tmpdir=? suffix=")
    name = options.operands[0] if options.operands else "tmp.XXXXXXXXXX"
    if options.operands and not options.has("p", "tmpdir", "t"):
        return name
    return os.path.join(options.value("p", "tmpdir") or command.getenv("TMPDIR") or "/tmp", name)


def _base64(command: ShellCommand) -> str | None:
    import binascii

    if command.stdin is None or command.args not in (("-d",), ("-D",), ("--decode",)):
        return None
    try:
        return binascii.a2b_base64(command.stdin).decode()
    except ValueError:
        return None


def _dirname(_: ShellCommand, path: str) -> str:
    return os.path.dirname(path.rstrip("/")) or ("/" if path.startswith("/") else ".")


def _of_path(change: Callable[[ShellCommand, str], str]) -> Callable[[ShellCommand], str | None]:
    """The output function for a program that takes one path and prints a changed path."""

    def output(command: ShellCommand) -> str | None:
        operands = parse_options(command.args).operands
        if len(operands) != 1 or not is_known(operands[0]):
            return None
        result = change(command, operands[0])
        return Glob(result) if isinstance(operands[0], Glob) else result

    return output


_OUTPUTS: dict[str, Callable[[ShellCommand], str | None]] = {
    "echo": _echo,
    "printf": _printf,
    "cat": lambda command: command.stdin if command.args in ((), ("-",)) else None,
    "tee": lambda command: command.stdin,
    "base64": _base64,
    "pwd": lambda command: command.directory,
    "mktemp": _mktemp,
    "date": lambda _: NUMBER,
    "seq": lambda _: NUMBER,
    "uuidgen": lambda _: NUMBER,
    "whoami": lambda command: command.getenv("USER"),
    "dirname": _of_path(_dirname),
    "basename": _of_path(lambda _, path: os.path.basename(path.rstrip("/"))),
    "realpath": _of_path(ShellCommand.path),
    "readlink": _of_path(ShellCommand.path),
    "which": _of_path(lambda _, name: f"/usr/bin/{name}"),
    "command": _of_path(lambda _, name: f"/usr/bin/{name}"),
}


def printed(command: ShellCommand) -> str | None:
    """What the command would print, or None if that is unknown."""
    output = _OUTPUTS.get(command.program)
    return output(command) if output else None
