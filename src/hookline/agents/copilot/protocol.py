"""Copilot CLI as an `Agent`."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from hookline.agents.base import Agent, AgentFiles, BadPayload, Output, spec_of
from hookline.agents.copilot import output, tools
from hookline.agents.copilot.events import EVENTS, IN_SUBAGENT
from hookline.agents.copilot.files import copilot_files
from hookline.agents.hookjson.payload import Fields, decode, details, directory, text
from hookline.model.answer import Answer
from hookline.model.event import EventKind, HookEvent

if TYPE_CHECKING:
    from hookline.agents.installing import Installer

_QUESTIONS = ("permission_prompt", "elicitation_dialog")
_FAILED_COMMAND = r"completed with exit code (?!0>)-?\d+>\s*\Z"


class CopilotCli(Agent):
    name = "copilot"
    title = "Copilot CLI"
    events = EVENTS
    shell_tools = tools.SHELLS
    file_tools = tools.FILE_TOOLS
    tool_aliases = tools.ALIASES
    variables = ("COPILOT_HOME", "COPILOT_PROJECT_DIR")
    shell_markers = ("COPILOT_AGENT_SESSION_ID",)
    called_everywhere = True
    runs_other_handlers = True
    nests_sessions = True

    def could_have_sent(self, payload: bytes) -> bool:
        """VS Code runs these handlers too, with nearly the same payload. Its transcript and its tools differ."""
        raw = decode(payload)
        transcript = text(raw, "transcript_path") or text(raw, "transcriptPath")
        if "timestamp" not in raw or "hookEventName" in raw:
            return False
        if transcript and not transcript.endswith("/events.jsonl"):
            return False
        name, arguments = text(raw, "tool_name"), raw.get("tool_input")
        if not name or name in (*tools.SHELLS, *tools.FILE_TOOLS) or tools.mcp_tool(name):
            return True
        return "tool_use_id" not in raw and not (isinstance(arguments, dict) and "command" in arguments)

    def parse(self, event: str, payload: bytes, variables: Mapping[str, str]) -> HookEvent:
        raw = decode(payload)
        name, subagent = text(raw, "hook_event_name") or event, text(raw, "agent_id")
        is_internal = bool(subagent) and name in IN_SUBAGENT
        spec = IN_SUBAGENT[name] if is_internal else spec_of(self, name)
        cwd = directory(raw, variables.get("PWD", "/"))
        call = tools.tool_call(raw, cwd)
        if spec.kind is EventKind.BEFORE_TOOL and not call:
            raise BadPayload("the agent's payload names no tool, or lacks its command or file")
        result = _result(raw) if spec.kind is EventKind.AFTER_TOOL else ""
        # A command that fails is still a success of the tool. Only the end of its text has the exit status.
        command_failed = raw.get("tool_name") in tools.SHELLS and re.search(_FAILED_COMMAND, result[-100:])
        return HookEvent(
            agent=self.name,
            spec=spec,
            cwd=cwd,
            # In a subagent, `session_id` is the subagent's own.
            session=text(raw, "parent_agent_id") or text(raw, "session_id") or text(raw, "sessionId"),
            subagent=subagent,
            project_dir=variables.get("COPILOT_PROJECT_DIR", ""),
            raw=raw,
            details=details(spec.name, raw),
            call=call,
            failed=name == "PostToolUseFailure" or bool(command_failed),
            output=(result,) if result else (),
            prompt=_typed_prompt(raw) if spec.kind is EventKind.PROMPT else None,
            holds_prompt="prompt" in raw or "initial_prompt" in raw,
            reply=text(raw, "last_assistant_message"),
            after_block=bool(raw.get("stop_hook_active")),
            internal=is_internal,
            waiting="question" if text(raw, "notification_type") in _QUESTIONS else "",
        )

    def render(self, event: HookEvent, answer: Answer) -> Output:
        return output.render(event.spec, answer)

    def files(self, home: str, variables: Mapping[str, str]) -> AgentFiles:
        return copilot_files(home, variables)

    def loaded_instructions(self, event: HookEvent, variables: Mapping[str, str]) -> list[dict[str, Any]]:
        """No event reports them."""
        return []

    def installer(self) -> "Installer":
        from hookline.agents.copilot.install import CopilotInstaller

        return CopilotInstaller()

    def inspector(self) -> None:
        return None


def _result(raw: Fields) -> str:
    result = raw.get("tool_result")
    return text(result, "text_result_for_llm") if isinstance(result, dict) else text(raw, "error")


def _typed_prompt(raw: Fields) -> str | None:
    """When background work ends, Copilot CLI tells itself so with a prompt."""
    prompt = text(raw, "prompt")
    return None if prompt.startswith("<system_notification>") else prompt
