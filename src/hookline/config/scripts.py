"""The scripts that a rule's `run` starts."""

from functools import lru_cache

from hookline.shell import ShellCommand, analyse, is_literal, parse_options, unwrapped

_SHELLS = ("sh", "bash", "zsh", "source", ".")


@lru_cache(maxsize=256)
def scripts_of(run: str, directory: str, root: str, home: str) -> tuple[str, ...]:
    """Their absolute paths, if the command runs in `directory`. The files that it merely checks are not among them."""
    known = {"HOME": home, "HOOKLINE_ROOT": root, "HOOKLINE_DIR": directory}
    commands = analyse(run, directory, known).commands
    paths = (command.path(word) for command in commands if (word := _script_word(command)))
    return tuple(path for path in paths if is_literal(path))


def _script_word(command: ShellCommand) -> str | None:
    if command.program in _SHELLS:
        options = parse_options(command.args, "o= O=", in_order=True, exact=True)
        return None if options.has("c", "s") else next(iter(options.operands), None)
    inner = unwrapped(command)
    is_file = inner is not command and "-m" not in command.args and "." in inner.program
    return inner.argv[0] if inner.argv and (is_file or "/" in inner.argv[0]) else None
