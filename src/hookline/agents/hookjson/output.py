"""An answer, spelled exactly as the agent accepts it. Output with a `null` or an unknown key would be dropped."""

import json
from typing import Any

from hookline.agents.base import Output
from hookline.agents.hookjson.events import JsonEventSpec
from hookline.model.answer import SILENCE, Answer
from hookline.text import fit, visible


def render(spec: JsonEventSpec, answer: Answer, title: str, text_cap: tuple[int, str], result: Any = None) -> Output:
    """What the event cannot carry goes to the nearest audience that it has: the model, or else the user.

    `result` takes the place of a call's own result. It is never cut, because the agent does that in its own way.
    """
    if answer == SILENCE:
        return Output()

    def fitted(*texts: str) -> str:
        whole = visible("\n\n".join(filter(None, texts)).replace("\r\n", "\n"))
        return fit(whole, *text_cap, f"\n[hookline: the rest was cut, to fit {title}'s limit]")

    # Codex runs a call that is denied without a reason.
    reason = "" if answer.decision == "pass" else answer.reason.strip() or "hookline stopped this."
    if reason and spec.refusal == "exit":
        return Output(" ".join(fitted(reason).split()), 2)

    top: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    if reason and spec.refusal:
        top, specific = _refusal(spec, fitted(reason), asks=answer.decision == "ask")
        reason = ""
    if spec.takes_context and (context := fitted(reason, answer.context)):
        specific["additionalContext"] = context
        reason = ""
    if spec.shows_message and (message := fitted(top.get("systemMessage", ""), reason, answer.message)):
        top["systemMessage"] = message
    if result is not None and spec.effect == "replace":
        top |= {"decision": "block", "reason": result}
    elif result is not None:
        specific["updatedToolOutput"] = result
    if spec.takes_watch_paths and answer.watch is not None:
        specific["watchPaths"] = list(answer.watch)
    if answer.terminal:
        top["terminalSequence"] = answer.terminal
    if specific:
        top["hookSpecificOutput"] = {"hookEventName": spec.name, **specific}
    return Output(json.dumps(top, separators=(",", ":")) if top else "")


def _refusal(spec: JsonEventSpec, reason: str, asks: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """The top-level fields, and those under `hookSpecificOutput`."""
    match spec.refusal:
        case "permission":
            decision = "ask" if asks and spec.can_ask else "deny"
            return {}, {"permissionDecision": decision, "permissionDecisionReason": reason}
        case "behavior":
            return {}, {"decision": {"behavior": "deny", "message": reason}}
        case "decline":
            return {"systemMessage": reason}, {"action": "decline"}
        case "halt":
            return {"continue": False, "stopReason": reason}, {}
        case _:
            return {"decision": "block", "reason": reason}, {}
