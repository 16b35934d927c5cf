"""Whether an agent accepts a hook's JSON."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from hookline.agents.hookjson.events import JsonEventSpec
from hookline.agents.hookjson.protocol import JsonAgent
from hookline.errors import nearest

Shape = type | tuple[str, ...]
"""A value's type, or all the strings that it may be."""

UNKNOWN = "\ue000"
"""Stands for a value that only running the hook would show. It fits every shape."""

_TOP: dict[str, Shape] = {
    "continue": bool,
    "stopReason": str,
    "suppressOutput": bool,
    "systemMessage": str,
    "decision": ("approve", "block"),
    "reason": str,
    "hookSpecificOutput": dict,
}
_OWN: dict[str, Shape] = {
    "permissionDecision": ("allow", "deny", "ask", "defer"),
    "permissionDecisionReason": str,
    "additionalContext": str,
    "updatedInput": dict,
    "decision": dict,
    "watchPaths": list,
    "sessionTitle": str,
    "initialUserMessage": str,
    "retry": bool,
    "action": ("accept", "decline", "cancel"),
}
_TYPE_NAMES = {bool: "true or false", str: "a string", dict: "an object", list: "a list"}


class OutputSchema:
    null_is_unset = False

    def __init__(self, agent: JsonAgent) -> None:
        self.agent = agent

    def top_level(self, spec: JsonEventSpec) -> dict[str, Shape]:
        """The keys that the agent reads at the top level."""
        return _TOP | {"terminalSequence": str} if self.agent.terminal_sequences else _TOP

    def event_names(self, spec: JsonEventSpec) -> list[str]:
        """What `hookEventName` may be."""
        return [spec.name]

    def rejections(self, spec: JsonEventSpec, output: Mapping[str, Any]) -> Iterator[str]:
        """Each reason for which the agent throws the whole output away."""
        yield from _misfits(output, self.top_level(spec), self.null_is_unset)
        own = output.get("hookSpecificOutput")
        if not isinstance(own, dict):
            return
        name = own.get("hookEventName")
        if name is None:
            yield f'hookSpecificOutput lacks "hookEventName": "{spec.name}"'
        elif name not in self.event_names(spec) and not is_unknown(name):
            yield f"hookEventName is {json.dumps(name)}, and the event is {spec.name}"
        elif not spec.outputs:
            yield f"{spec.name} takes no hookSpecificOutput"
        yield from _misfits(own, {key: _OWN.get(key, object) for key in spec.outputs.split()}, self.null_is_unset)
        if spec.refusal == "behavior" and isinstance(decision := own.get("decision"), dict):
            behavior = {"behavior": decision.get("behavior", "")}
            yield from _misfits(behavior, {"behavior": ("allow", "deny")}, self.null_is_unset)

    def strays(self, spec: JsonEventSpec, output: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        """Each key that the agent does not read where it stands, with what to say of it."""
        top, outputs = self.top_level(spec), spec.outputs.split()
        for key in output:
            if key in outputs and key not in top:
                yield key, f'"{key}" belongs inside hookSpecificOutput'
            elif key not in top:
                yield key, f'{spec.name} has no output "{key}"{_hint(key, list(top))}'
        own = output.get("hookSpecificOutput")
        for key in own if isinstance(own, dict) else ():
            if key in top and key not in outputs:
                yield key, f'"{key}" belongs at the top level, outside hookSpecificOutput'
            elif key not in (*outputs, "hookEventName"):
                yield key, f'{spec.name} has no output "{key}"{_hint(key, outputs)}'


def is_unknown(value: object) -> bool:
    return isinstance(value, str) and UNKNOWN in value


def _hint(key: str, known: list[str]) -> str:
    guess = nearest(key, known)
    return f" ({guess[0].lower()}{guess[1:]})" if guess.startswith("Did") else ""


def _misfits(fields: Mapping[str, Any], shapes: Mapping[str, Shape], null_is_unset: bool) -> Iterator[str]:
    for key, value in fields.items():
        shape = shapes.get(key, object)
        if is_unknown(value) or (value is None and null_is_unset and shape is not bool):
            continue
        if not (value in shape if isinstance(shape, tuple) else isinstance(value, shape)):
            wanted = " or ".join(map(json.dumps, shape)) if isinstance(shape, tuple) else _TYPE_NAMES[shape]
            yield f'"{key}" is {json.dumps(value, ensure_ascii=False)[:40]}, and must be {wanted}'
