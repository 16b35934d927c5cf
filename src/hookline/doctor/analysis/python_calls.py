"""What the calls of Python's standard library do, as far as a hook's reply depends on them."""

import ast
import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hookline.doctor.analysis import values
from hookline.doctor.analysis.literal import as_json
from hookline.doctor.analysis.shell_commands import run_program
from hookline.doctor.analysis.steps import NOWHERE, Frame, Leave, Open, ProgramCall, Say, Stream
from hookline.doctor.analysis.values import HOME, made_from

if TYPE_CHECKING:
    from hookline.doctor.analysis.python import Python


@dataclass(frozen=True)
class Module:
    """Anything that is known only by its dotted name."""

    name: str


@dataclass(frozen=True)
class File:
    path: str
    mode: str


ENVIRON = Module("os.environ")
_STDIN = (Module("sys.stdin"), Module("sys.stdin.buffer"))
_EXITS = ("sys.exit", "exit", "quit", "os._exit", "SystemExit")
_SAME_VALUE = (
    "json.loads",
    "str",
    "int",
    "pathlib.Path",
    "os.path.abspath",
    "os.path.realpath",
    "os.path.normpath",
    "dict",
)
_SAME_OWNER = ("strip", "rstrip", "resolve", "absolute", "decode", "encode", "copy", "as_posix")
_SEARCHES = ("re.search", "re.match", "re.fullmatch", "re.findall")
_SUBPROCESS = r"subprocess\.(run|call|check_call|check_output|Popen)|os\.(system|popen)"


def text(value: Any) -> str:
    """The value as `print` would show it."""
    return made_from() if isinstance(value, Module | File) else str(value)


def attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Module):
        return Module(f"{owner.name}.{name}")
    if name == "value" and isinstance(owner, int | str):
        return owner
    if name == "parent" and isinstance(owner, str) and "/" in owner:
        return os.path.dirname(owner)
    return made_from(text(owner), "⟦mtime⟧" * (name == "st_mtime"))


def as_dict(named: dict[str, Any]) -> Any:
    """Keyword arguments, among which "" holds what `**` adds."""
    more = named.get("", {})
    return {key: named[key] for key in named if key} | more if isinstance(more, dict) else made_from(text(named))


def leave_with(script: "Python", frame: Frame, node: ast.expr | None) -> None:
    """`sys.exit(node)`"""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in script.functions:
        args = [script.value(arg, frame) for arg in node.args]
        script.call_function(script.functions[node.func.id], args, {}, frame, exits=True)
        node = None
    status = script.value(node, frame)
    script.exit_where_chosen(frame, status)
    if isinstance(status, str) and values.words_of(status).strip("…"):
        script.say(frame, status, frame.err)
        status = 1
    if isinstance(node, ast.Attribute) and node.attr == "returncode" and values.comes_from(script.status, "status-1"):
        script.exit(script.arm(frame, script.number(), 0, script.status), 1)
        status = 0
    code = status if isinstance(status, int) else 0 if status is None else None
    if script.caught and code == 2:
        script.add(Leave(script.at(frame), frame.process, code, "a bare `except`, which catches SystemExit"))
    else:
        script.exit(frame, code)


def call(script: "Python", node: ast.Call, frame: Frame) -> Any:
    method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
    owner = script.value(node.func.value if isinstance(node.func, ast.Attribute) else node.func, frame)
    name = ".".join(filter(None, (owner.name, method))) if isinstance(owner, Module) else ""
    if name in _EXITS:
        leave_with(script, frame, node.args[0] if node.args else None)
        return None
    outer = script.either
    script.either = outer or script.number() * (method == "get" and len(node.args) > 1)
    args = [script.value(arg, frame) for arg in node.args]
    named = {keyword.arg or "": script.value(keyword.value, frame) for keyword in node.keywords}
    script.move_to(node.lineno)
    if args and (method == "get" or name == "os.getenv"):
        default = text(args[1]) if len(args) > 1 else None
        found = script.item_of(ENVIRON if name == "os.getenv" else owner, args[0], frame, default)
        script.either = outer
        return found
    script.either = outer
    if name in script.functions:
        return script.call_function(script.functions[name], args, named, frame)
    if name:
        return _function(script, frame, name, args, named)
    if isinstance(node.func, ast.Attribute) and method in ("update", "setdefault", "pop"):
        script.changed(node.func.value)
    if isinstance(owner, list) and method in ("append", "extend"):
        owner.append(
            args[0] if args and args[0] == values.PAYLOAD else made_from(*map(text, args), script.verdict(frame))
        )
    elif isinstance(owner, dict) and method in ("update", "setdefault") and isinstance(node.func, ast.Attribute):
        script.names[ast.unparse(node.func.value)] = made_from(text(owner))
    return _method(script, frame, owner, method, args)


