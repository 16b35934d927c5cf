"""hookline's own entries in a settings file."""

from collections.abc import Iterable
from typing import Any

from hookline.agents import Agent
from hookline.config import TRIGGERS, Rule
from hookline.context import HANDLER_TIMEOUT
from hookline.system.places import LAUNCHER

_MISSING = "This project's rules need hookline, which is not set up here. Install it, and run: hookline init"


def handler(agent: Agent, event: str) -> dict[str, Any]:
    """The same on every machine and in every file: Claude Code then runs it once, and Codex's approval lasts."""
    command = f'[ -x "$HOME/{LAUNCHER}" ] && LC_ALL=C exec "$HOME/{LAUNCHER}" {agent.name} {event} "$LC_ALL"; '
    if event == "SessionStart":
        notice = (
            _MISSING if agent.name == "claude" else "hookline's launcher is gone. Install it, and run: hookline init"
        )
        command += f'echo "{{\\"systemMessage\\":\\"{notice}\\"}}"'
    else:
        command += "exit 0"
    spec = agent.events[event]
    background = {"async": True} if spec.wired == "background" else {}
    return {"type": "command", "command": command, "timeout": spec.max_timeout or HANDLER_TIMEOUT, **background}


def is_own(command: object) -> bool:
    return isinstance(command, str) and f'exec "$HOME/{LAUNCHER}" ' in command


def needed_events(agent: Agent, rules: Iterable[Rule]) -> list[str]:
    asked = {spec.name for rule in rules if rule.enabled for on in rule.on for spec in TRIGGERS[on].events_of(agent)}
    return [name for name, spec in agent.events.items() if spec.wired != "on demand" or name in asked]
