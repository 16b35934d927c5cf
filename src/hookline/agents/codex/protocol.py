"""Codex as an `Agent`."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hookline.agents.base import AgentFiles
from hookline.agents.codex.events import EVENTS
from hookline.agents.codex.files import codex_files
from hookline.agents.codex.instructions import codex_chain
from hookline.agents.hookjson import results
from hookline.agents.hookjson.payload import absolute, text
from hookline.agents.hookjson.protocol import JsonAgent
from hookline.model.event import EventKind, HookEvent
from hookline.model.patch import read_patch
from hookline.model.tools import EditCall, OtherCall, ReadCall, ShellCall, ToolCall

if TYPE_CHECKING:
    from hookline.agents.inspecting import Inspector
    from hookline.agents.installing import Installer

_ALIASES = {"apply_patch": ("Edit", "Write")}
_ROLLOUT_TAIL = 1 << 18


class Codex(JsonAgent):
    name = "codex"
    title = "Codex"
    events = EVENTS
    shell_tools = ("Bash",)
    file_tools = ("apply_patch", "view_image")
    tool_aliases = _ALIASES
    variables = ("CODEX_HOME",)
    shell_markers = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")
    called_everywhere = True
    text_cap = (10_000, "utf-8")
    terminal_sequences = False
    common_fields = "session_id transcript_path cwd hook_event_name model turn_id permission_mode agent_id agent_type"
    tools = (
        "Bash apply_patch view_image update_plan request_user_input spawn_agent collaborationspawn_agent "
        "list_mcp_resources list_mcp_resource_templates read_mcp_resource"
    )
    hook_shell = "/bin/bash"

    def known_call(self, call: ToolCall, cwd: str) -> ToolCall | None:
        arguments, common = call.arguments, vars(call)
        if call.name == "Bash" and isinstance(command := arguments.get("command"), str):
            return ShellCall(**common, command=command)
        if call.name == "apply_patch":
            edits = [
                edit._replace(path=absolute(cwd, edit.path), moved_from=absolute(cwd, edit.moved_from))
                for edit in read_patch(text(arguments, "command"))
            ]
            return EditCall(**common, edits=tuple(edits))
        if call.name == "view_image" and (path := absolute(cwd, text(arguments, "path"))):
            return ReadCall(**common, paths=(path,))
        if call.name == "read_mcp_resource":
            return OtherCall(**common, mcp_tool="read_resource")
        return None

    def own_fields(self, event: HookEvent, variables: Mapping[str, str]) -> dict[str, Any]:
        if event.kind is EventKind.PERMISSION_REQUEST:
            return {"waiting": "question"}  # Codex sends no notification of its own.
        if event.after_call and isinstance(event.call, ShellCall):
            return {"failed": _exit_status(text(event.raw, "transcript_path"), event.call.id) != 0}
        return {}

    def new_result(self, event: HookEvent, texts: Sequence[str]) -> str:
        """One text replaces all that the model would have read, so it must also give a command's exit status."""
        result = results.as_text(super().new_result(event, texts))
        if event.failed:
            return f"Exit code: {_exit_status(text(event.raw, 'transcript_path'), event.call_id)}\n{result}"
        return result

    def files(self, home: str, variables: Mapping[str, str]) -> AgentFiles:
        return codex_files(home, variables)

    def loaded_instructions(self, event: HookEvent, variables: Mapping[str, str]) -> list[dict[str, Any]]:
        """Codex does not say what it has loaded, so that is worked out from its rules."""
        if event.kind is not EventKind.SESSION_START:
            return []
        folder = self.files(variables.get("HOME", ""), variables).folder
        reason = "compact" if event.after_compaction else "session_start"
        return [load | {"load_reason": reason, "inferred": True} for load in codex_chain(folder, event.cwd)]

    def installer(self) -> "Installer":
        from hookline.agents.codex.install import CodexInstaller

        return CodexInstaller(self)

    def inspector(self) -> "Inspector":
        from hookline.agents.codex.inspector import CodexInspector

        return CodexInspector()


def _exit_status(rollout: str, call_id: str) -> int:
    """The payload has no exit status, but Codex has written it to its log by now. 0 if it is not found there."""
    if not os.path.isfile(rollout):
        return 0
    try:
        with open(rollout, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _ROLLOUT_TAIL))
            tail = file.read()
    except OSError:
        return 0
    _, marker, rest = tail.rpartition(b'"CommandExecution","id":' + json.dumps(call_id).encode())
    status = re.search(rb'"exit_code":(-?\d+)', rest.partition(b"\n")[0])
    return int(status[1]) if marker and status else 0
