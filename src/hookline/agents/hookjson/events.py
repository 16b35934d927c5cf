"""The shape of a table of events. Besides what the engine needs, it has all that `try` and `doctor` check."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from hookline.model.event import EventKind, EventSpec

Refusal = Literal["", "permission", "behavior", "decision", "decline", "halt", "exit"]
"""How an event is blocked: `permissionDecision`, `decision.behavior`, a top-level `decision`, an elicitation's
`action`, `continue: false`, or exit status 2 alone."""

BlockEffect = Literal["", "call", "prompt", "feedback", "replace", "continue", "turn", "action"]
"""What a block does: stops the call, drops the prompt, gives the model feedback after a call, replaces the call's
result, sends the agent back to work, ends the turn, or stops some other action."""


@dataclass(frozen=True)
class JsonEventSpec(EventSpec):
    fields: str = ""
    """Its own input fields, with spaces between."""
    matcher: str = ""
    """The field that a matcher is tested against. Empty where matchers are ignored."""
    values: str = ""
    """Every value of that field, where the set is closed."""
    refusal: Refusal = ""
    plain: bool = False
    """Whether plain stdout reaches the model."""
    outputs: str = ""
    """The keys of `hookSpecificOutput` that the agent accepts, besides `hookEventName`."""
    timeout: float = 600
    """The default, in seconds."""
    effect: BlockEffect = ""
    halts: bool = False
    """Whether `continue: false` ends the turn."""
    handlers: str = "command http mcp_tool"
    """The types of handler that run, of those that the agent has."""
    env_file: bool = False
    """Whether the hook gets `CLAUDE_ENV_FILE`."""


def event(
    name: str, kind: EventKind, fields: str = "", matcher: str = "", values: str = "", **more: Any
) -> JsonEventSpec:
    """One row of a table. What follows from the fields and the outputs is filled in."""
    spec = JsonEventSpec(name, kind, fields=fields, matcher=matcher, values=values, **more)
    return replace(
        spec,
        can_block=bool(spec.refusal),
        block_resumes=spec.effect == "continue" or spec.refusal == "exit",
        takes_watch_paths="watchPaths" in spec.outputs,
        replaces_output="updatedToolOutput" in spec.outputs or spec.effect == "replace",
        has_tool="tool_name" in fields.split(),
        has_path="file_path" in fields.split(),
    )


def by_name(*events: JsonEventSpec) -> dict[str, JsonEventSpec]:
    return {each.name: each for each in events}
