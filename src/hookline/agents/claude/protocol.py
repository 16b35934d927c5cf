"""Claude Code as an `Agent`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from hookline.agents.base import AgentFiles
from hookline.agents.claude import tools
from hookline.agents.claude.events import EVENTS
from hookline.agents.claude.files import claude_files
from hookline.agents.hookjson.payload import Fields, absolute, decode, objects, text
from hookline.agents.hookjson.protocol import JsonAgent
from hookline.agents.instruction_files import fingerprint, read
from hookline.model.event import EventKind, HookEvent
from hookline.model.tools import ToolCall

if TYPE_CHECKING:
    from hookline.agents.inspecting import Inspector
    from hookline.agents.installing import Installer

_QUESTIONS = ("permission_prompt", "elicitation_dialog", "elicitation_url_dialog", "agent_needs_input")
_FOREIGN_FIELDS = ("timestamp", "hookEventName", "sessionId", "conversation_id", "cursor_version", "workspace_roots")
_LOAD_FIELDS = ("memory_type", "load_reason", "globs", "trigger_file_path", "parent_file_path")


class ClaudeCode(JsonAgent):
    name = "claude"
    title = "Claude Code"
    events = EVENTS
    shell_tools = tuple(tools.SHELLS)
    file_tools = (*tools.EDITORS, "Read", "Grep")
    tool_aliases = tools.ALIASES
    variables = ("CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "CLAUDE_ENV_FILE")
    shell_markers = ("CLAUDECODE",)
    called_everywhere = False
    text_cap = (20_000, "utf-16-le")
    terminal_sequences = True
    common_fields = (
        "session_id transcript_path cwd hook_event_name prompt_id permission_mode effort model "
        "context_window scratchpad_dir agent_id agent_type"
    )
    tools = tools.BUILT_IN
    hook_shell = "/bin/sh"

    def could_have_sent(self, payload: bytes) -> bool:
        """Other agents run these handlers too. Its own transcript counts first, as a new version may add any field."""
        raw = decode(payload)
        transcript, tool = text(raw, "transcript_path"), text(raw, "tool_name")
        if transcript.split("/")[-3::2] == ["projects", f"{text(raw, 'session_id')}.jsonl"]:
            return True
        if not raw.keys().isdisjoint(_FOREIGN_FIELDS):
            return False
        return (
            bool(transcript) or not tool or tool.startswith("mcp__") or tool in (*self.tools.split(), *self.file_tools)
        )

    def known_call(self, call: ToolCall, cwd: str) -> ToolCall | None:
        return tools.known_call(call, cwd)

    def own_fields(self, event: HookEvent, variables: Mapping[str, str]) -> dict[str, Any]:
        raw = event.raw
        milliseconds = raw.get("duration_ms")
        calls = [self.tool_call(fields, event.cwd) for fields in objects(raw, "tool_calls")]
        # When a background task ends, Claude Code tells itself so with a prompt.
        is_own_prompt = text(raw, "prompt").startswith("<task-notification>")
        return {
            "project_dir": variables.get("CLAUDE_PROJECT_DIR", ""),
            "env_file": variables.get("CLAUDE_ENV_FILE", ""),
            "path": absolute(event.cwd, text(raw, "file_path") or text(raw, "directory")),
            "failed": event.name == "PostToolUseFailure",
            "duration": milliseconds / 1000 if isinstance(milliseconds, int | float) else None,
            "finished_calls": tuple(call for call in calls if call),
            "prompt": None if is_own_prompt else event.prompt,
            "subagents_running": event.kind is EventKind.STOP and _has_running_subagent(raw),
            "task": text(raw, "task_id"),
            "waiting": _waiting(raw) if event.kind is EventKind.NOTIFICATION else "",
        }

    def files(self, home: str, variables: Mapping[str, str]) -> AgentFiles:
        return claude_files(home, variables)

    def loaded_instructions(self, event: HookEvent, variables: Mapping[str, str]) -> list[dict[str, Any]]:
        if event.kind is not EventKind.INSTRUCTIONS_LOADED:
            return []
        fields = {key: event.raw[key] for key in _LOAD_FIELDS if key in event.raw}
        return [{"file_path": event.path} | fields | fingerprint(read(event.path))]

    def installer(self) -> "Installer":
        from hookline.agents.claude.install import ClaudeInstaller

        return ClaudeInstaller(self)

    def inspector(self) -> "Inspector":
        from hookline.agents.claude.inspector import ClaudeInspector

        return ClaudeInspector()


def _has_running_subagent(raw: Fields) -> bool:
    """A shell command in the background, such as a dev server, does not count: it may never end."""
    return any(
        task.get("type") in ("subagent", "workflow", "teammate")
        and task.get("status", "running") in ("running", "pending")
        for task in objects(raw, "background_tasks")
    )


def _waiting(raw: Fields) -> str:
    kind = text(raw, "notification_type")
    if kind in _QUESTIONS:
        return "question"
    return "idle" if kind == "idle_prompt" else ""
