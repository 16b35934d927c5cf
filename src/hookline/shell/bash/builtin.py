"""The builtins that change what later commands mean."""

from collections.abc import Callable, Sequence

from hookline.shell.bash.state import UNKNOWN_DIRECTORY, ShellState
from hookline.shell.model import resolve, unknown
from hookline.shell.options import parse_options

DECLARERS = frozenset(["export", "local", "declare", "typeset", "readonly"])


def _cd(state: ShellState, args: Sequence[str]) -> None:
    operands = parse_options(args).operands
    if not operands:
        target = state.get("HOME")
    elif operands[0] == "-":
        target = state.get("OLDPWD")
    else:
        target = operands[0]
    state.move_to(resolve(state.directory, target) if isinstance(target, str) else UNKNOWN_DIRECTORY)


def _pushd(state: ShellState, args: Sequence[str]) -> None:
    state.stack += (state.directory,)
    _cd(state, args if args and not args[0].startswith("+") else [UNKNOWN_DIRECTORY])


def _popd(state: ShellState, _: Sequence[str]) -> None:
    state.directory = state.stack[-1] if state.stack else UNKNOWN_DIRECTORY
    state.stack = state.stack[:-1]
    state.fallback = None


def _export(state: ShellState, args: Sequence[str]) -> None:
    for arg in args:
        name, equals, given = arg.partition("=")
        value = state.get(name)
        if equals and value != given:  # If they are equal, keep the stored value, which may be a `Glob`.
            value = given
        if name.isidentifier() and value is not None:
            state.set(name, value, export=True)


def _unset(state: ShellState, args: Sequence[str]) -> None:
    options = parse_options(args)
    for name in options.operands:
        if options.has("f"):
            state.functions.pop(name, None)
        else:
            state.set(name, "")


def _set(state: ShellState, args: Sequence[str]) -> None:
    options = parse_options(args, "o=", in_order=True)
    if options.has("e") or "errexit" in options.values("o"):
        state.exits_on_error = True
    if options.operands and options.operands[0].startswith("+"):
        if "e" in options.operands[0]:  # `set +e`
            state.exits_on_error = False
    elif options.operands or options.dashes is not None:
        state.arguments = tuple(options.operands)


def _shift(state: ShellState, args: Sequence[str]) -> None:
    state.arguments = state.arguments[1:] if state.arguments is not None and not args else None


def _alias(state: ShellState, args: Sequence[str]) -> None:
    for arg in args:
        name, equals, text = arg.partition("=")
        if equals:
            state.aliases[name] = text


def _printf(state: ShellState, args: Sequence[str]) -> None:
    if len(args) > 1 and args[0] == "-v":
        state.set(args[1], unknown(args[1]))


def _exit(state: ShellState, _: Sequence[str]) -> None:
    state.has_exited = True


BUILTINS: dict[str, Callable[[ShellState, Sequence[str]], None]] = {
    "cd": _cd,
    "pushd": _pushd,
    "popd": _popd,
    "export": _export,
    "unset": _unset,
    "set": _set,
    "shift": _shift,
    "alias": _alias,
    "printf": _printf,
    "exit": _exit,
    "return": _exit,
    "continue": _exit,
}
