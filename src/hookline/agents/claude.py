"""Claude Code's events, as version 2.1.358 runs them."""

from hookline.agents.table import Agent, by_name
from hookline.agents.table import EventSpec as Event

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
    Event("SessionStart", f"source session_title {_RESUME} {_COST}", "source",
          "startup resume clear compact fork", context=True, plain=True, wired="always",
          outputs=f"{_CTX} initialUserMessage sessionTitle watchPaths reloadSkills", handlers="command",
          env_file=True),
    Event("Setup", "trigger", "trigger", "init maintenance", tells=False, outputs=_CTX, handlers="command",
          env_file=True),
    Event("SessionEnd", "reason", "reason", "clear resume logout prompt_input_exit other", tells=False,
          timeout=1.5, max_timeout=60, wired="always"),
    Event("InstructionsLoaded", "file_path memory_type load_reason globs trigger_file_path parent_file_path",
          "load_reason", "session_start nested_traversal path_glob_match include compact", tells=False,
          wired="always"),
    Event("UserPromptSubmit", "prompt source session_title attachments", refusal="decision", context=True,
          plain=True, outputs=f"{_CTX} sessionTitle suppressOriginalPrompt", timeout=30, wired="always",
          effect="prompt", halts=True, handlers=_ALL),
    Event("UserPromptExpansion", "expansion_type command_name command_args command_source prompt", "command_name",
          refusal="decision", context=True, plain=True, outputs=f"{_CTX} suppressOriginalPrompt", effect="prompt",
          halts=True, handlers=_ALL),
    Event("PreSkillShellCommand", "tool_name tool_input tool_use_id command_name command_source invoked_by",
          "tool_name", refusal="permission", asks=True, outputs=f"{_PERMISSION} updatedInput", wired="always",
          effect="call"),
    Event("PreToolUse", _CALL, "tool_name", refusal="permission", asks=True, context=True,
          outputs=f"{_PERMISSION} updatedInput {_CTX}", wired="always", effect="call", halts=True, handlers=_ALL),
    Event("PermissionRequest", "tool_name tool_input permission_suggestions mcp_server", "tool_name",
          refusal="behavior", outputs="decision", wired="always", effect="call"),
    Event("PermissionDenied", f"{_CALL} reason", "tool_name", outputs="retry", wired="always"),
    Event("PostToolUse", f"{_CALL} tool_response duration_ms", "tool_name", refusal="decision", context=True,
          outputs=f"{_CTX} updatedToolOutput updatedMCPToolOutput classifierContext", wired="always",
          effect="feedback", halts=True, handlers=_ALL),
    Event("PostToolUseFailure", f"{_CALL} error is_interrupt duration_ms", "tool_name", refusal="decision",
          context=True, outputs=_CTX, wired="always", effect="feedback", handlers=_ALL),
    Event("PostToolBatch", "tool_calls", refusal="decision", context=True, outputs=_CTX, wired="always",
          effect="turn", halts=True, handlers=_ALL),
    Event("MessageDisplay", "turn_id message_id index final delta", tells=False, outputs="displayContent",
          timeout=10),
    Event("Notification", "message title notification_type", "notification_type", tells=False, outputs=_CTX,
          wired="always"),
    # At a stop, context continues the turn just as a block does.
    Event("Stop", _STOP, refusal="decision", outputs=_CTX, wired="always", effect="continue", halts=True,
          handlers=_ALL),
    Event("StopFailure", "error error_details last_assistant_message", "error", tells=False, wired="always"),
    Event("Interrupt", "source reason via", "source", "user session system", tells=False, wired="always"),
    Event("SubagentStart", "agent_id agent_type", "agent_type", context=True, outputs=_CTX, wired="always"),
    Event("SubagentStop", f"{_STOP} agent_id agent_type agent_transcript_path", "agent_type", refusal="decision",
          outputs=_CTX, wired="always", effect="continue", halts=True, handlers=_ALL),
    Event("PreCompact", "trigger custom_instructions", "trigger", "manual auto", refusal="decision", tells=False,
          effect="action"),
    Event("PostCompact", "trigger compact_summary", "trigger", "manual auto", tells=False),
    Event("PreModelSwitch", _SWITCH, "to_model", refusal="permission", asks=True, outputs=_PERMISSION, timeout=30,
          effect="action"),
    Event("PostModelSwitch", _SWITCH, "to_model", context=True, plain=True, outputs=_CTX, timeout=30),
    Event("TaskCreated", _TASK, refusal="decision", effect="call", handlers=_ALL),
    Event("TaskCompleted", _TASK, refusal="exit", effect="call", halts=True, handlers=_ALL),
    Event("TeammateIdle", "teammate_name team_name", refusal="exit", effect="continue", halts=True, handlers=_ALL),
    Event("Elicitation", "mcp_server_name message mode url elicitation_id requested_schema", "mcp_server_name",
          refusal="decline", outputs="action content", effect="action"),
    Event("ElicitationResult", "mcp_server_name action content mode elicitation_id", "mcp_server_name",
          refusal="decline", outputs="action content", effect="action"),
    Event("ConfigChange", "source file_path", "source",
          "user_settings project_settings local_settings policy_settings skills", refusal="decision", tells=False,
          effect="action"),
    Event("CwdChanged", "old_cwd new_cwd", outputs="watchPaths", wired="always", env_file=True),
    Event("FileChanged", "file_path event", "file_path", outputs="watchPaths", wired="always", env_file=True),
    Event("DirectoryAdded", "directory source", "source", "slash_command register_repo_root", tells=False),
    Event("WorktreeCreate", "name", tells=False, outputs="worktreePath"),
    Event("WorktreeRemove", "worktree_path", tells=False),
)
# fmt: on

AGENT = Agent(
    name="claude",
    title="Claude Code",
    events=EVENTS,
    edit_tools={"Edit": "file_path", "Write": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"},
    read_tools={"Read": "file_path", "Grep": "path"},
    patch_tools=(),
    tool_aliases={"Agent": ("Task",)},
    text_cap=(20_000, "utf-16-le"),
    terminal_sequences=True,
    shell_markers=("CLAUDECODE",),
    shell_tools=("Bash", "Monitor"),
    common_fields="session_id transcript_path cwd hook_event_name prompt_id permission_mode effort model "
    "context_window scratchpad_dir agent_id agent_type",
    tools="Agent AskUserQuestion Bash CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree ExitPlanMode "
    "ExitWorktree Glob Grep ListMcpResourcesTool LSP Monitor NotebookEdit PowerShell PushNotification Read "
    "ReadMcpResourceTool RemoteTrigger ScheduleWakeup SendMessage Skill TaskCreate TaskGet TaskList TaskOutput "
    "TaskStop TaskUpdate TeamCreate TeamDelete TodoWrite ToolSearch WebFetch WebSearch Workflow Write",
)
