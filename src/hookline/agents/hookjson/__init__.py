"""The hook format that Claude Code began, and that Codex also uses: JSON with `hook_event_name` and `tool_input`."""
