"""Codex."""

from hookline.agents.codex.protocol import Codex

AGENT = Codex()
