"""Who really called a handler.

Some agents also run the handlers that were installed for another agent. So a handler's name is only a first guess,
and the payload decides. Variables cannot decide, because an agent started from another's shell inherits them.

Such an agent may run two of hookline's handlers for one event. The first to arrive answers, and leaves a note that
keeps the second silent. The settings are not consulted: a handler may stand in them and still not run.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from hookline.agents import AGENTS, CALLERS, UNKNOWN, Agent
from hookline.agents.base import BadPayload
from hookline.config.store import digest
from hookline.context import HookContext
from hookline.model.answer import Answer, RuleResult
from hookline.model.event import EventKind, HookEvent
from hookline.storage import Journal, JournalError, State

_UNKNOWN_NOTICE = (
    "hookline does not know the agent that is calling it. It guesses what each tool does from its arguments, so the "
    "guard and the rules may miss a call, and secrets in output are not hidden."
)


def true_caller(handler: Agent, payload: bytes) -> Agent:
    try:
        if handler.could_have_sent(payload):
            return handler
        others = (agent for agent in AGENTS.values() if agent.runs_other_handlers)
        return next((agent for agent in others if agent.could_have_sent(payload)), UNKNOWN)
    except BadPayload:
        return handler  # Its `parse` reports the cause.


def is_answered(event: HookEvent, handler: Agent, journal: Journal) -> bool:
    """Whether another handler has had this same event. Without a journal, answering twice is the safe side."""
    if not (CALLERS[event.agent].runs_other_handlers and event.raw):
        return False
    # A call's result is left out, because the first handler may have changed it.
    plain = {key: value for key, value in event.raw.items() if not isinstance(value, dict)}
    same = json.dumps([event.name, plain, event.call.arguments if event.call else None], sort_keys=True)
    note = State(journal).first_handlers(event.session)[digest(same.encode())[:32]]
    try:
        return note.set_if_empty(handler.name) != handler.name and note.delete()
    except JournalError:
        return False


def in_top_session(event: HookEvent, journal: Journal) -> HookEvent:
    """The work of a subagent's subagent belongs to the user's session too, but its events name only its parent."""
    if not (event.subagent and CALLERS[event.agent].nests_sessions):
        return event
    state = State(journal)
    with suppress(JournalError):
        event = replace(event, session=state.session(event.session).top_session.get() or event.session)
        if event.kind is EventKind.SUBAGENT_START:
            state.session(event.subagent).top_session.set(event.session)
    return event


def about_caller(context: HookContext) -> Iterator[RuleResult]:
    """The model is told too, because it is not known whether this caller shows messages."""
    spec = context.event.spec
    if context.agent is UNKNOWN and spec.shows_message and spec.takes_context and context.first_time("unknown caller"):
        yield RuleResult("hookline", Answer(context=f"{_UNKNOWN_NOTICE} Tell the user.", message=_UNKNOWN_NOTICE))
