"""The agents' protocols: payloads in, answers out, and a table of what each event can do. No I/O."""

from hookline.agents import claude, codex
from hookline.agents.event import BadPayload, HookEvent, read_event
from hookline.agents.output import Output, render
from hookline.agents.table import Agent, EventSpec
from hookline.model.answer import SILENCE, Answer, Decision, RuleResult, merge

AGENTS: dict[str, Agent] = {agent.name: agent for agent in (claude.AGENT, codex.AGENT)}

__all__ = [
    "AGENTS",
    "SILENCE",
    "Agent",
    "Answer",
    "BadPayload",
    "Decision",
    "EventSpec",
    "HookEvent",
    "Output",
    "RuleResult",
    "merge",
    "read_event",
    "render",
]
