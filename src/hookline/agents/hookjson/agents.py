"""The agents that use this format. `try` and `doctor` can check any hook of theirs."""

from hookline.agents import AGENTS
from hookline.agents.hookjson.protocol import JsonAgent

JSON_AGENTS = {name: agent for name, agent in AGENTS.items() if isinstance(agent, JsonAgent)}
