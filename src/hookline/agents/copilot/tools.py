"""Copilot CLI's tools, in their neutral form. Hooks see Claude Code's names for them, but with other arguments."""

from hookline.agents.hookjson.payload import Fields, absolute, text
from hookline.model.patch import read_patch
from hookline.model.tools import EditCall, FileEdit, OtherCall, ReadCall, SearchCall, ShellCall, ToolCall

SHELLS = ("Bash",)
FILE_TOOLS = ("Edit", "Write", "Read", "Grep")
ALIASES = {"Agent": ("Task",)}


def tool_call(payload: Fields, cwd: str) -> ToolCall | None:
    """None if the payload names no tool, or lacks the command or the file that its tool needs."""
    name, given = text(payload, "tool_name"), payload.get("tool_input")
    if name == "Edit" and isinstance(given, str):
        # A GPT model edits with a patch, which can also make files.
        return EditCall(name=name, aliases=("Write",), arguments={"patch": given}, edits=_patched(given, cwd))
    arguments = given if isinstance(given, dict) else {}
    common = vars(ToolCall(name=name, aliases=ALIASES.get(name, ()), arguments=arguments))
    path = absolute(cwd, text(arguments, "path"))
    match name:
        case "":
            return None
        case "Bash":
            command = arguments.get("command")
            background = arguments.get("mode") == "async" or bool(arguments.get("detach"))
            return ShellCall(**common, command=command, background=background) if isinstance(command, str) else None
        case "Edit" | "Write":
            return EditCall(**common, edits=(FileEdit(path),)) if path else None
        case "Read":
            return ReadCall(**common, paths=(path,)) if path else None
        case "Grep":
            first, *others = _searched(arguments, cwd) or [""]
            return SearchCall(
                **common,
                pattern=text(arguments, "pattern"),
                path=first,
                more_paths=tuple(others),
                glob=text(arguments, "glob"),
                file_type=text(arguments, "type"),
                ignore_case=bool(arguments.get("-i")),
                prints_lines=arguments.get("output_mode") == "content",
            )
    return OtherCall(**common, mcp_tool=mcp_tool(name))


def mcp_tool(name: str) -> str:
    """An MCP tool is named `SERVER-TOOL`, and no built-in tool has a hyphen. Either part may have more hyphens."""
    return name.rpartition("-")[2] if "-" in name else ""


def _patched(patch: str, cwd: str) -> tuple[FileEdit, ...]:
    edits = read_patch(patch)
    return tuple(FileEdit(absolute(cwd, edit.path), edit.action, absolute(cwd, edit.moved_from)) for edit in edits)


def _searched(arguments: Fields, cwd: str) -> list[str]:
    given = arguments.get("paths")
    paths = given if isinstance(given, list) else [given]
    return [absolute(cwd, path) for path in paths if isinstance(path, str) and path]