def _function(script: "Python", frame: Frame, name: str, args: list[Any], named: dict[str, Any]) -> Any:
    first = args[0] if args else ""
    if name == "print":
        line = " ".join(map(text, args)) + text(named.get("end", "\n"))
        _write(script, frame, named.get("file", Module("sys.stdout")), line)
    elif found := re.fullmatch(r"(sys\.std(?:out|err))(?:\.buffer)?\.write", name):
        _write(script, frame, Module(found[1]), text(first))
    elif name == "json.dump" and len(args) > 1:
        _write(script, frame, args[1], _encoded(script, first))
    elif name == "json.dumps":
        return made_from("⟦env:*⟧") if first == ENVIRON else _encoded(script, first)
    elif name == "dict" and named:
        return as_dict(named) if not args else made_from(text(first), text(named))
    elif name == "json.load":
        return _read(script, frame, first)
    elif found := re.fullmatch(r"(sys\.stdin(?:\.buffer)?)\.read(?:lines?)?", name):
        return _read(script, frame, Module(found[1]))
    elif name == "input":
        if args:
            script.asks(frame)
        return script.take_input(frame, "text")
    elif name == "open":
        return _STDIN[1] if first == 0 else File(text(first), text(args[1] if args[1:] else named.get("mode", "r")))
    elif name in _SAME_VALUE and len(args) == 1:
        return first
    elif re.fullmatch(_SUBPROCESS, name):
        return _subprocess(script, frame, name, first, named)
    elif name in _SEARCHES and len(args) > 1:
        patterns = [first] if isinstance(first, str) and values.known(first) else script.literals or [text(first)]
        anchored = all(re.match(r"\^?[\w\\]" if "match" in name else r"\^[\w\\]", each) for each in patterns)
        script.compare(frame, text(args[1]), "prefix" if anchored else "search", patterns)
    elif name == "time.sleep":
        script.add(ProgramCall(script.at(frame), ("sleep", text(first))))
    elif re.fullmatch(r"urllib\.request\.urlopen|(requests|httpx)\.(post|get|put)", name):
        script.add(ProgramCall(script.at(frame), ("curl", *map(text, (*args, *named.values()))), ("python",)))
    elif name == "shutil.which":
        script.sketch.probed.add(text(first))
        return "⟦? probe⟧"
    else:
        return _path_function(script, frame, name, [text(arg) for arg in args] or [""])
    return made_from(*map(text, args))


def _encoded(script: "Python", value: Any) -> str:
    ways = [(arms, as_json(each)) for arms, each in script.ways_of(value) if isinstance(each, dict)]
    return script.choice(as_json(value), ways) if ways else as_json(value)


def _path_function(script: "Python", frame: Frame, name: str, args: list[str]) -> Any:
    match name:
        case "os.path.join" | "pathlib.Path":
            return os.path.join(*args) or "."
        case "os.path.dirname" if "/" in args[0]:
            return os.path.dirname(args[0])
        case "os.path.expanduser":
            return re.sub("^~", HOME, args[0])
        case "pathlib.Path.home":
            return HOME
        case "tempfile.gettempdir":
            return "/tmp"
        case "os.getcwd" | "pathlib.Path.cwd":
            return script.cwd or "."
        case "os.chdir":
            script.cwd = args[0]
        case "os.path.exists" | "os.path.isfile":
            return _method(script, frame, args[0], "exists", [])
    return made_from(*args, "⟦mtime⟧" * name.endswith("getmtime"))


