"""The agent's own logs, its instruction files, and what it would do with a hook."""

from hookline.agents.codex.simulator import CodexSimulator
from hookline.agents.codex.transcript import CodexTranscripts
from hookline.agents.codex.unloaded import CodexInstructions
from hookline.agents.hookjson.agents import JSON_AGENTS
from hookline.agents.inspecting import Inspector
from hookline.agents.site import Site


class CodexInspector(Inspector):
    session_variable = "CODEX_SESSION_ID"

    def transcripts(self) -> CodexTranscripts:
        return CodexTranscripts(self.simulator())

    def instructions(self, site: Site) -> CodexInstructions:
        return CodexInstructions(site)

    def simulator(self) -> CodexSimulator:
        return CodexSimulator(JSON_AGENTS["codex"])
