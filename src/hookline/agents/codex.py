"""Codex's events, as versions 0.173 to 0.177 run them."""

from hookline.agents.table import Agent, by_name
from hookline.agents.table import EventSpec as Event

_CTX = "additionalContext"
_CALL = "tool_name tool_input tool_use_id parent_tool_use_id workspace_cwd tool_target_is_remote"
_STOP = "stop_hook_active last_assistant_message"
_REQUEST = "request_id kind attempt_number thread_id"

# Every event is wired from the start, because the person must approve each later change.
# fmt: off
EVENTS = by_name(
    Event("SessionStart", "source", "source", "startup resume fork clear compact", context=True, plain=True,
          outputs=_CTX, wired="always", halts=True),
    Event("UserPromptSubmit", "prompt", refusal="decision", context=True, plain=True, outputs=_CTX, wired="always",
          effect="prompt", halts=True),
    Event("PreToolUse", _CALL, "tool_name", refusal="permission", context=True,
          outputs=f"permissionDecision permissionDecisionReason updatedInput {_CTX}", wired="always", effect="call"),
    Event("PermissionRequest", "tool_name tool_input", "tool_name", refusal="behavior", outputs="decision",
          wired="always", effect="call"),
    # A block here would replace the tool's own output, so feedback goes as context.
    Event("PostToolUse", f"{_CALL} tool_response", "tool_name", context=True, outputs=_CTX, wired="always",
          effect="replace"),
    Event("PreCompact", "trigger", "trigger", "auto manual", refusal="halt", wired="always", effect="action",
          halts=True),
    Event("PostCompact", "trigger", "trigger", "auto manual", wired="always", halts=True),
    Event("SubagentStart", "agent_id agent_type", "agent_type", context=True, plain=True, outputs=_CTX,
          wired="always"),
    Event("SubagentStop", f"{_STOP} agent_id agent_type agent_transcript_path", "agent_type", refusal="decision",
          wired="always", effect="continue", halts=True),
    Event("Stop", _STOP, refusal="decision", wired="always", effect="continue", halts=True),
    Event("Interrupt", tells=False, timeout=1, max_timeout=3, wired="always"),
    Event("SessionEnd", "reason", "reason", "other", tells=False, timeout=1, max_timeout=3, wired="always",
          handlers="command"),
    Event("PreModelRequest", _REQUEST, tells=False, wired="background"),
    Event("PostModelRequest", f"{_REQUEST} status error token_usage response_id", tells=False, wired="background"),
)
# fmt: on

AGENT = Agent(
    name="codex",
    title="Codex",
    events=EVENTS,
    edit_tools={},
    read_tools={"view_image": "path"},
    patch_tools=("apply_patch",),
    tool_aliases={"apply_patch": ("Edit", "Write")},
    text_cap=(10_000, "utf-8"),
    terminal_sequences=False,
    shell_markers=("CODEX_SESSION_ID", "CODEX_THREAD_ID"),
    common_fields="session_id transcript_path cwd hook_event_name model turn_id permission_mode agent_id agent_type",
    tools="Bash apply_patch view_image update_plan request_user_input spawn_agent collaborationspawn_agent "
    "list_mcp_resources list_mcp_resource_templates read_mcp_resource",
    hook_shell="/bin/bash",
)
