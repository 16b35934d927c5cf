"""GitHub Copilot CLI."""

from hookline.agents.copilot.protocol import CopilotCli

AGENT = CopilotCli()
