"""What `on` can name, and what a rule can do there."""

from typing import NamedTuple

from hookline.agents import AGENTS, Agent


class Trigger(NamedTuple):
    name: str
    events: tuple[str, ...]
    """The agents' events on which it may fire."""
    keys: str = ""
    """Which of `say`, `require_change`, `paths`, `tools`, `command` and `max_blocks` make sense here."""
    can_hold: bool = False
    """Whether `mode = "block"` is possible."""
    holds: bool = False
    """Whether that is the default."""
    asks: bool = False
    timeout: float = 60

    def allows(self, key: str) -> bool:
        return key in self.keys.split()

    @property
    def agents(self) -> list[str]:
        return [name for name, agent in AGENTS.items() if any(event in agent.events for event in self.events)]


_BEFORE = ("PreToolUse", "PreSkillShellCommand")
_AFTER = ("PostToolUse", "PostToolUseFailure")
_GATE = "say require_change paths command"
_OWN = (
    Trigger("start", ("SessionStart",), "say"),
    Trigger("prompt", ("UserPromptSubmit",), "say", can_hold=True),
    Trigger("tool", _BEFORE, "say paths tools command", True, True, asks=True),
    Trigger("edit", _AFTER, "say paths tools command", True, True),
    Trigger("commit", _BEFORE, _GATE, True, True, asks=True, timeout=600),
    Trigger("push", _BEFORE, _GATE, True, True, asks=True, timeout=600),
    Trigger("stop", ("Stop",), "require_change paths max_blocks", True, True, timeout=600),
    Trigger("cd", ("CwdChanged",), "paths"),
    Trigger("change", ("FileChanged",), "paths"),
    Trigger("worktree", _BEFORE, "say", timeout=600),
    Trigger("waiting", ("Stop", "StopFailure", "Notification", "PermissionRequest")),
)
# A block on these sends the agent back to work, so it needs a budget.
CONTINUING = ("Stop", "SubagentStop", "TaskCompleted", "TeammateIdle")


def known_tools(agent: Agent) -> set[str]:
    """The names that `tools` may use for the agent's tools that run, read and edit."""
    aliases = (alias for names in agent.tool_aliases.values() for alias in names)
    return {*agent.shell_tools, *agent.edit_tools, *agent.read_tools, *agent.patch_tools, *aliases}


def _native(name: str) -> Trigger:
    specs = [agent.events[name] for agent in AGENTS.values() if name in agent.events]
    fields = {field for spec in specs for field in spec.fields.split()}
    keys = {
        "say": any(spec.context for spec in specs),
        "paths": bool(fields & {"tool_input", "file_path"}),
        "tools": "tool_name" in fields,
        "command": "tool_input" in fields,
        "max_blocks": name in CONTINUING,
    }
    can_hold = any(spec.refusal for spec in specs)
    return Trigger(
        name,
        (name,),
        " ".join(key for key, allowed in keys.items() if allowed),
        can_hold=can_hold,
        holds=can_hold and name != "UserPromptSubmit",
        asks=any(spec.asks for spec in specs),
        timeout=min(60, *(0.7 * spec.max_timeout if spec.max_timeout else 60 for spec in specs)),
    )


_NATIVE = dict.fromkeys(name for agent in AGENTS.values() for name in agent.events)
TRIGGERS: dict[str, Trigger] = {trigger.name: trigger for trigger in (*_OWN, *map(_native, _NATIVE))}
