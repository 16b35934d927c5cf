"""Claude Code's events, as version 2.1.358 runs them."""

from hookline.agents.hookjson.events import by_name, event
from hookline.model.event import EventKind as Kind

_CTX = "additionalContext"
_CALL = "tool_name tool_input tool_use_id mcp_server"
_STOP = "stop_hook_active last_assistant_message background_tasks session_crons"
_TASK = "task_id task_subject task_description teammate_name team_name"
_RESUME = "seconds_since_last_response context_tokens prompt_cache_likely_expired"
_COST = "estimated_cache_write_usd"
_SWITCH = f"from_model to_model requested_model source context_tokens prompt_cache_warm cache_ttl pricing {_COST}"
_PERMISSION = "permissionDecision permissionDecisionReason"
_ALL = "command http mcp_tool prompt agent"

# fmt: off
EVENTS = by_name(
    event("SessionStart", Kind.SESSION_START, f"source session_title {_RESUME} {_COST}", "source",
          "startup resume clear compact fork", takes_context=True, plain=True, wired="always",
          outputs=f"{_CTX} initialUserMessage sessionTitle watchPaths reloadSkills", handlers="command", env_file=True),
    event("Setup", Kind.OTHER, "trigger", "trigger", "init maintenance", shows_message=False, outputs=_CTX,
          handlers="command", env_file=True),
    event("SessionEnd", Kind.SESSION_END, "reason", "reason", "clear resume logout prompt_input_exit other",
          shows_message=False, timeout=1.5, max_timeout=60, wired="always"),
    event("InstructionsLoaded", Kind.INSTRUCTIONS_LOADED,
          "file_path memory_type load_reason globs trigger_file_path parent_file_path", "load_reason",
          "session_start nested_traversal path_glob_match include compact", shows_message=False, wired="always"),
    event("UserPromptSubmit", Kind.PROMPT, "prompt source session_title attachments", refusal="decision",
          takes_context=True, plain=True, outputs=f"{_CTX} sessionTitle suppressOriginalPrompt", timeout=30,
          wired="always", effect="prompt", halts=True, handlers=_ALL),
    event("UserPromptExpansion", Kind.OTHER, "expansion_type command_name command_args command_source prompt",
          "command_name", refusal="decision", takes_context=True, plain=True, outputs=f"{_CTX} suppressOriginalPrompt",
          effect="prompt", halts=True, handlers=_ALL),
    event("PreSkillShellCommand", Kind.BEFORE_TOOL,
          "tool_name tool_input tool_use_id command_name command_source invoked_by", "tool_name", refusal="permission",
          can_ask=True, outputs=f"{_PERMISSION} updatedInput", wired="always", effect="call"),
    event("PreToolUse", Kind.BEFORE_TOOL, _CALL, "tool_name", refusal="permission", can_ask=True, takes_context=True,
          outputs=f"{_PERMISSION} updatedInput {_CTX}", wired="always", effect="call", halts=True, handlers=_ALL),
    event("PermissionRequest", Kind.PERMISSION_REQUEST, "tool_name tool_input permission_suggestions mcp_server",
          "tool_name", refusal="behavior", outputs="decision", wired="always", effect="call"),
    event("PermissionDenied", Kind.PERMISSION_DENIED, f"{_CALL} reason", "tool_name", outputs="retry", wired="always"),
    event("PostToolUse", Kind.AFTER_TOOL, f"{_CALL} tool_response duration_ms", "tool_name", refusal="decision",
          takes_context=True, outputs=f"{_CTX} updatedToolOutput updatedMCPToolOutput classifierContext",
          wired="always", effect="feedback", halts=True, handlers=_ALL),
    event("PostToolUseFailure", Kind.AFTER_TOOL, f"{_CALL} error is_interrupt duration_ms", "tool_name",
          refusal="decision", takes_context=True, outputs=_CTX, wired="always", effect="feedback", handlers=_ALL),
    event("PostToolBatch", Kind.TOOLS_FINISHED, "tool_calls", refusal="decision", takes_context=True, outputs=_CTX,
          wired="always", effect="turn", halts=True, handlers=_ALL),
    event("MessageDisplay", Kind.OTHER, "turn_id message_id index final delta", shows_message=False,
          outputs="displayContent", timeout=10),
    event("Notification", Kind.NOTIFICATION, "message title notification_type", "notification_type",
          shows_message=False, outputs=_CTX, wired="always"),
    # At a stop, context continues the turn just as a block does.
    event("Stop", Kind.STOP, _STOP, refusal="decision", outputs=_CTX, wired="always", effect="continue", halts=True,
          handlers=_ALL),
    event("StopFailure", Kind.STOP_ON_ERROR, "error error_details last_assistant_message", "error",
          shows_message=False, wired="always"),
    event("Interrupt", Kind.INTERRUPT, "source reason via", "source", "user session system", shows_message=False,
          wired="always"),
    event("SubagentStart", Kind.SUBAGENT_START, "agent_id agent_type", "agent_type", takes_context=True, outputs=_CTX,
          wired="always"),
    event("SubagentStop", Kind.SUBAGENT_STOP, f"{_STOP} agent_id agent_type agent_transcript_path", "agent_type",
          refusal="decision", outputs=_CTX, wired="always", effect="continue", halts=True, handlers=_ALL),
    event("PreCompact", Kind.OTHER, "trigger custom_instructions", "trigger", "manual auto", refusal="decision",
          shows_message=False, effect="action"),
    event("PostCompact", Kind.OTHER, "trigger compact_summary", "trigger", "manual auto", shows_message=False),
    event("PreModelSwitch", Kind.OTHER, _SWITCH, "to_model", refusal="permission", can_ask=True, outputs=_PERMISSION,
          timeout=30, effect="action"),
    event("PostModelSwitch", Kind.OTHER, _SWITCH, "to_model", takes_context=True, plain=True, outputs=_CTX, timeout=30),
    event("TaskCreated", Kind.OTHER, _TASK, refusal="decision", effect="call", handlers=_ALL),
    event("TaskCompleted", Kind.OTHER, _TASK, refusal="exit", effect="call", halts=True, handlers=_ALL),
    event("TeammateIdle", Kind.OTHER, "teammate_name team_name", refusal="exit", effect="continue", halts=True,
          handlers=_ALL),
    event("Elicitation", Kind.OTHER, "mcp_server_name message mode url elicitation_id requested_schema",
          "mcp_server_name", refusal="decline", outputs="action content", effect="action"),
    event("ElicitationResult", Kind.OTHER, "mcp_server_name action content mode elicitation_id", "mcp_server_name",
          refusal="decline", outputs="action content", effect="action"),
    event("ConfigChange", Kind.OTHER, "source file_path", "source",
          "user_settings project_settings local_settings policy_settings skills", refusal="decision",
          shows_message=False, effect="action"),
    event("CwdChanged", Kind.DIRECTORY_CHANGED, "old_cwd new_cwd", outputs="watchPaths", wired="always", env_file=True),
    event("FileChanged", Kind.FILE_CHANGED, "file_path event", "file_path", outputs="watchPaths", wired="always",
          env_file=True),
    event("DirectoryAdded", Kind.OTHER, "directory source", "source", "slash_command register_repo_root",
          shows_message=False),
    event("WorktreeCreate", Kind.OTHER, "name", shows_message=False, outputs="worktreePath", takes_over=True),
    event("WorktreeRemove", Kind.OTHER, "worktree_path", shows_message=False, takes_over=True),
)
# fmt: on
