"""Gemini CLI as an `Agent`. Its format is close to Claude Code's, but its events, tools and results are its own."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hookline.agents.base import Agent, AgentFiles, BadPayload, Output
from hookline.agents.gemini import records, tools
from hookline.agents.gemini.events import EVENTS
from hookline.agents.gemini.files import gemini_files
from hookline.agents.hookjson import output
from hookline.agents.hookjson.events import JsonEventSpec
from hookline.agents.hookjson.payload import Fields, decode, details, directory, text
from hookline.model.answer import Answer
from hookline.model.event import EventKind, HookEvent
from hookline.model.tools import ShellCall

if TYPE_CHECKING:
    from hookline.agents.installing import Installer

_TEXT_CAP = (1 << 24, "utf-8")
"""No limit is known."""
_START_CONTEXT = r"\A(?:<hook_context>[^<]*</hook_context>\s*)+"
"""Without a terminal, the context from the session's start stands in front of the prompt. A `<` in it is escaped."""


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    events = EVENTS
    shell_tools = (tools.SHELL,)
    file_tools = ("write_file", "replace", "read_file", "grep_search")
    tool_aliases = tools.ALIASES
    variables = ("GEMINI_CLI_HOME",)
    shell_markers = ("GEMINI_CLI",)
    called_everywhere = True

    def parse(self, event: str, payload: bytes, variables: Mapping[str, str]) -> HookEvent:
        raw = decode(payload)
        spec = _spec(text(raw, "hook_event_name") or event)
        workspace = directory(raw, variables.get("PWD", "/"))
        common = HookEvent(
            agent=self.name,
            spec=spec,
            cwd=workspace,
            project_dir=workspace,
            session=text(raw, "session_id"),
            raw=raw,
            details=details(spec.name, raw),
            holds_prompt="prompt" in raw,
        )
        return replace(common, **_own_fields(common))

    def render(self, event: HookEvent, answer: Answer) -> Output:
        result = None
        if answer.output is not None and event.spec.replaces_output:
            # It drops a hook's context when the result is replaced.
            context = answer.context and f"<hook_context>{answer.context}</hook_context>"
            result = "\n\n".join(filter(None, (*answer.output, context)))
            answer = replace(answer, context="")
        if event.kind is EventKind.PROMPT and answer.decision != "pass" and answer.message:
            # It shows a message in place of the reason.
            answer = replace(answer, message=f"{answer.reason}\n\n{answer.message}")
        return output.render(_spec(event.name), replace(answer, terminal=""), self.title, _TEXT_CAP, result)

    def files(self, home: str, variables: Mapping[str, str]) -> AgentFiles:
        return gemini_files(home, variables)

    def loaded_instructions(self, event: HookEvent, variables: Mapping[str, str]) -> list[dict[str, Any]]:
        return []

    def installer(self) -> "Installer":
        from hookline.agents.gemini.install import GeminiInstaller

        return GeminiInstaller()

    def inspector(self) -> None:
        return None


def _spec(event: str) -> JsonEventSpec:
    return EVENTS.get(event) or JsonEventSpec(event, shows_message=False)


def _own_fields(event: HookEvent) -> dict[str, Any]:
    raw, transcript = event.raw, text(event.raw, "transcript_path")
    match event.kind:
        case EventKind.BEFORE_TOOL:
            return _before_tool(raw, event.cwd)
        case EventKind.AFTER_TOOL:
            return _call(raw, event.cwd) | {"output": tools.result_texts(raw), "failed": tools.has_failed(raw)}
        case EventKind.PROMPT:
            prompt = re.sub(_START_CONTEXT, "", text(raw, "prompt"))
            return {"prompt": prompt, "last_typed": records.last_typed(transcript, event.session)}
        case EventKind.STOP:
            reply = records.last_reply(transcript, text(raw, "prompt_response"))
            # Users' rules read the reply under this name in the other agents' payloads.
            with_reply = {**raw, "last_assistant_message": reply}
            return {"reply": reply, "raw": with_reply, "after_block": bool(raw.get("stop_hook_active"))}
        case EventKind.PERMISSION_REQUEST:
            return {"waiting": "question"}
    return {}


def _before_tool(raw: Fields, workspace: str) -> dict[str, Any]:
    fields = _call(raw, workspace)
    if not fields["call"]:
        raise BadPayload("the agent's payload names no tool")
    if fields["call"].name == tools.SHELL and not isinstance(fields["call"], ShellCall):
        raise BadPayload("the agent's payload has no command")
    return fields


def _call(raw: Fields, workspace: str) -> dict[str, Any]:
    """The payload's `cwd` is always where the agent was started, but a command may run somewhere else."""
    call = tools.tool_call(raw, workspace)
    folder = text(call.arguments, "dir_path") if isinstance(call, ShellCall) else ""
    return {"call": call, "cwd": directory({"cwd": folder}, workspace)}
