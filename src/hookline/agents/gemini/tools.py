"""Gemini CLI's tools and their results, in their neutral form."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from hookline.agents.hookjson.payload import Fields, absolute, objects, text
from hookline.model.tools import EditCall, FileEdit, OtherCall, ReadCall, SearchCall, ShellCall, ToolCall

SHELL = "run_shell_command"
ALIASES = {
    SHELL: ("Bash",),
    "write_file": ("Write",),
    "replace": ("Edit",),
    "read_file": ("Read",),
    "grep_search": ("Grep",),
}
"""So that a rule's `tools` means the same under every agent."""
_MOST_FOLDERS = 500


def table(fields: Fields, key: str) -> Fields:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def tool_call(raw: Fields, workspace: str) -> ToolCall | None:
    name, arguments = text(raw, "tool_name"), table(raw, "tool_input")
    if not name:
        return None
    if mcp := table(raw, "mcp_context"):
        tool = text(mcp, "tool_name")
        alias = f"mcp__{text(mcp, 'server_name')}__{tool}"
        return OtherCall(name=name, aliases=(alias,), arguments=arguments, mcp_tool=tool)
    plain = ToolCall(name=name, aliases=ALIASES.get(name, ()), arguments=arguments)
    return _known_call(plain, workspace) or OtherCall(**vars(plain))


def _known_call(call: ToolCall, workspace: str) -> ToolCall | None:
    arguments, common = call.arguments, vars(call)
    if call.name == SHELL and isinstance(command := arguments.get("command"), str):
        return ShellCall(**common, command=command, background=bool(arguments.get("is_background")))
    if call.name in ("write_file", "replace") and (written := text(arguments, "file_path")):
        paths = [resolved(workspace, written)]
        if call.name == "replace" and not os.path.isabs(written) and not os.path.lexists(paths[0]):
            paths = list(_files_ending_in(workspace, written)) or paths
        return EditCall(**common, edits=tuple(map(FileEdit, paths)))
    if call.name == "read_file" and (path := resolved(workspace, text(arguments, "file_path"))):
        return ReadCall(**common, paths=(path,))
    if call.name == "grep_search":
        pattern = text(arguments, "pattern")
        return SearchCall(
            **common,
            pattern=re.escape(pattern) if arguments.get("fixed_strings") else pattern,
            path=resolved(workspace, text(arguments, "dir_path")),
            glob=text(arguments, "include_pattern"),
            ignore_case=not arguments.get("case_sensitive"),
            prints_lines=not arguments.get("names_only"),
        )
    if call.name == "read_mcp_resource":
        return OtherCall(**common, mcp_tool="read_resource")
    return None


def resolved(workspace: str, path: str) -> str:
    """The file that a tool opens. It decodes a path like a URL, and drops an `@` that no file's name begins with."""
    path = path.replace("\0", "")
    if path.startswith("@") and not os.path.lexists(absolute(workspace, path.partition("/")[0])):
        path = path[1:].lstrip("/")
    if "%" in path and not re.search(r"%(?![0-9A-Fa-f]{2})|%00", path):
        from urllib.parse import unquote

        with suppress(UnicodeDecodeError):
            path = unquote(path, errors="strict")
    return absolute(workspace, path)


def _files_ending_in(workspace: str, ending: str) -> Iterator[str]:
    """If a relative path names no file, `replace` looks for it in the nearest subfolders."""
    folders = [workspace]
    for folder in folders:
        path = os.path.join(folder, os.path.basename(ending))
        if path.endswith(ending) and os.path.isfile(path):
            yield path
        if len(folders) < _MOST_FOLDERS:
            with suppress(OSError), os.scandir(folder) as entries:
                folders += sorted(
                    entry.path
                    for entry in entries
                    if entry.is_dir(follow_symlinks=False) and entry.name not in (".git", "node_modules")
                )


def result_texts(raw: Fields) -> tuple[str, ...]:
    """What the model reads of a result. The rest is for the screen."""
    result = table(raw, "tool_response")
    parts = [*objects(result, "llmContent"), table(result, "llmContent")]
    texts = [text(result, "llmContent"), *(text(part, "text") for part in parts)]
    return tuple(filter(None, [*texts, text(table(result, "error"), "message")]))


def has_failed(raw: Fields) -> bool:
    """A command that fails has no `error`, only a line near the end of its result."""
    result = table(raw, "tool_response")
    ending = text(result, "llmContent")[-300:] if raw.get("tool_name") == SHELL else ""
    status = re.search(r"\n(Exit Code: -?[1-9]\d*|Signal: \w+)\n(Background PIDs.*\n)?Process Group", ending)
    return bool(result.get("error") or status)
