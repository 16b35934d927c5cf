"""What Codex would do with anyone's hooks."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hookline.agents.codex.replies import CodexReplies, CodexSchema
from hookline.agents.codex.sources import codex_sources
from hookline.agents.hookjson.protocol import JsonAgent
from hookline.agents.hookjson.simulator.base import JsonSimulator
from hookline.agents.hookjson.simulator.payloads import CapturedPayloads, call_fields, tool_event
from hookline.agents.hookjson.simulator.settings import Source
from hookline.agents.hookjson.simulator.traits import Traits
from hookline.agents.inspecting import Payload
from hookline.agents.site import Site


class CodexSimulator(JsonSimulator):
    def __init__(self, agent: JsonAgent) -> None:
        self.payloads = CodexPayloads(agent, Path(__file__).parent / "payloads", "/project")
        self.traits = Traits(
            agent=agent,
            replies=CodexReplies(CodexSchema(agent)),
            accepts_bom=False,
            rejects_repeated_keys=True,
            null_is_unset=True,
            hooks_file_keys=("hooks", "description"),
            typed_settings={},
            strict_events=agent.events,
            ignores_bare_handlers=True,
            handler_types=("command", "mcp_tool", "prompt", "agent"),
            options={"timeout": int, "async": bool, "statusMessage": str, "additionalContextLimit": int},
            choices={"onFailure": ("continue", "block")},
            allows_zero_timeout=True,
            fail_closed_needs_block=True,
            allows_commas=lambda event: False,
            foreign_regex=r"\(\?<?[=!]|\\[1-9]",  # It uses Rust's regexes.
            merges_duplicates=False,
            follows_cd=False,
            stdio_sockets=False,
            passes_settings_env=False,
            plugin_prefixes=("CLAUDE_", ""),
            hook_variables=lambda project, session: {},
            orders_by_finish=False,
        )

    def sources(self, site: Site) -> list[Source]:
        return codex_sources(self.traits, site)

    def could_send(self, payload: Mapping[str, Any]) -> bool:
        return "turn_id" in payload and "message_id" not in payload


class CodexPayloads(CapturedPayloads):
    def edit(self, path: str, *, cwd: str, after: bool = False, text: str = "", **fields: Any) -> Payload:
        full = os.path.normpath(os.path.join(cwd, path))
        exists, shown = os.path.exists(full), os.path.relpath(full, cwd)
        header = f"Update File: {shown}\n@@" if exists else f"Add File: {shown}"
        lines = "".join(f"+{line}\n" for line in text.splitlines() or [""])
        capture = f"{tool_event(after)}.apply_patch"
        payload = self.event(capture, cwd=cwd)
        payload["tool_input"] = {"command": f"*** Begin Patch\n*** {header}\n{lines}*** End Patch\n"}
        if after:
            report = payload["tool_response"].partition("files:\n")[0]
            payload["tool_response"] = f"{report}files:\n{'M' if exists else 'A'} {shown}\n"
        return self.event(capture, cwd=cwd, **call_fields(payload) | fields)

    def read(self, path: str, *, cwd: str, after: bool = False, **fields: Any) -> Payload:
        """Codex has no tool for this: it reads with a shell command."""
        return self.bash(f"cat {shlex.quote(path)}", cwd=cwd, after=after, **fields)
