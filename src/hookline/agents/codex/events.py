"""Codex's events, as versions 0.173 to 0.177 run them."""

from hookline.agents.hookjson.events import by_name, event
from hookline.model.event import EventKind as Kind

_CTX = "additionalContext"
_CALL = "tool_name tool_input tool_use_id parent_tool_use_id workspace_cwd tool_target_is_remote"
_STOP = "stop_hook_active last_assistant_message"
_REQUEST = "request_id kind attempt_number thread_id"

# Every event is wired from the start, because the user must approve each later change.
# fmt: off
EVENTS = by_name(
    event("SessionStart", Kind.SESSION_START, "source", "source", "startup resume fork clear compact",
          takes_context=True, plain=True, outputs=_CTX, wired="always", halts=True),
    event("UserPromptSubmit", Kind.PROMPT, "prompt", refusal="decision", takes_context=True, plain=True, outputs=_CTX,
          wired="always", effect="prompt", halts=True),
    event("PreToolUse", Kind.BEFORE_TOOL, _CALL, "tool_name", refusal="permission", takes_context=True,
          outputs=f"permissionDecision permissionDecisionReason updatedInput {_CTX}", wired="always", effect="call"),
    event("PermissionRequest", Kind.PERMISSION_REQUEST, "tool_name tool_input", "tool_name", refusal="behavior",
          outputs="decision", wired="always", effect="call"),
    # A block here would replace the tool's own output, so feedback goes as context.
    event("PostToolUse", Kind.AFTER_TOOL, f"{_CALL} tool_response", "tool_name", takes_context=True, outputs=_CTX,
          wired="always", effect="replace"),
    event("PreCompact", Kind.OTHER, "trigger", "trigger", "auto manual", refusal="halt", wired="always",
          effect="action", halts=True),
    event("PostCompact", Kind.OTHER, "trigger", "trigger", "auto manual", wired="always", halts=True),
    event("SubagentStart", Kind.SUBAGENT_START, "agent_id agent_type", "agent_type", takes_context=True, plain=True,
          outputs=_CTX, wired="always"),
    event("SubagentStop", Kind.SUBAGENT_STOP, f"{_STOP} agent_id agent_type agent_transcript_path", "agent_type",
          refusal="decision", wired="always", effect="continue", halts=True),
    event("Stop", Kind.STOP, _STOP, refusal="decision", wired="always", effect="continue", halts=True),
    event("Interrupt", Kind.INTERRUPT, shows_message=False, timeout=1, max_timeout=3, wired="always"),
    event("SessionEnd", Kind.SESSION_END, "reason", "reason", "other", shows_message=False, timeout=1, max_timeout=3,
          wired="always", handlers="command"),
    event("PreModelRequest", Kind.OTHER, _REQUEST, shows_message=False, wired="background"),
    event("PostModelRequest", Kind.OTHER, f"{_REQUEST} status error token_usage response_id", shows_message=False,
          wired="background"),
)
# fmt: on
