"""The values of simple Python expressions, found without running the code. An unknown value is `None`."""

import ast
import os.path
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from hookline.shell.model import Glob, ShellCommand, as_pattern
from hookline.shell.options import names, split_words

# For our purpose, these functions and methods return the path that they were given.
_SAME_PATH = names("Path str abspath realpath resolve absolute expanduser list sorted joinpath")
_MAX_LENGTH = 4096  # Without a limit, repeating `a = a + a` would fill the memory.


class PythonValues:
    """What the names in a piece of Python code mean at one point in it."""

    def __init__(self, arguments: Sequence[str], command: ShellCommand) -> None:
        self.arguments = arguments  # `sys.argv[1:]`
        self.command = command
        self.strings: dict[str, str | None] = {}
        self.collections: dict[str, list[ast.expr] | None] = {}
        self.imports: dict[str, str] = {}

    def add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            self.imports[alias.asname or alias.name] = prefix + alias.name

    def assign(self, target: ast.expr, source: ast.expr | None) -> None:
        if isinstance(target, ast.Name):
            text, items = self.text(source), self.items(source)
            self.strings[target.id] = text
            self.collections[target.id] = items
        elif isinstance(target, ast.Tuple):
            sources = (self.items(source) or [])[: len(target.elts)]
            for each, item in zip_longest(target.elts, sources):
                self.assign(each, item)

    @contextmanager
    def local_scope(self) -> Iterator[None]:
        outer = self.strings, self.collections
        self.strings, self.collections = dict(self.strings), dict(self.collections)
        yield
        self.strings, self.collections = outer

    def full_name(self, node: ast.expr) -> str:
        """For example `shutil.rmtree`, however it was imported."""
        match node:
            case ast.Attribute(value=ast.Call(func=ast.Name(id="__import__"), args=[ast.Constant(value=str(module))])):
                return f"{module}.{node.attr}"
            case ast.Attribute():
                return f"{self.full_name(node.value)}.{node.attr}"
            case ast.Name():
                return self.imports.get(node.id, node.id)
        return ""

    def items(self, node: ast.expr | None) -> list[ast.expr] | None:
        """The items of a collection that is written out in the code. A dict gives its (key, value) pairs."""
        match node:
            case ast.List() | ast.Tuple() | ast.Set():
                return node.elts
            case ast.Dict():
                return [ast.Tuple([key, value]) for key, value in zip(node.keys, node.values, strict=True) if key]
            case ast.Name():
                return self.collections.get(node.id)
            case ast.Call(func=ast.Attribute(attr="items", value=mapping)):
                return self.items(mapping)
            case ast.Call(func=ast.Attribute(attr="split", value=owner), args=[]):
                return self._words(owner)
            case ast.Call(func=ast.Attribute(attr="split", value=owner), args=[text]):
                return self._words(text) if self.full_name(owner) == "shlex" else None
        return None

    def _words(self, node: ast.expr) -> list[ast.expr] | None:
        text = self.text(node)
        return [ast.Constant(word) for word in split_words(text)] if text else None

    def text(self, node: ast.expr | None) -> str | None:
        """The string or the path that an expression gives."""
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Name():
                return self.strings.get(node.id)
            case ast.FormattedValue():
                return self.text(node.value)
            case ast.JoinedStr():
                return self._joined(node.values, as_path=False)
            case ast.BinOp(op=ast.Add() | ast.Div()):
                return self._joined([node.left, node.right], as_path=isinstance(node.op, ast.Div))
            case ast.Subscript() if self.full_name(node.value) == "os.environ":
                return self._getenv(node.slice)
            case ast.Subscript(slice=ast.Constant(value=int(index))) if self.full_name(node.value) == "sys.argv":
                return self.arguments[index - 1] if 0 < index <= len(self.arguments) else None
            case ast.Call():
                return self._result(node)
        return None

    def _getenv(self, name: ast.expr) -> str | None:
        return self.command.getenv(self.text(name) or "")

    def _joined(self, nodes: list[ast.expr], as_path: bool) -> str | None:
        known = [part for node in nodes if (part := self.text(node)) is not None]
        if not known or len(known) < len(nodes) or sum(map(len, known)) > _MAX_LENGTH:
            return None
        return os.path.join(*known) if as_path else "".join(known)

    def _result(self, call: ast.Call) -> str | None:
        name = self.full_name(call.func)
        method = name.rpartition(".")[2]
        # `path.resolve()` and `os.path.realpath(path)` have the same inputs: the object counts as the first one.
        owner = None
        if isinstance(call.func, ast.Attribute) and not name.startswith(("os.", "pathlib.", "glob.")):
            owner = call.func.value
        inputs = [owner, *call.args] if owner else call.args

        if method == "home":
            return self.command.getenv("HOME")
        if method in ("mkdtemp", "TemporaryDirectory"):
            return "/tmp/tmp.XXXXXXXXXX"
        if method == "gettempdir":
            return "/tmp"
        if method in ("cwd", "getcwd"):
            return "."
        if name == "os.path.join" or method in _SAME_PATH:
            path = self._joined(inputs, as_path=True) if inputs else "."
            return self._expand_user(path) if method == "expanduser" else path
        if not inputs:
            return None
        if method in ("glob", "rglob", "iglob"):
            return self._glob(owner, inputs[-1], recursive=method == "rglob")
        if method == "iterdir":
            return self._glob(inputs[0], ast.Constant("*"), recursive=False) or None
        if name in ("os.getenv", "os.environ.get"):
            return self._getenv(inputs[0])
        return None

    def _expand_user(self, path: str | None) -> str | None:
        home = self.command.getenv("HOME")
        if home and path and path.split("/")[0] == "~":
            return home + path[1:]
        return path

    def _glob(self, folder_node: ast.expr | None, pattern_node: ast.expr, recursive: bool) -> str | None:
        pattern = self.text(pattern_node)
        if not pattern:
            return None
        folder = self.text(folder_node) if folder_node else "."
        return folder and Glob(os.path.join(as_pattern(folder), "**" if recursive else "", pattern))
