"""The shape of an agent's table of events. Adapters, installer, validation and doctor all read these."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Refusal = Literal["", "permission", "behavior", "decision", "decline", "halt", "exit"]
"""How an event is blocked: `permissionDecision`, `decision.behavior`, a top-level `decision`, an elicitation's
`action`, `continue: false`, or exit status 2 alone."""


Effect = Literal["", "call", "prompt", "feedback", "replace", "continue", "turn", "action"]
"""What a block does: stops the call, drops the prompt, gives the model feedback after a call, replaces the call's
result, sends the agent back to work, ends the turn, or stops some other action."""


class EventSpec(NamedTuple):
    name: str
    fields: str = ""
    """Its own input fields, with spaces between."""
    matcher: str = ""
    """The field that a matcher is tested against. Empty where matchers are ignored."""
    values: str = ""
    """Every value of that field, where the set is closed."""
    refusal: Refusal = ""
    asks: bool = False
    """Whether the agent can put the decision to the person."""
    context: bool = False
    """Whether `additionalContext` reaches the model, and does nothing else."""
    plain: bool = False
    """Whether plain stdout reaches the model."""
    tells: bool = True
    """Whether `systemMessage` is for the person."""
    outputs: str = ""
    """The keys of `hookSpecificOutput` that the agent accepts, besides `hookEventName`."""
    timeout: float = 600
    """The default, in seconds."""
    max_timeout: int | None = None
    wired: Literal["always", "background", "on demand"] = "on demand"
    """When hookline subscribes: from the start, from the start without being waited for, or once a rule needs it."""
    effect: Effect = ""
    halts: bool = False
    """Whether `continue: false` ends the turn."""
    handlers: str = "command http mcp_tool"
    """The types of handler that run, of those that the agent has."""
    env_file: bool = False
    """Whether the hook gets `CLAUDE_ENV_FILE`."""


class Agent(NamedTuple):
    name: str
    title: str
    events: Mapping[str, EventSpec]
    edit_tools: Mapping[str, str]
    """Each tool that writes one file, and its argument that names the file."""
    read_tools: Mapping[str, str]
    patch_tools: tuple[str, ...]
    """Tools whose `command` is a patch."""
    tool_aliases: Mapping[str, tuple[str, ...]]
    """Other names by which a matcher finds a tool."""
    text_cap: tuple[int, str]
    """How many bytes of context the agent takes whole, and in which encoding it counts them."""
    terminal_sequences: bool
    shell_markers: tuple[str, ...]
    """Variables that show that a process runs in this agent's shell."""
    shell_tools: tuple[str, ...] = ("Bash",)
    common_fields: str = ""
    """The input fields that any event may have."""
    tools: str = ""
    """The names that hooks see for the built-in tools."""
    hook_shell: str = "/bin/sh"

    def spec(self, event: str) -> EventSpec:
        """Events are added all the time. One that is not in the table can be recorded, and not answered."""
        return self.events.get(event) or EventSpec(event, tells=False)


def by_name(*events: EventSpec) -> dict[str, EventSpec]:
    return {event.name: event for event in events}
