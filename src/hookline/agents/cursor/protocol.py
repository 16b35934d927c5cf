"""Cursor as an `Agent`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from hookline.agents.base import Agent, AgentFiles, BadPayload, Output, spec_of
from hookline.agents.cursor import output, tools
from hookline.agents.cursor.events import EVENTS, UNFINISHED, own_name
from hookline.agents.hookjson.payload import Fields, absolute, decode, directory, text
from hookline.model.answer import Answer
from hookline.model.event import EventKind, HookEvent
from hookline.system.files import is_within

if TYPE_CHECKING:
    from hookline.agents.installing import Installer

_SYSTEM_SETTINGS = ("/etc/cursor", "/Library/Application Support/Cursor/hooks.json")
_DETAILS = ("model", "status", "failure_type", "loop_count")


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    events = EVENTS
    shell_tools = tools.SHELLS
    file_tools = tools.FILE_TOOLS
    tool_aliases = tools.ALIASES
    variables = ("CURSOR_PROJECT_DIR",)
    shell_markers = ("CURSOR_AGENT",)
    called_everywhere = True
    runs_other_handlers = True

    def could_have_sent(self, payload: bytes) -> bool:
        return not decode(payload).keys().isdisjoint(("cursor_version", "conversation_id", "workspace_roots"))

    def parse(self, event: str, payload: bytes, variables: Mapping[str, str]) -> HookEvent:
        raw = decode(payload)
        spec = spec_of(self, own_name(text(raw, "hook_event_name") or event))
        if spec.kind is EventKind.STOP:
            spec = UNFINISHED.get(text(raw, "status"), spec)
        # The user's own hooks start in Cursor's folder, so the hook's directory comes last.
        root = _workspace_root(raw) or variables.get("CURSOR_PROJECT_DIR") or variables.get("PWD", "/")
        runs_in = text(tools.arguments_of(raw), "working_directory")
        cwd = directory({"cwd": runs_in}, directory(raw, root))
        call = tools.tool_call(raw, cwd)
        if spec.kind is EventKind.BEFORE_TOOL and not call:
            raise BadPayload("the agent's payload names no tool, or lacks its command or file")
        milliseconds = raw.get("duration")
        return HookEvent(
            agent=self.name,
            spec=spec,
            cwd=cwd,
            session=text(raw, "conversation_id") or text(raw, "session_id"),
            project_dir=root,
            raw=raw,
            details={key: raw[key] for key in _DETAILS if isinstance(raw.get(key), str | int)},
            call=call,
            failed=spec.name == "postToolUseFailure",
            duration=milliseconds / 1000 if isinstance(milliseconds, int | float) else None,
            output=tuple(filter(None, (text(raw, "tool_output"), text(raw, "error_message")))),
            prompt=text(raw, "prompt") if spec.kind is EventKind.PROMPT else None,
            holds_prompt="prompt" in raw,
            after_block=bool(raw.get("loop_count")),
        )

    def render(self, event: HookEvent, answer: Answer) -> Output:
        return output.render(event.spec, answer)

    def files(self, home: str, variables: Mapping[str, str]) -> AgentFiles:
        return AgentFiles(
            folder=f"{home}/.cursor",
            settings=(f"{home}/.cursor/hooks.json", *_SYSTEM_SETTINGS),
            project_settings=(".cursor/hooks.json",),
            credentials=(f"{home}/.cursor/auth.json", f"{home}/.config/cursor/auth.json"),
        )

    def loaded_instructions(self, event: HookEvent, variables: Mapping[str, str]) -> list[dict[str, Any]]:
        """No event reports them."""
        return []

    def installer(self) -> "Installer":
        from hookline.agents.cursor.install import CursorInstaller

        return CursorInstaller()

    def inspector(self) -> None:
        return None


def _workspace_root(raw: Fields) -> str:
    """A workspace may have several folders. The one that holds the call's file counts, or else the first."""
    given = raw.get("workspace_roots")
    roots = [absolute("/", root) for root in given if isinstance(root, str) and root] if isinstance(given, list) else []
    path = tools.named_path(tools.arguments_of(raw))
    holding = [root for root in roots if is_within(path, root)]
    return next(iter(holding or roots), "")
