"""Finds what inline Python runs, deletes, prints and writes.

The syntax tree is visited in the order in which it would run. Every branch of an `if` is visited. A loop over a
literal list is visited once for each item, and a function is visited again at each call, with its arguments.
"""

import ast
import os.path
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hookline.shell.inline.actions import Action
from hookline.shell.inline.other_languages import run_by_other_language
from hookline.shell.inline.python_values import PythonValues
from hookline.shell.limits import Budget
from hookline.shell.model import ShellCommand, unknown
from hookline.shell.options import names

_FILE_NAME = "<inline code>"
_DELETES_UNKNOWN = ("rm", "-r", "--", unknown("path"))
_RUNNERS = names("system popen run call check_call check_output Popen getoutput")  # in `os` and `subprocess`
# These three tables give the shell command that has the same effect as a function or a method.
_ONE_PATH_FUNCTIONS = {"shutil.rmtree": "rm -r", "os.remove": "rm", "os.unlink": "rm", "dotenv.dotenv_values": "cat"}
_TWO_PATH_FUNCTIONS = {
    **dict.fromkeys(["shutil.move", "os.rename", "os.replace"], "mv"),
    **dict.fromkeys(["shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree"], "cp -r"),
}
_PATH_METHODS = {"unlink": "rm", "read_text": "cat", "read_bytes": "cat", "write_text": "tee", "write_bytes": "tee"}
# Code with `line.split("=")[0]` or `.keys()` prints the names in a file such as `.env`, and not the values.
_ONLY_NAMES = r"""(split|partition)\(\s*['"]=['"][^)]*\)\[0\]|\.keys\(\)"""


def run_by_python(code: str, arguments: Sequence[str], command: ShellCommand, budget: Budget) -> Iterator[Action]:
    # A warning about an invalid escape in the code would reach the hook's stderr.
    warnings.filterwarnings("ignore", module=_FILE_NAME)
    try:
        tree = ast.parse(code, _FILE_NAME)
    except (SyntaxError, ValueError, MemoryError):
        # Another version of Python may still run it, so its plain calls are looked for in the text.
        yield from run_by_other_language(code, "python", command.getenv("HOME") or unknown("HOME"))
        return
    prints = ("print" in code or "stdout" in code) and not re.search(_ONLY_NAMES, code)
    visitor = _PythonVisitor(PythonValues(arguments, command), budget, prints)
    yield from dict.fromkeys(visitor.visit(tree))  # each action once


def _keyword(call: ast.Call, name: str) -> ast.expr | None:
    return next((each.value for each in call.keywords if each.arg == name), None)


class _ResolvedCall(NamedTuple):
    """A call, with the values that are known."""

    node: ast.Call
    name: str  # `shutil.rmtree`
    owner: str  # `shutil`
    method: str  # `rmtree`
    first: str | None  # the first positional argument
    second: str | None


