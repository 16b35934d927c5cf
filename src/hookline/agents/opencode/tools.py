"""OpenCode's tools, in their neutral form."""

import re
from collections.abc import Iterable
from dataclasses import replace

from hookline.agents.hookjson.payload import absolute, text
from hookline.model.patch import read_patch
from hookline.model.tools import EditCall, FileEdit, OtherCall, ReadCall, SearchCall, ShellCall, ToolCall

ALIASES = {
    "bash": ("Bash",),
    "edit": ("Edit",),
    "write": ("Write",),
    "apply_patch": ("Edit", "Write"),
    "read": ("Read",),
    "grep": ("Grep",),
    "glob": ("Glob",),
    "task": ("Agent",),
    "webfetch": ("WebFetch",),
}
"""So that a rule's `tools` needs only one name for all agents."""


def neutral_call(call: ToolCall, cwd: str, servers: Iterable[str]) -> ToolCall:
    """`servers` are the names of the MCP servers in the user's settings."""
    arguments, common = call.arguments, vars(call)
    path = absolute(cwd, text(arguments, "filePath"))
    if call.name == "bash" and isinstance(command := arguments.get("command"), str):
        return ShellCall(**common, command=command)
    if call.name in ("edit", "write") and path:
        return EditCall(**common, edits=(FileEdit(path, replaces=call.name == "write"),))
    if call.name == "apply_patch":
        edits = [
            edit._replace(path=absolute(cwd, edit.path), moved_from=absolute(cwd, edit.moved_from))
            for edit in read_patch(text(arguments, "patchText"))
        ]
        return EditCall(**common, edits=tuple(edits))
    if call.name == "read" and path:
        return ReadCall(**common, paths=(path,))
    if call.name == "grep":
        folder = absolute(cwd, text(arguments, "path"))
        return SearchCall(**common, pattern=text(arguments, "pattern"), path=folder, glob=text(arguments, "include"))
    return _other_call(call, servers)


def _other_call(call: ToolCall, servers: Iterable[str]) -> OtherCall:
    """An MCP tool is named SERVER_TOOL. Both halves may have an underscore, so the longest server's name decides."""
    for server in sorted((re.sub(r"[^a-zA-Z0-9_-]", "_", name) for name in servers), key=len, reverse=True):
        if call.name.startswith(f"{server}_"):
            tool = call.name.removeprefix(f"{server}_")
            aliased = replace(call, aliases=(f"mcp__{server}__{tool}",))
            return OtherCall(**vars(aliased), mcp_tool=tool)
    return OtherCall(**vars(call))
