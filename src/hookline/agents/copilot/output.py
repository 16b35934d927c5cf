"""An answer, as Copilot CLI takes it: a `progress` line for the user, and then one JSON object.

The exit status is always 0. Any other status would deny the call, whatever the answer says.
"""

import json
from typing import Any

from hookline.agents.base import Output
from hookline.model.answer import Answer
from hookline.model.event import EventKind, EventSpec
from hookline.text import fit, visible

_CONTEXT_BYTES = 10_000
_MESSAGE_BYTES = 5_000
"""JSON's escapes can make it three times as long, and it must still fit in a line that comes before the last."""


def render(spec: EventSpec, answer: Answer) -> Output:
    reason = "" if answer.decision == "pass" else answer.reason.strip() or "hookline stopped this."
    fields: dict[str, Any] = {}
    if reason and spec.can_block:
        fields = _refusal(spec, _fitted(_CONTEXT_BYTES, reason), asks=answer.decision == "ask")
        reason = ""
    if spec.takes_context and (context := _fitted(_CONTEXT_BYTES, reason, answer.context)):
        fields["additionalContext"] = context
        reason = ""
    if spec.replaces_output and answer.output:
        fields["modifiedResult"] = {"resultType": "success", "textResultForLlm": answer.output[0]}

    lines = [fields] if fields else []
    if spec.shows_message and (message := _fitted(_MESSAGE_BYTES, reason, answer.message)):
        lines.insert(0, {"type": "progress", "message": message})
    return Output("\n".join(json.dumps(line, separators=(",", ":")) for line in lines))


def _refusal(spec: EventSpec, reason: str, asks: bool) -> dict[str, Any]:
    if spec.kind is EventKind.BEFORE_TOOL:
        return {"permissionDecision": "ask" if asks else "deny", "permissionDecisionReason": reason}
    return {"decision": "block", "reason": reason}


def _fitted(limit: int, *texts: str) -> str:
    whole = visible("\n\n".join(filter(None, texts)).replace("\r\n", "\n"))
    return fit(whole, limit, notice="\n[hookline: the rest was cut, to fit Copilot CLI's limit]")
