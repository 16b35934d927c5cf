"""The agents. Each has a folder here, and nothing outside that folder knows its events, tools or files.

To add one, make a folder whose `__init__.py` sets `AGENT` to an object that fits `base.Agent`.
"""

import pkgutil
from collections import ChainMap
from importlib import import_module

from hookline.agents.base import Agent
from hookline.agents.unknown import UnknownCaller


def _find_agents() -> dict[str, Agent]:
    folders = [import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__) if found.ispkg]
    return {folder.AGENT.name: folder.AGENT for folder in folders if hasattr(folder, "AGENT")}


AGENTS = _find_agents()
UNKNOWN: Agent = UnknownCaller()
CALLERS = ChainMap(AGENTS, {UNKNOWN.name: UNKNOWN})
"""Whoever an event can come from."""

__all__ = ["AGENTS", "CALLERS", "UNKNOWN", "Agent"]
