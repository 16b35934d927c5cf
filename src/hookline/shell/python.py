"""What inline Python plainly runs, deletes, prints and writes."""

import ast
import os.path
from collections.abc import Iterator

from hookline.shell.model import Command, Glob, as_pattern

_RUNNERS = frozenset(["system", "popen", "run", "call", "check_call", "check_output", "Popen", "getoutput"])
_ON_ARGUMENT = {
    "shutil.rmtree": "rm -r",
    "rmtree": "rm -r",
    "os.remove": "rm",
    "os.unlink": "rm",
    "dotenv_values": "cat",
    "dotenv.dotenv_values": "cat",
}
_ON_PATH = {"unlink": "rm", "read_text": "cat", "read_bytes": "cat", "write_text": "tee", "write_bytes": "tee"}
_ON_TWO = {"shutil.move": "mv", "os.rename": "mv", "os.replace": "mv", "shutil.copy": "cp", "shutil.copyfile": "cp"}
_SAME_PATH = frozenset(["Path", "str", "abspath", "realpath", "resolve", "absolute", "expanduser", "list", "sorted"])


def run_by_python(code: str, command: Command) -> Iterator[str | tuple[str, ...]]:
    try:
        tree = ast.parse(code.replace("\\", "\\\\") if _warns(code) else code)
    except (SyntaxError, ValueError, MemoryError):
        return
    values = _Values(command)
    prints = "print" in code or "stdout" in code
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Call | ast.Assign | ast.For | ast.comprehension)]
    for node in sorted(nodes, key=_position):
        if isinstance(node, ast.Call):
            action = _action(node, values)
            if action and (prints or action[0] != "cat"):
                yield action
        else:
            target, value = (node.targets[0], node.value) if isinstance(node, ast.Assign) else (node.target, node.iter)
            if isinstance(target, ast.Name):
                values.names[target.id] = values.of(value)


def _warns(code: str) -> bool:
    """Whether parsing may print a warning about an invalid escape, which would reach the hook's stderr."""
    return any(piece[:1] not in "\n'\"nrt" for piece in code.split("\\")[1:])


def _position(node: ast.Call | ast.Assign | ast.For | ast.comprehension) -> tuple[int, int]:
    if isinstance(node, ast.comprehension):  # it binds its name before the expression to its left runs
        return node.iter.lineno, -1
    return node.lineno, node.col_offset


def _name(function: ast.expr) -> str:
    if isinstance(function, ast.Attribute):
        owner = function.value
        if isinstance(owner, ast.Call) and _name(owner.func) == "__import__" and owner.args:
            return f"{getattr(owner.args[0], 'value', '')}.{function.attr}"
        return f"{_name(owner)}.{function.attr}"
    return function.id if isinstance(function, ast.Name) else ""


def _action(call: ast.Call, values: "_Values") -> str | tuple[str, ...] | None:
    name = _name(call.func)
    owner, _, method = name.rpartition(".")
    args = [values.of(arg) for arg in call.args]
    first = args[0] if args else None
    if method in _RUNNERS and owner in ("", "os", "subprocess", "sp") and call.args:
        if not isinstance(call.args[0], ast.List | ast.Tuple):
            return first
        words = [values.of(item) for item in call.args[0].elts]
        return None if None in words else tuple(word for word in words if word is not None)
    first = first or (".env" if method == "dotenv_values" and not call.args else None)
    if name in _ON_ARGUMENT and first:
        return (*_ON_ARGUMENT[name].split(), "--", first)
    if name in _ON_TWO and first and len(args) > 1 and args[1]:
        return (_ON_TWO[name], "--", first, args[1])
    path = values.of(call.func.value) if isinstance(call.func, ast.Attribute) else None
    if method == "open" and (file := path or first):
        modes = [*args[0 if path else 1 :][:1], *(values.of(k.value) for k in call.keywords if k.arg == "mode")]
        return ("tee" if any(set(mode or "") & set("wax+") for mode in modes) else "cat", "--", file)
    return (_ON_PATH[method], "--", path) if method in _ON_PATH and path else None


class _Values:
    """The strings and paths that expressions plainly stand for."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.names: dict[str, str | None] = {}

    def of(self, node: ast.expr) -> str | None:
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Name():
                return self.names.get(node.id)
            case ast.FormattedValue():
                return self.of(node.value)
            case ast.JoinedStr():
                return self._joined("", node.values)
            case ast.BinOp(op=ast.Add() | ast.Div()):
                return self._joined("/" if isinstance(node.op, ast.Div) else "", [node.left, node.right])
            case ast.Subscript() if _name(node.value).endswith("environ"):
                return self.command.getenv(self.of(node.slice) or "")
            case ast.Call():
                return self._result(node)
        return None

    def _joined(self, separator: str, nodes: list[ast.expr]) -> str | None:
        parts = [self.of(node) for node in nodes]
        known = [part for part in parts if part is not None]
        if not parts or len(known) < len(parts) or sum(map(len, known)) > 4096:
            return None
        return os.path.join(*known) if separator else "".join(known)

    def _result(self, call: ast.Call) -> str | None:
        name = _name(call.func)
        method = name.rpartition(".")[2]
        receiver = self.of(call.func.value) if isinstance(call.func, ast.Attribute) else None
        if method in ("home", "cwd", "getcwd"):
            return self.command.getenv("HOME") if method == "home" else "."
        if name.endswith("path.join") or method in _SAME_PATH:
            path = self._joined("/", call.args) if call.args else receiver or ("." if method == "Path" else None)
            is_home = path and method == "expanduser" and path.partition("/")[0] == "~"
            return (self.command.getenv("HOME") or "~") + path[1:] if path and is_home else path
        first = self.of(call.args[0]) if call.args else None
        if first and method in ("glob", "rglob", "iglob") and (receiver or name.startswith(("glob", "iglob"))):
            return Glob(os.path.join(as_pattern(receiver or "."), "**" if method == "rglob" else "", first))
        return self.command.getenv(first) if first and name.endswith(("getenv", "environ.get")) else None
