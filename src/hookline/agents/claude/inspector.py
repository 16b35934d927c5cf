"""The agent's own logs, its instruction files, and what it would do with a hook."""

from hookline.agents.claude.simulator import ClaudeSimulator
from hookline.agents.claude.transcript import ClaudeTranscripts
from hookline.agents.claude.unloaded import ClaudeInstructions
from hookline.agents.hookjson.agents import JSON_AGENTS
from hookline.agents.inspecting import Inspector
from hookline.agents.site import Site


class ClaudeInspector(Inspector):
    session_variable = "CLAUDE_CODE_SESSION_ID"

    def transcripts(self) -> ClaudeTranscripts:
        return ClaudeTranscripts()

    def instructions(self, site: Site) -> ClaudeInstructions:
        return ClaudeInstructions(site, self.simulator())

    def simulator(self) -> ClaudeSimulator:
        return ClaudeSimulator(JSON_AGENTS["claude"])