class _PythonVisitor:
    def __init__(self, values: PythonValues, budget: Budget, prints: bool) -> None:
        self.values = values
        self.budget = budget
        self.prints = prints  # If the code prints nothing, reading a file shows nothing.
        self.functions: dict[str, ast.FunctionDef] = {}
        self.database: tuple[str, ...] = ()  # the client command that matches the latest connection
        self.directory = ""  # set by `os.chdir`

    def visit(self, node: ast.AST) -> Iterator[Action]:
        self.budget.step()
        # First the inside of the node, because arguments run before their call.
        match node:
            case ast.Import() | ast.ImportFrom():
                self.values.add_import(node)
            case ast.FunctionDef():
                # The values of its parameters are known only where it is called.
                yield from (action for action in self._function_body(node, []) if action != _DELETES_UNKNOWN)
                self.functions[node.name] = node
            case ast.For():
                yield from self._loop(node.target, node.iter, node.body)
            case ast.ListComp(generators=[loop]) | ast.GeneratorExp(generators=[loop]):
                yield from self._loop(loop.target, loop.iter, [node.elt])
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from self.visit(child)
        # Then the node itself.
        match node:
            case ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=value):
                self.values.assign(target, value)
            case ast.withitem(optional_vars=ast.Name() as target):
                self.values.assign(target, node.context_expr)
            case ast.Call(func=ast.Name(id=name)) if name in self.functions:
                function = self.functions.pop(name)  # removed for now, so that recursion ends
                yield from self._function_body(function, node.args)
                self.functions[name] = function
            case ast.Call():
                yield from self._library_call(node)

    def _function_body(self, function: ast.FunctionDef, arguments: list[ast.expr]) -> Iterator[Action]:
        parameters = ast.Tuple([ast.Name(each.arg) for each in function.args.args])
        with self.values.local_scope():
            self.values.assign(parameters, ast.Tuple(arguments))
            for statement in function.body:
                yield from self.visit(statement)

    def _loop(self, target: ast.expr, source: ast.expr, body: Sequence[ast.AST]) -> Iterator[Action]:
        yield from self.visit(source)
        items = self.values.items(source) or ()
        known_items = [item for item in items if self.values.text(item) or self.values.items(item)]
        # In `for path in glob("*.log")` no item is known, and the variable gets the glob itself.
        for item in known_items or [source]:
            self.values.assign(target, item)
            for statement in body:
                yield from self.visit(statement)

    def _library_call(self, node: ast.Call) -> Iterator[Action]:
        name = self.values.full_name(node.func)
        if name == "os.chdir" and node.args:
            self.directory = self._directory(node.args[0])
        owner, _, method = name.rpartition(".")
        first, second, *_ = [*map(self.values.text, node.args), None, None]
        if name in _ONE_PATH_FUNCTIONS:
            first = first or self.values.text(_keyword(node, "path"))
        call = _ResolvedCall(node, name, owner, method, first, second)
        action = self._program(call) or _file_function(call) or self._sql(call) or self._file_method(call)
        if not action or (action[:1] == ("cat",) and not self.prints):
            return
        if directory := self._directory(_keyword(node, "cwd")):
            argv = ("sh", "-c", action) if isinstance(action, str) else action
            action = ("env", "-C", directory, *argv)
        yield action

    def _directory(self, node: ast.expr | None) -> str:
        """The directory after moving to `node`. A move to an unknown directory is ignored."""
        path = self.values.text(node)
        return os.path.join(self.directory, path) if path else self.directory

    def _program(self, call: _ResolvedCall) -> Action | None:
        """`os.system("...")` and `subprocess.run([...])`."""
        if call.method not in _RUNNERS or call.owner not in ("os", "subprocess") or not call.node.args:
            return None
        items = self.values.items(call.node.args[0])
        if items is None:
            return call.first
        words = [self.values.text(item) for item in items]
        # A git command can be judged by its subcommand and options, even when some of its words are unknown.
        if None in words and words[0] != "git":
            return None
        return tuple(unknown("argument") if word is None else word for word in words)

    def _sql(self, call: _ResolvedCall) -> Action | None:
        """`execute("...")`, as a command for the database that the code connected to."""
        if call.method in ("connect", "create_engine"):
            self.database = _database_client(call)
        elif call.method in ("execute", "executescript") and call.first and self.database:
            return (*self.database, call.first)
        return None

    def _file_method(self, call: _ResolvedCall) -> Action | None:
        """`open(...)`, and the methods of `pathlib.Path`."""
        function = call.node.func
        path = self.values.text(function.value) if isinstance(function, ast.Attribute) else None
        if call.method == "open":
            return self._open(call, path)
        if not path:
            return None
        if call.method in ("rename", "replace") and call.first and len(call.node.args) == 1:  # `str.replace` takes two
            return ("mv", "--", path, call.first)
        if call.method in _PATH_METHODS:
            return (_PATH_METHODS[call.method], "--", path)
        return None

    def _open(self, call: _ResolvedCall, path: str | None) -> Action | None:
        """`path.open(mode)` if there is a path, and otherwise `open(file, mode)`."""
        file = path or call.first or self.values.text(_keyword(call.node, "file"))
        if not file:
            return None
        positional_mode = call.first if path else call.second
        keyword_mode = self.values.text(_keyword(call.node, "mode"))
        mode = set((positional_mode or "") + (keyword_mode or ""))
        if "w" in mode:
            return ("tee", "--", file)
        return ("tee", "-a", "--", file) if mode & set("ax+") else ("cat", "--", file)


def _file_function(call: _ResolvedCall) -> Action | None:
    """The functions that take paths, and `print(sys.stdin.read())`."""
    name, args = call.name, call.node.args
    if name == "dotenv.dotenv_values" and not args:
        return ("cat", "--", ".env")
    if name in _ONE_PATH_FUNCTIONS and call.first:
        return (*_ONE_PATH_FUNCTIONS[name].split(), "--", call.first)
    if name == "shutil.rmtree":
        return _DELETES_UNKNOWN
    if name in _TWO_PATH_FUNCTIONS and call.first and call.second:
        return (*_TWO_PATH_FUNCTIONS[name].split(), "--", call.first, call.second)
    if name == "print" and args and ast.unparse(args[0]) == "sys.stdin.read()":
        return ("cat",)
    return None


def _database_client(call: _ResolvedCall) -> tuple[str, ...]:
    """`sqlite3` represents every database in a local file, and `psql` every server."""
    address = call.first or ""
    if call.owner not in ("sqlite3", "duckdb") and not address.startswith("sqlite"):
        return ("psql", "-c")
    return ("sqlite3", address if address and call.owner else ":memory:")
