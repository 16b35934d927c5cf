"""Payloads in and answers out, as far as the agents that use this format agree."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from hookline.agents.base import Agent, BadPayload, Output
from hookline.agents.hookjson import output, results
from hookline.agents.hookjson.events import JsonEventSpec
from hookline.agents.hookjson.payload import Fields, decode, details, directory, text
from hookline.model.answer import Answer
from hookline.model.event import EventKind, HookEvent
from hookline.model.tools import EditCall, OtherCall, ShellCall, ToolCall


class JsonAgent(Agent, ABC):
    events: Mapping[str, JsonEventSpec]
    text_cap: tuple[int, str]
    """How many bytes of context the agent takes whole, and in which encoding it counts them."""
    terminal_sequences: bool
    common_fields: str
    """The input fields that any event may have."""
    tools: str
    """The names that hooks see for the built-in tools."""
    hook_shell: str

    def spec(self, event: str) -> JsonEventSpec:
        return self.events.get(event) or JsonEventSpec(event, shows_message=False)

    def parse(self, event: str, payload: bytes, variables: Mapping[str, str]) -> HookEvent:
        raw = decode(payload)
        spec = self.spec(text(raw, "hook_event_name") or event)
        cwd = directory(raw, variables.get("PWD", "/"))
        call = self.tool_call(raw, cwd)
        if spec.kind is EventKind.BEFORE_TOOL and not call:
            raise BadPayload("the agent's payload names no tool")
        if spec.kind is EventKind.BEFORE_TOOL and call and call.name == "Bash" and not isinstance(call, ShellCall):
            raise BadPayload("the agent's payload has no command")
        common = HookEvent(
            agent=self.name,
            spec=spec,
            cwd=cwd,
            session=text(raw, "session_id"),
            subagent=text(raw, "agent_id"),
            raw=raw,
            details=details(spec.name, raw),
            call=call,
            # An edit's result holds the whole file, but the model is only told that the edit was made.
            output=results.texts(raw) if spec.kind is EventKind.AFTER_TOOL and not isinstance(call, EditCall) else (),
            prompt=text(raw, "prompt") if spec.kind is EventKind.PROMPT else None,
            holds_prompt="prompt" in raw,
            after_compaction=spec.kind is EventKind.SESSION_START and raw.get("source") == "compact",
            reply=text(raw, "last_assistant_message"),
            after_block=bool(raw.get("stop_hook_active")),
            # Compaction runs as a subagent that has no type.
            internal=spec.kind is EventKind.SUBAGENT_STOP and not raw.get("agent_type"),
        )
        return replace(common, **self.own_fields(common, variables))

    def tool_call(self, fields: Fields, cwd: str) -> ToolCall | None:
        name = text(fields, "tool_name")
        if not name:
            return None
        arguments = fields.get("tool_input")
        if not isinstance(arguments, dict):
            arguments = {}
        plain = ToolCall(
            name=name, id=text(fields, "tool_use_id"), aliases=self.tool_aliases.get(name, ()), arguments=arguments
        )
        if name.startswith("mcp__"):
            return OtherCall(**vars(plain), mcp_tool=name.rpartition("__")[2])
        return self.known_call(plain, cwd) or OtherCall(**vars(plain))

    def render(self, event: HookEvent, answer: Answer) -> Output:
        if not self.terminal_sequences:
            answer = replace(answer, terminal="")
        is_replaced = answer.output is not None and event.spec.replaces_output
        result = self.new_result(event, answer.output or ()) if is_replaced else None
        return output.render(self.spec(event.name), answer, self.title, self.text_cap, result)

    def new_result(self, event: HookEvent, texts: Sequence[str]) -> Any:
        """The call's result with these texts in place of the event's `output`, as the agent takes it."""
        return results.with_texts(event.raw, dict(zip(event.output, texts, strict=True)))

    @abstractmethod
    def known_call(self, call: ToolCall, cwd: str) -> ToolCall | None:
        """The call in its neutral form, or None for a tool that hookline has no form for."""

    @abstractmethod
    def own_fields(self, event: HookEvent, variables: Mapping[str, str]) -> dict[str, Any]:
        """The fields of the event that this agent fills in its own way."""
