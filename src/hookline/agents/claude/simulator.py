"""What Claude Code would do with anyone's hooks."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hookline.agents.claude.replies import ClaudeReplies
from hookline.agents.claude.sources import claude_sources
from hookline.agents.hookjson.protocol import JsonAgent
from hookline.agents.hookjson.simulator.base import JsonSimulator
from hookline.agents.hookjson.simulator.located import Pointer
from hookline.agents.hookjson.simulator.payloads import CapturedPayloads, call_fields, tool_event
from hookline.agents.hookjson.simulator.schema import OutputSchema
from hookline.agents.hookjson.simulator.settings import Source
from hookline.agents.hookjson.simulator.traits import NUMBER, Traits
from hookline.agents.inspecting import Payload
from hookline.agents.site import Site

# A wrong type in any setting makes Claude Code skip the file. These are the ones that users edit by hand.
_TYPED_SETTINGS: dict[Pointer, Any] = {
    ("env",): dict,
    ("permissions",): dict,
    ("permissions", "allow"): list,
    ("permissions", "deny"): list,
    ("permissions", "ask"): list,
    ("permissions", "additionalDirectories"): list,
    ("model",): str,
    ("outputStyle",): str,
    ("statusLine",): dict,
    ("enabledPlugins",): dict,
    ("cleanupPeriodDays",): NUMBER,
    ("disableAllHooks",): bool,
    ("includeCoAuthoredBy",): bool,
    ("enableAllProjectMcpServers",): bool,
}


class ClaudeSimulator(JsonSimulator):
    def __init__(self, agent: JsonAgent) -> None:
        self.payloads = ClaudePayloads(agent, Path(__file__).parent / "payloads", "/home/user/project")
        self.traits = Traits(
            agent=agent,
            replies=ClaudeReplies(OutputSchema(agent)),
            accepts_bom=True,
            rejects_repeated_keys=False,
            null_is_unset=False,
            typed_settings=_TYPED_SETTINGS,
            strict_events=("PreToolUse", "PermissionRequest"),
            ignores_bare_handlers=False,
            handler_types=("command", "http", "mcp_tool", "prompt", "agent"),
            options={
                "timeout": NUMBER,
                "async": bool,
                "statusMessage": str,
                "if": str,
                "once": bool,
                "args": list,
                "asyncRewake": bool,
                "headers": dict,
            },
            choices={"onFailure": ("continue", "block"), "shell": ("bash", "powershell")},
            allows_zero_timeout=False,
            fail_closed_needs_block=False,
            allows_commas=lambda event: event not in ("FileChanged", "StopFailure"),
            foreign_regex=r"\(\?[a-zA-Z]+\)|\(\?P|\(\?[>#]|[*+?]\+",  # It uses JavaScript's regexes.
            merges_duplicates=True,
            follows_cd=True,
            stdio_sockets=True,
            passes_settings_env=True,
            plugin_prefixes=("CLAUDE_",),
            hook_variables=_hook_variables,
            orders_by_finish=True,
        )

    def sources(self, site: Site) -> list[Source]:
        return claude_sources(self.traits, site)

    def could_send(self, payload: Mapping[str, Any]) -> bool:
        # Only MessageDisplay has a turn's id.
        return "turn_id" not in payload or "message_id" in payload


class ClaudePayloads(CapturedPayloads):
    def edit(self, path: str, *, cwd: str, after: bool = False, text: str = "", **fields: Any) -> Payload:
        full = os.path.normpath(os.path.join(cwd, path))
        exists = os.path.exists(full)
        capture = f"{tool_event(after)}.{'Edit' if exists else 'Write'}"
        payload = self.event(capture, cwd=cwd)
        payload["tool_input"] |= {"file_path": full, "new_string" if exists else "content": text}
        if after:
            payload["tool_response"] |= {"filePath": full, "newString" if exists else "content": text}
        return self.event(capture, cwd=cwd, **call_fields(payload) | fields)

    def read(self, path: str, *, cwd: str, after: bool = False, **fields: Any) -> Payload:
        full = os.path.normpath(os.path.join(cwd, path))
        fields.setdefault("tool_input", {"file_path": full})
        payload = self.event(f"{tool_event(after)}.Read", cwd=cwd, **fields)
        if after and "tool_response" not in fields:
            payload["tool_response"]["file"]["filePath"] = full
        return payload


def _hook_variables(project: str, session: str) -> dict[str, str]:
    return {
        "CLAUDE_PROJECT_DIR": project,
        "CLAUDECODE": "1",
        "CLAUDE_CODE_SESSION_ID": session,
        "CLAUDE_CODE_ENTRYPOINT": "cli",
        "CLAUDE_PID": str(os.getpid()),
    }
