"""Whether an agent accepts a hook's JSON. Claude Code ignores keys that it does not know; Codex rejects them."""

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


def top_level(agent: JsonAgent, spec: JsonEventSpec) -> dict[str, Shape]:
    """The keys that the agent reads at the top level."""
    if agent.name == "claude":
        return _TOP | {"terminalSequence": str}
    unread = () if spec.refusal in ("permission", "decision") or spec.effect == "replace" else ("decision", "reason")
    unread_too = () if spec.outputs else ("hookSpecificOutput",)
    return {key: shape for key, shape in _TOP.items() if key not in (*unread, *unread_too)}


def rejections(agent: JsonAgent, spec: JsonEventSpec, output: Mapping[str, Any]) -> Iterator[str]:
    """Each reason for which the agent throws the whole output away."""
    strict = agent.name == "codex"
    yield from _misfits(output, top_level(agent, spec), strict)
    own = output.get("hookSpecificOutput")
    if isinstance(own, dict):
        name = own.get("hookEventName")
        if name is None:
            yield f'hookSpecificOutput lacks "hookEventName": "{spec.name}"'
        elif name not in (list(agent.events) if strict else [spec.name]) and not is_unknown(name):
            yield f"hookEventName is {json.dumps(name)}, and the event is {spec.name}"
        elif not spec.outputs:
            yield f"{spec.name} takes no hookSpecificOutput"
        shapes = {key: _OWN.get(key, object) for key in spec.outputs.split()} | {"hookEventName": object}
        yield from _misfits(own, shapes, strict)
        decision = own.get("decision")
        if spec.refusal == "behavior" and isinstance(decision, dict):
            yield from _misfits({"behavior": decision.get("behavior", "")}, {"behavior": ("allow", "deny")}, strict)
    if strict:
        yield from _unsupported_by_codex(spec, output, own if isinstance(own, dict) else {})
        yield from (message for _, message in strays(agent, spec, output))


def strays(agent: JsonAgent, spec: JsonEventSpec, output: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each key that the agent does not read where it stands, with what to say of it."""
    top, outputs = top_level(agent, spec), spec.outputs.split()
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


def _unsupported_by_codex(spec: JsonEventSpec, top: Mapping[str, Any], own: Mapping[str, Any]) -> Iterator[str]:
    """What fits Codex's schema, and fails all the same."""
    permission, rewrite = own.get("permissionDecision"), own.get("updatedInput")
    request = own["decision"] if isinstance(own.get("decision"), dict) else {}
    on_call = spec.effect in ("call", "replace")
    refused = {
        f'Codex has no "{permission}"': permission in ("ask", "defer"),
        'Codex takes "allow" only with updatedInput': permission == "allow" and rewrite is None,
        'Codex takes updatedInput only with "allow"': rewrite is not None and permission in (None, "deny"),
        '"deny" needs a permissionDecisionReason': permission == "deny" and _blank(own.get("permissionDecisionReason")),
        'Codex has no "approve"': top.get("decision") == "approve",
        '"block" needs a reason': top.get("decision") == "block" and _blank(top.get("reason")),
        f'{spec.name} takes no "continue": false': spec.effect == "call" and top.get("continue") is False,
        f'{spec.name} takes no "stopReason"': spec.effect == "call" and top.get("stopReason") is not None,
        f'{spec.name} takes no "suppressOutput"': on_call and top.get("suppressOutput") is True,
        "Codex takes only behavior and message in a decision": any(
            request.get(key) for key in ("updatedInput", "updatedPermissions", "interrupt")
        ),
    }
    return (message for message, holds in refused.items() if holds)


def _blank(reason: object) -> bool:
    return not str(reason or "").strip()
