"""An answer, as Cursor takes it. It shows the user a message only with a refusal, so the model passes on the others."""

import json
from typing import Any

from hookline.agents.base import Output
from hookline.model.answer import Answer
from hookline.model.event import EventKind, EventSpec
from hookline.text import fit, visible

FOR_USER = "Tell the user this: "
_TEXT_BYTES = 10_000
"""The documents give no limit. This is that of the other agents."""


def render(spec: EventSpec, answer: Answer) -> Output:
    reason = "" if answer.decision == "pass" else answer.reason.strip() or "hookline stopped this."
    if reason and spec.can_block:
        return Output(json.dumps(_refusal(spec, reason, answer)))
    context = _fitted(reason, answer.context, answer.message and FOR_USER + answer.message)
    return Output(json.dumps({"additional_context": context}) if context and spec.takes_context else "")


def _refusal(spec: EventSpec, reason: str, answer: Answer) -> dict[str, Any]:
    for_model, for_user = _fitted(reason, answer.context), _fitted(reason, answer.message)
    match spec.kind:
        case EventKind.BEFORE_TOOL:
            return {"permission": "deny", "agent_message": for_model, "user_message": for_user}
        case EventKind.PROMPT:
            return {"continue": False, "user_message": for_user}
    return {"followup_message": for_model}


def _fitted(*texts: str) -> str:
    return fit(visible("\n\n".join(filter(None, texts)).replace("\r\n", "\n")), _TEXT_BYTES)
