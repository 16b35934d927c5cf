"""Gemini CLI."""

from hookline.agents.gemini.protocol import Gemini

AGENT = Gemini()
