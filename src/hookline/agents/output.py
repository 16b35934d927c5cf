"""An answer, spelled exactly as the agent accepts it. Both agents drop output with a `null` or an unknown key."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from hookline.agents.table import Agent, Refusal
from hookline.model.answer import SILENCE, Answer
from hookline.text import fit, visible

Fields = dict[str, Any]

# From the decision and its reason: the top-level fields, and those under `hookSpecificOutput`.
_REFUSALS: dict[Refusal, Callable[[str, str], tuple[Fields, Fields]]] = {
    "permission": lambda decision, reason: ({}, {"permissionDecision": decision, "permissionDecisionReason": reason}),
    "behavior": lambda _, reason: ({}, {"decision": {"behavior": "deny", "message": reason}}),
    "decision": lambda _, reason: ({"decision": "block", "reason": reason}, {}),
    "decline": lambda _, reason: ({"systemMessage": reason}, {"action": "decline"}),
    "halt": lambda _, reason: ({"continue": False, "stopReason": reason}, {}),
}


class Output(NamedTuple):
    text: str = ""
    """One line: ASCII JSON for stdout or, with status 2, the reason for stderr."""
    status: int = 0


def render(agent: Agent, event: str, answer: Answer) -> Output:
    """What the event cannot carry goes to the nearest audience that it has: the model, or else the person."""
    if answer is SILENCE:
        return Output()
    spec = agent.spec(event)
    limit, encoding = agent.text_cap
    notice = f"\n[hookline: the rest was cut, to fit {agent.title}'s limit]"

    def fitted(*texts: str) -> str:
        return fit(visible("\n\n".join(filter(None, texts)).replace("\r\n", "\n")), limit, encoding, notice)

    # Codex runs a call that is denied without a reason.
    reason = "" if answer.decision == "pass" else answer.reason.strip() or "hookline stopped this."
    top: Fields = {}
    own: Fields = {}
    if reason and spec.refusal == "exit":
        return Output(" ".join(fitted(reason).split()), 2)
    if reason and spec.refusal:
        top, own = _REFUSALS[spec.refusal]("ask" if answer.decision == "ask" and spec.asks else "deny", fitted(reason))
        reason = ""
    if spec.context and (context := fitted(reason, answer.context)):
        own["additionalContext"], reason = context, ""
    if spec.tells and (message := fitted(top.get("systemMessage", ""), reason, answer.message)):
        top["systemMessage"] = message
    if answer.watch is not None and "watchPaths" in spec.outputs:
        own["watchPaths"] = list(answer.watch)
    if answer.terminal and agent.terminal_sequences:
        top["terminalSequence"] = answer.terminal
    if own:
        top["hookSpecificOutput"] = {"hookEventName": event, **own}
    return Output(json.dumps(top, separators=(",", ":")) if top else "")
