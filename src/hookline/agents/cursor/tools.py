"""Cursor's tools, in their neutral form."""

from hookline.agents.hookjson.payload import Fields, absolute, text
from hookline.model.tools import EditCall, FileEdit, OtherCall, ReadCall, SearchCall, ShellCall, ToolCall

SHELLS = ("Shell",)
FILE_TOOLS = ("Write", "Delete", "Read", "Grep")
ALIASES = {"Shell": ("Bash",), "Write": ("Edit",), "Task": ("Agent",)}


def arguments_of(payload: Fields) -> Fields:
    given = payload.get("tool_input")
    return given if isinstance(given, dict) else {}


def named_path(arguments: Fields) -> str:
    """The documents do not give the key."""
    return text(arguments, "file_path") or text(arguments, "path")


def tool_call(payload: Fields, cwd: str) -> ToolCall | None:
    """None if the payload names no tool, or lacks the command or the file that its tool needs."""
    name, arguments = text(payload, "tool_name"), arguments_of(payload)
    plain = ToolCall(name=name, id=text(payload, "tool_use_id"), aliases=ALIASES.get(name, ()), arguments=arguments)
    common, path = vars(plain), absolute(cwd, named_path(arguments))
    match name:
        case "":
            return None
        case "Shell":
            command = arguments.get("command")
            return ShellCall(**common, command=command) if isinstance(command, str) else None
        case "Write" | "Delete":
            edit = FileEdit(path, "delete" if name == "Delete" else "change")
            return EditCall(**common, edits=(edit,)) if path else None
        case "Read":
            return ReadCall(**common, paths=(path,)) if path else None
        case "Grep":
            return SearchCall(**common, pattern=text(arguments, "pattern"), path=path, glob=text(arguments, "glob"))
    return OtherCall(**common, mcp_tool=name.removeprefix("MCP:") if name.startswith("MCP:") else "")
