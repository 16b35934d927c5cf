"""Claude Code."""

from hookline.agents.claude.protocol import ClaudeCode

AGENT = ClaudeCode()
