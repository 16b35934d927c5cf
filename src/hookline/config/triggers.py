"""What `on` can name, and what a rule can do there."""

from typing import NamedTuple

from hookline.agents import AGENTS, Agent
from hookline.model.event import EventKind as Kind
from hookline.model.event import EventSpec

_WAITING = (Kind.STOP, Kind.STOP_ON_ERROR, Kind.NOTIFICATION, Kind.PERMISSION_REQUEST)


class Trigger(NamedTuple):
    name: str
    kinds: tuple[Kind, ...] = ()
    """The kinds of event on which it may fire. With none, it is an agent's own event name."""
    keys: str = ""
    """Which of `say`, `require_change`, `paths`, `tools`, `command` and `max_blocks` make sense here."""
    can_block: bool = False
    """Whether `mode = "block"` is possible."""
    blocks: bool = False
    """Whether that is the default."""
    can_ask: bool = False
    timeout: float = 60

    def allows(self, key: str) -> bool:
        return key in self.keys.split()

    def events_of(self, agent: Agent) -> list[EventSpec]:
        """The agent's events on which it may fire."""
        if self.kinds:
            return [spec for spec in agent.events.values() if spec.kind in self.kinds]
        return [agent.events[self.name]] if self.name in agent.events else []


_GATE = "say require_change paths command"
_OWN = (
    Trigger("start", (Kind.SESSION_START,), "say"),
    Trigger("prompt", (Kind.PROMPT,), "say", can_block=True),
    Trigger("tool", (Kind.BEFORE_TOOL,), "say paths tools command", can_block=True, blocks=True, can_ask=True),
    Trigger("edit", (Kind.AFTER_TOOL,), "say paths tools command", can_block=True, blocks=True),
    Trigger("commit", (Kind.BEFORE_TOOL,), _GATE, can_block=True, blocks=True, can_ask=True, timeout=600),
    Trigger("push", (Kind.BEFORE_TOOL,), _GATE, can_block=True, blocks=True, can_ask=True, timeout=600),
    Trigger("stop", (Kind.STOP,), "require_change paths max_blocks", can_block=True, blocks=True, timeout=600),
    Trigger("cd", (Kind.DIRECTORY_CHANGED,), "paths"),
    Trigger("change", (Kind.FILE_CHANGED,), "paths"),
    Trigger("worktree", (Kind.BEFORE_TOOL,), "say", timeout=600),
    Trigger("waiting", _WAITING),
)


def known_tools(agent: Agent) -> set[str]:
    """The names that `tools` may use for the agent's tools that run, read and edit."""
    aliases = (alias for names in agent.tool_aliases.values() for alias in names)
    return {*agent.shell_tools, *agent.file_tools, *aliases}


def specs_named(name: str) -> list[EventSpec]:
    """Several agents may have an event of the same name."""
    return [agent.events[name] for agent in AGENTS.values() if name in agent.events]


def _keys_of(spec: EventSpec) -> list[str]:
    allowed = {
        "say": spec.takes_context,
        "paths": spec.has_tool or spec.has_path,
        "tools": spec.has_tool,
        "command": spec.has_tool,
        "max_blocks": spec.block_resumes,
    }
    return [key for key in allowed if allowed[key]]


def _for_event(name: str) -> Trigger:
    specs = specs_named(name)
    can_block = any(spec.can_block for spec in specs)
    return Trigger(
        name,
        keys=" ".join(key for spec in specs for key in _keys_of(spec)),
        can_block=can_block,
        # A rule that fails should not cost the user their prompt, unless it says so.
        blocks=can_block and specs[0].kind is not Kind.PROMPT,
        can_ask=any(spec.can_ask for spec in specs),
        timeout=min([60, *(0.7 * spec.max_timeout for spec in specs if spec.max_timeout)]),
    )


TRIGGERS: dict[str, Trigger] = {trigger.name: trigger for trigger in _OWN}
TRIGGERS |= {name: _for_event(name) for agent in AGENTS.values() for name in agent.events if name not in TRIGGERS}