def _method(script: "Python", frame: Frame, owner: Any, name: str, args: list[Any]) -> Any:
    first = args[0] if args else ""
    if isinstance(owner, File):
        if name.startswith("write"):
            _write(script, frame, owner, text(first))
        return _read(script, frame, owner) if name.startswith("read") else made_from()
    if not isinstance(owner, str):
        return made_from(text(owner))
    if (
        name == "decode"
        and owner == values.PAYLOAD
        and re.fullmatch(r"(?i)cp\d+|ascii|latin.?1|shift.?jis|sjis", text(first))
    ):
        script.flaw(frame, "encoding", f"It decodes as {first}, and the payload is UTF-8.")
    match name:
        case _ if name in _SAME_OWNER:
            return owner
        case "expanduser":
            return re.sub("^~", HOME, owner)
        case "open":
            return File(owner, text(first or "r"))
        case "read_text" | "read_bytes":
            return script.read_file(frame, owner)
        case "write_text" | "write_bytes" | "touch":
            _write(script, frame, File(owner, "w"), text(first))
        case "exists" | "is_file":
            script.sketch.probed.add(owner)
            script.add(Open(script.at(frame), owner, tests=True))
            return made_from(owner, "⟦probe⟧")
        case "startswith" | "endswith":
            options = first if isinstance(first, list) else [first] if values.known(text(first)) else script.literals
            script.compare(frame, owner, "prefix" if name == "startswith" else "search", map(text, options))
        case "search" | "match":
            script.compare(frame, text(first), "search", [owner])
    return made_from(owner, *map(text, args))


def _read(script: "Python", frame: Frame, source: Any) -> str:
    if source in _STDIN:
        return script.take_input(frame, "text" if source == _STDIN[0] else "")
    return script.read_file(frame, source.path) if isinstance(source, File) else made_from()


def _write(script: "Python", frame: Frame, target: Any, line: str) -> None:
    if isinstance(target, File):
        script.say(frame._replace(appends="a" in target.mode), line, script.stream(frame, target.path))
    elif isinstance(target, Module) and target.name in ("sys.stdout", "sys.stderr"):
        stream, fork = frame.out if target.name == "sys.stdout" else frame.err, script.number()
        replies = [(arms, each) for arms, each in script.ways_of(line.rstrip("\n")) if str(each).startswith('{"')]
        for side, (arms, reply) in enumerate(replies):
            script.say(script.arm(frame, fork, side, arms[-1].test if arms else ""), str(reply), stream)
        # The other ways may be anything.
        script.say(script.arm(frame, fork, len(replies), "", otherwise=True) if replies else frame, line, stream)


def _subprocess(script: "Python", frame: Frame, name: str, command: Any, named: dict[str, Any]) -> str:
    argv = [text(word) for word in command] if isinstance(command, list) else text(command).split()
    if (named.get("shell") is True or name.startswith("os.")) and re.search("⟦in:(tool_input|prompt)", text(command)):
        script.flaw(frame, "injection", "It puts the payload's text into a shell command, where it becomes code.")
    captured: list[Say] = []
    silent = named.get("capture_output") is True or name.endswith(("check_output", "popen"))
    out: Stream = captured if silent or "stdout" in named else frame.out
    err: Stream = NOWHERE if silent or "stderr" in named else frame.err
    waits = not name.endswith("Popen") or bool(re.search(r"\.(wait|communicate)\(", script.sketch.code))
    frame = frame._replace(out=out, err=err, stdin=text(named.get("input", "")), fate="tested")
    outer, script.cwd = script.cwd, text(named["cwd"]) if named.get("cwd") else script.cwd
    if argv:
        run_program(script, frame._replace(background=frame.background or not waits), argv)
    script.cwd = outer
    return made_from(*(say.text for say in captured))
