"""What inline Python plainly runs, deletes, prints and writes."""

import ast
import os.path
import re
from collections.abc import Iterator, Sequence

from hookline.shell.inline import Action
from hookline.shell.model import Command, Glob, as_pattern
from hookline.shell.options import names

_RUNNERS = names("system popen run call check_call check_output Popen getoutput")
# The command that does the same to a function's first argument, its first two, or the path that it is a method of.
_ON_ARGUMENT = {"shutil.rmtree": "rm -r", "os.remove": "rm", "os.unlink": "rm", "dotenv.dotenv_values": "cat"}
_ON_TWO = {"shutil.move": "mv", "os.rename": "mv", "os.replace": "mv", "shutil.copy": "cp", "shutil.copyfile": "cp"}
_ON_PATH = {"unlink": "rm", "read_text": "cat", "read_bytes": "cat", "write_text": "tee", "write_bytes": "tee"}
_SAME_PATH = names("Path str abspath realpath resolve absolute expanduser list sorted joinpath")
_ONLY_NAMES = r"""(split|partition)\(\s*['"]=['"][^)]*\)\[0\]|\.keys\(\)"""
_MOST_ITEMS = 32  # of a literal list that a loop runs over


def run_by_python(code: str, arguments: Sequence[str], command: Command) -> Iterator[Action]:
    try:
        tree = ast.parse(code.replace("\\", "\\\\") if _warns(code) else code)
    except (SyntaxError, ValueError, MemoryError):
        return
    prints = ("print" in code or "stdout" in code) and not re.search(_ONLY_NAMES, code)
    for action in _Reader(arguments, command).visit(tree):
        if prints or action[:1] != ("cat",):
            yield action


def _warns(code: str) -> bool:
    """Whether parsing may print a warning about an invalid escape, which would reach the hook's stderr."""
    return any(piece[:1] not in "\n'\"nrt" for piece in code.split("\\")[1:])


class _Reader:
    def __init__(self, arguments: Sequence[str], command: Command) -> None:
        self.arguments = arguments
        self.command = command
        self.values: dict[str, str | None] = {}
        self.imports: dict[str, str] = {}
        self.database: tuple[str, ...] = ()  # the client that stands for the connection last opened
        self.loops = 0

    def visit(self, node: ast.AST) -> Iterator[Action]:
        match node:
            case ast.Import() | ast.ImportFrom():
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self.imports.update((each.asname or each.name, prefix + each.name) for each in node.names)
            case ast.For():
                yield from self._loop(node.target, node.iter, [*node.body])
            case ast.ListComp(generators=[loop]) | ast.GeneratorExp(generators=[loop]):
                yield from self._loop(loop.target, loop.iter, [node.elt])
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from self.visit(child)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            self.values[node.targets[0].id] = self.value(node.value)
        elif isinstance(node, ast.Call) and (action := self._action(node)):
            yield action

    def _loop(self, target: ast.expr, source: ast.expr, body: list[ast.AST]) -> Iterator[Action]:
        yield from self.visit(source)
        items = source.elts if isinstance(source, ast.List | ast.Tuple) and self.loops < 2 else [source]
        self.loops += 1
        for item in items[:_MOST_ITEMS]:
            if isinstance(target, ast.Name):
                self.values[target.id] = self.value(item)
            for statement in body:
                yield from self.visit(statement)
        self.loops -= 1

    def _name(self, node: ast.expr) -> str:
        match node:
            case ast.Attribute(value=ast.Call(func=ast.Name(id="__import__"), args=[ast.Constant(value=str(module))])):
                return f"{module}.{node.attr}"
            case ast.Attribute():
                return f"{self._name(node.value)}.{node.attr}"
            case ast.Name():
                return self.imports.get(node.id, node.id)
        return ""

    def _action(self, call: ast.Call) -> Action | None:
        name = self._name(call.func)
        owner, _, method = name.rpartition(".")
        first, second, *_ = [*map(self.value, call.args), None, None]
        if method in _RUNNERS and owner in ("os", "subprocess") and call.args:
            items = call.args[0].elts if isinstance(call.args[0], ast.List | ast.Tuple) else None
            words = [word for item in items or () if (word := self.value(item)) is not None]
            return first if items is None else tuple(words) if len(words) == len(items) else None
        if name in _ON_ARGUMENT and (path := first or (".env" if "dotenv" in name and not call.args else None)):
            return (*_ON_ARGUMENT[name].split(), "--", path)
        if name in _ON_TWO and first and second:
            return (_ON_TWO[name], "--", first, second)
        if name == "print" and call.args and ast.unparse(call.args[0]) == "sys.stdin.read()":
            return ("cat",)
        if method in ("connect", "create_engine"):
            is_file = owner in ("sqlite3", "duckdb") or (first or "").startswith("sqlite")
            self.database = ("sqlite3", first if first and owner else ":memory:") if is_file else ("psql", "-c")
        if method in ("execute", "executescript") and first and self.database:
            return (*self.database, first)
        path = self.value(call.func.value) if isinstance(call.func, ast.Attribute) else None
        if method == "open" and (file := path or first):
            modes = [first if path else second, *(self.value(k.value) for k in call.keywords if k.arg == "mode")]
            return ("tee" if any(set(mode or "") & set("wax+") for mode in modes) else "cat", "--", file)
        return (_ON_PATH[method], "--", path) if method in _ON_PATH and path else None

    def value(self, node: ast.expr) -> str | None:
        """The string or the path that an expression plainly stands for."""
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Name():
                return self.values.get(node.id)
            case ast.FormattedValue():
                return self.value(node.value)
            case ast.JoinedStr():
                return self._joined(node.values, as_path=False)
            case ast.BinOp(op=ast.Add() | ast.Div()):
                return self._joined([node.left, node.right], as_path=isinstance(node.op, ast.Div))
            case ast.Subscript() if self._name(node.value) == "os.environ":
                return self.command.getenv(self.value(node.slice) or "")
            case ast.Subscript(slice=ast.Constant(value=int(index))) if self._name(node.value) == "sys.argv":
                return self.arguments[index - 1] if 0 < index <= len(self.arguments) else None
            case ast.Call():
                return self._result(node)
        return None

    def _joined(self, nodes: list[ast.expr], as_path: bool) -> str | None:
        known = [part for node in nodes if (part := self.value(node)) is not None]
        if not known or len(known) < len(nodes) or sum(map(len, known)) > 4096:
            return None
        return os.path.join(*known) if as_path else "".join(known)

    def _result(self, call: ast.Call) -> str | None:
        name = self._name(call.func)
        method = name.rpartition(".")[2]
        home = self.command.getenv("HOME")
        if method in ("home", "cwd", "getcwd"):
            return home if method == "home" else "."
        is_function = name.startswith(("os.", "pathlib.", "glob.")) or not isinstance(call.func, ast.Attribute)
        parts = call.args if is_function or not isinstance(call.func, ast.Attribute) else [call.func.value, *call.args]
        if name == "os.path.join" or method in _SAME_PATH:
            path = self._joined(parts, as_path=True) if parts else "."
            return home + path[1:] if home and path and method == "expanduser" and path.split("/")[0] == "~" else path
        if method in ("glob", "rglob", "iglob") and parts and (pattern := self.value(parts[-1])):
            folder = "." if is_function else self.value(parts[0])
            return folder and Glob(os.path.join(as_pattern(folder), "**" if method == "rglob" else "", pattern))
        if name in ("os.getenv", "os.environ.get") and call.args:
            return self.command.getenv(self.value(call.args[0]) or "")
        return None
