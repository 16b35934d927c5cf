"""OpenCode. It has no command hooks, so a small plugin, `plugin.js`, passes its events to the launcher."""

from hookline.agents.opencode.protocol import OpenCode

AGENT = OpenCode()
