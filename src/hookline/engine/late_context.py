"""Text for the model that its event cannot carry. It goes with the next event that can."""

from contextlib import suppress
from dataclasses import replace

from hookline.context import HookContext
from hookline.model.answer import Answer, merge
from hookline.model.event import EventKind
from hookline.redact import redact
from hookline.storage import JournalError

_WHILE_WORKING = (EventKind.SESSION_START, EventKind.PROMPT, EventKind.BEFORE_TOOL, EventKind.AFTER_TOOL)
"""The model's next request follows these events. Context at a stop would send it back to work."""


def deliver(context: HookContext, answer: Answer) -> Answer:
    event = context.event
    if event.kind not in _WHILE_WORKING:
        return answer
    waiting = context.session.contexts(event.subagent)
    with suppress(JournalError):  # The engine reports the journal.
        if event.spec.takes_context:
            if answer.decision == "pass":
                in_order = sorted(waiting.items(), key=lambda item: item[1][0])
                return merge([*(Answer(context=text) for uid, (_, text) in in_order if waiting[uid].delete()), answer])
        elif answer.context and event.before_call and answer.decision != "pass":
            # The call will not run, so no event follows it.
            return replace(answer, reason=f"{answer.reason}\n\n{answer.context}", context="")
        elif answer.context:
            waiting[context.uid].set((context.time, redact(answer.context)))
            return replace(answer, context="")
    return answer
