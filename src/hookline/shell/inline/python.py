"""What inline Python plainly runs, deletes, prints and writes."""

import ast
import os.path
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from hookline.shell.inline.scripts import Action
from hookline.shell.limits import Budget
from hookline.shell.model import Glob, ShellCommand, as_pattern, unknown
from hookline.shell.options import names
from hookline.shell.wrappers import split_words

_RUNNERS = names("system popen run call check_call check_output Popen getoutput")
# The command that does the same to a function's first argument, its first two, or the path that it is a method of.
_ON_ARGUMENT = {"shutil.rmtree": "rm -r", "os.remove": "rm", "os.unlink": "rm", "dotenv.dotenv_values": "cat"}
_ON_TWO = {
    **dict.fromkeys(["shutil.move", "os.rename", "os.replace"], "mv"),
    **dict.fromkeys(["shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree"], "cp -r"),
}
_ON_PATH = {"unlink": "rm", "read_text": "cat", "read_bytes": "cat", "write_text": "tee", "write_bytes": "tee"}
_SAME_PATH = names("Path str abspath realpath resolve absolute expanduser list sorted joinpath")
_ONLY_NAMES = r"""(split|partition)\(\s*['"]=['"][^)]*\)\[0\]|\.keys\(\)"""


def run_by_python(code: str, arguments: Sequence[str], command: ShellCommand, budget: Budget) -> Iterator[Action]:
    try:
        tree = ast.parse(code.replace("\\", "\\\\") if _warns(code) else code)
    except (SyntaxError, ValueError, MemoryError):
        return
    prints = ("print" in code or "stdout" in code) and not re.search(_ONLY_NAMES, code)
    yield from dict.fromkeys(_Reader(arguments, command, budget, prints).visit(tree))


def _warns(code: str) -> bool:
    """Whether parsing may print a warning about an invalid escape, which would reach the hook's stderr."""
    return any(piece[:1] not in "\n'\"nrt" for piece in code.split("\\")[1:])


def _keyword(call: ast.Call, name: str) -> ast.expr | None:
    return next((each.value for each in call.keywords if each.arg == name), None)


