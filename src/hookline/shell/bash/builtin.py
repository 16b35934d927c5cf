"""The builtins that change what later commands mean."""

from collections.abc import Callable, Sequence

from hookline.shell.bash.state import UNKNOWN_DIRECTORY, State
from hookline.shell.model import resolve, unknown
from hookline.shell.options import parse_options

DECLARERS = frozenset(["export", "local", "declare", "typeset", "readonly"])


def _cd(state: State, args: Sequence[str]) -> None:
    operands = parse_options(args).operands
    name = "HOME" if not operands else "OLDPWD" if operands[0] == "-" else ""
    target = state.get(name) if name else operands[0]
    state.move_to(resolve(state.directory, target) if isinstance(target, str) else UNKNOWN_DIRECTORY)


def _pushd(state: State, args: Sequence[str]) -> None:
    state.stack += (state.directory,)
    _cd(state, args if args and not args[0].startswith("+") else [UNKNOWN_DIRECTORY])


def _popd(state: State, _: Sequence[str]) -> None:
    state.directory = state.stack[-1] if state.stack else UNKNOWN_DIRECTORY
    state.stack, state.fallback = state.stack[:-1], None


def _export(state: State, args: Sequence[str]) -> None:
    for arg in args:
        name, equals, given = arg.partition("=")
        value = state.get(name)
        if name.isidentifier() and (equals or value is not None):
            state.set(name, given if value is None or (equals and value != given) else value, export=True)


def _unset(state: State, args: Sequence[str]) -> None:
    options = parse_options(args)
    for name in options.operands:
        if options.has("f"):
            state.functions.pop(name, None)
        else:
            state.set(name, "")


def _set(state: State, args: Sequence[str]) -> None:
    options = parse_options(args, "o=", in_order=True)
    if options.has("e") or "errexit" in options.values("o"):
        state.exits_on_error = True
    if options.operands and options.operands[0].startswith("+"):
        state.exits_on_error &= "e" not in options.operands[0]
    elif options.operands or options.dashes is not None:
        state.arguments = tuple(options.operands)


def _shift(state: State, args: Sequence[str]) -> None:
    state.arguments = state.arguments[1:] if state.arguments is not None and not args else None


def _alias(state: State, args: Sequence[str]) -> None:
    state.aliases.update(arg.partition("=")[::2] for arg in args if "=" in arg)


def _printf(state: State, args: Sequence[str]) -> None:
    if len(args) > 1 and args[0] == "-v":
        state.set(args[1], unknown(args[1]))


def _leave(state: State, _: Sequence[str]) -> None:
    state.has_left = True


BUILTINS: dict[str, Callable[[State, Sequence[str]], None]] = {
    "cd": _cd,
    "pushd": _pushd,
    "popd": _popd,
    "export": _export,
    "unset": _unset,
    "set": _set,
    "shift": _shift,
    "alias": _alias,
    "printf": _printf,
    "exit": _leave,
    "return": _leave,
    "continue": _leave,
}