class _Reader:
    def __init__(self, arguments: Sequence[str], command: ShellCommand, budget: Budget, prints: bool) -> None:
        self.arguments = arguments
        self.command = command
        self.budget = budget
        self.prints = prints  # if not, reading a file shows nothing
        self.values: dict[str, str | None] = {}
        self.collections: dict[str, list[ast.expr] | None] = {}
        self.functions: dict[str, ast.FunctionDef] = {}
        self.imports: dict[str, str] = {}
        self.database: tuple[str, ...] = ()  # the client that stands for the connection last opened
        self.directory = ""  # where `os.chdir` has gone

    def visit(self, node: ast.AST) -> Iterator[Action]:
        self.budget.step()
        match node:
            case ast.Import() | ast.ImportFrom():
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self.imports.update((each.asname or each.name, prefix + each.name) for each in node.names)
            case ast.FunctionDef():
                yield from self._body(node, [])
                self.functions[node.name] = node
            case ast.For():
                yield from self._loop(node.target, node.iter, [*node.body])
            case ast.ListComp(generators=[loop]) | ast.GeneratorExp(generators=[loop]):
                yield from self._loop(loop.target, loop.iter, [node.elt])
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from self.visit(child)
        match node:
            case ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=value):
                self._bind(target, value)
            case ast.Call(func=ast.Name(id=name)) if name in self.functions:
                function = self.functions.pop(name)  # so that it cannot recur
                yield from self._body(function, node.args)
                self.functions[name] = function
            case ast.Call():
                yield from self._call(node)

    def _bind(self, target: ast.expr, source: ast.expr | None) -> None:
        if isinstance(target, ast.Name):
            self.values[target.id], self.collections[target.id] = self.value(source), self._items(source)
        elif isinstance(target, ast.Tuple):
            for each, item in zip_longest(target.elts, (self._items(source) or [])[: len(target.elts)]):
                self._bind(each, item)

    def _body(self, function: ast.FunctionDef, given: list[ast.expr]) -> Iterator[Action]:
        outer = self.values, self.collections
        self.values, self.collections = dict(self.values), dict(self.collections)
        self._bind(ast.Tuple([ast.Name(each.arg) for each in function.args.args]), ast.Tuple(given))
        for statement in function.body:
            yield from self.visit(statement)
        self.values, self.collections = outer

    def _loop(self, target: ast.expr, source: ast.expr, body: list[ast.AST]) -> Iterator[Action]:
        yield from self.visit(source)
        named = [item for item in self._items(source) or () if self.value(item) or self._items(item)]
        for item in named or [source]:
            self._bind(target, item)
            for statement in body:
                yield from self.visit(statement)

    def _items(self, node: ast.expr | None) -> list[ast.expr] | None:
        """What a collection that is spelt out holds."""
        match node:
            case ast.List() | ast.Tuple() | ast.Set():
                return node.elts
            case ast.Dict():  # as its `items()`
                return [ast.Tuple([key, value]) for key, value in zip(node.keys, node.values, strict=True) if key]
            case ast.Name():
                return self.collections.get(node.id)
            case ast.Call(func=ast.Attribute(attr="items", value=mapping)):
                return self._items(mapping)
            case ast.Call(func=ast.Attribute(attr="split", value=owner), args=args) if len(args) <= 1:
                text = self.value(args[0] if args and self._name(owner) == "shlex" else None if args else owner)
                return [ast.Constant(word) for word in split_words(text)] if text else None
        return None

    def _name(self, node: ast.expr) -> str:
        match node:
            case ast.Attribute(value=ast.Call(func=ast.Name(id="__import__"), args=[ast.Constant(value=str(module))])):
                return f"{module}.{node.attr}"
            case ast.Attribute():
                return f"{self._name(node.value)}.{node.attr}"
            case ast.Name():
                return self.imports.get(node.id, node.id)
        return ""

    def _call(self, call: ast.Call) -> Iterator[Action]:
        if self._name(call.func) == "os.chdir" and call.args:
            self.directory = self._directory(call.args[0])
        action = self._action(call)
        if not action or (action[:1] == ("cat",) and not self.prints):
            return
        if directory := self._directory(_keyword(call, "cwd")):
            action = ("env", "-C", directory, *(("sh", "-c", action) if isinstance(action, str) else action))
        yield action

    def _directory(self, node: ast.expr | None) -> str:
        """A directory that the code computes is left out, as a path that it computes is."""
        return os.path.join(self.directory, path) if (path := self.value(node)) else self.directory

    def _program(self, node: ast.expr) -> Action | None:
        if (items := self._items(node)) is None:
            return self.value(node)
        words = [self.value(item) for item in items]
        # Git is judged by its form, so it needs no more than some of its words.
        if None in words and words[0] != "git":
            return None
        return tuple(unknown("argument") if word is None else word for word in words)

    def _action(self, call: ast.Call) -> Action | None:
        name = self._name(call.func)
        owner, _, method = name.rpartition(".")
        first, second, *_ = [*map(self.value, call.args), None, None]
        if method in _RUNNERS and owner in ("os", "subprocess") and call.args:
            return self._program(call.args[0])
        if name in _ON_ARGUMENT and (path := first or (".env" if "dotenv" in name and not call.args else None)):
            return (*_ON_ARGUMENT[name].split(), "--", path)
        if name in _ON_TWO and first and second:
            return (*_ON_TWO[name].split(), "--", first, second)
        if name == "print" and call.args and ast.unparse(call.args[0]) == "sys.stdin.read()":
            return ("cat",)
        if method in ("connect", "create_engine"):
            is_file = owner in ("sqlite3", "duckdb") or (first or "").startswith("sqlite")
            self.database = ("sqlite3", first if first and owner else ":memory:") if is_file else ("psql", "-c")
        if method in ("execute", "executescript") and first and self.database:
            return (*self.database, first)
        path = self.value(call.func.value) if isinstance(call.func, ast.Attribute) else None
        if method in ("rename", "replace") and path and first and len(call.args) == 1:
            return ("mv", "--", path, first)
        if method == "open" and (file := path or first or self.value(_keyword(call, "file"))):
            modes = [first if path else second, self.value(_keyword(call, "mode"))]
            return ("tee" if any(set(mode or "") & set("wax+") for mode in modes) else "cat", "--", file)
        return (_ON_PATH[method], "--", path) if method in _ON_PATH and path else None

    def value(self, node: ast.expr | None) -> str | None:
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
        if method == "iterdir" and parts and (folder := self.value(parts[0])):
            return Glob(os.path.join(as_pattern(folder), "*"))
        if name in ("os.getenv", "os.environ.get") and call.args:
            return self.command.getenv(self.value(call.args[0]) or "")
        return None
