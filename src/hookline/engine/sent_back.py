"""Telling the reason of hookline's own stop block from a prompt that the user typed.

Some agents hand that reason to the model as the next prompt, and report it like any other. Taken for the user's, it
would begin a new turn with a new budget, and the blocks would never end.

A reason may quote the model's reply, so only a digest of its start is kept. The agent may cut a long reason, or put
other hooks' reasons around it. Only the first prompt after the block is compared, so the user can quote it later.
"""

import re
from contextlib import suppress
from dataclasses import replace

from hookline.agents.base import spec_of
from hookline.config.store import digest
from hookline.context import HookContext
from hookline.model.answer import Answer
from hookline.model.event import HookEvent
from hookline.storage import Journal, JournalError, State
from hookline.storage.state import SentBack
from hookline.text import visible

_MOST_COMPARED = 400
_OPENING = 8
_HOOK_SECONDS = 120
"""How long another stop hook is expected to run, at most."""


def note(context: HookContext, answer: Answer) -> None:
    if not context.event.spec.block_resumes or context.event.subagent:
        return
    with suppress(JournalError):  # Without a journal, no rule can count its tries, so none blocks.
        if answer.decision == "block" and (start := _squeezed(answer.reason)[:_MOST_COMPARED]):
            sent = SentBack(opening=start[:_OPENING], length=len(start), digest=digest(start.encode()), prompt="")
            context.session.sent_back.set(sent)
        else:
            context.session.sent_back.delete()


def without_own_prompt(event: HookEvent, journal: Journal, uid: str) -> HookEvent:
    if event.prompt is None:
        return event
    slot = State(journal).session(event.session).sent_back
    with suppress(JournalError):
        sent = slot.get()
        if sent and sent["prompt"] in ("", uid):
            sent["prompt"] = uid
            slot.set(sent)
            if _stands_in(sent, _squeezed(event.prompt)):
                return replace(event, prompt=None)
    return event


def may_be_another_hooks_reason(context: HookContext) -> bool:
    """Whether the prompt came soon after a stop, and the agent has no record that the user has typed since.

    That is too unsure to withhold a new turn, as some hosts keep no such record. It is enough to refuse a typed code.
    """
    event = context.event
    if event.last_typed is None:
        return False
    sql = "SELECT event, time FROM events WHERE session = ? AND uid != ? ORDER BY id DESC LIMIT 1"
    for name, time in context.journal.query(sql, event.session, context.uid):
        if spec_of(context.agent, name).block_resumes:
            return bool(event.last_typed < time and context.time < time + _HOOK_SECONDS)
    return False


def _stands_in(sent: SentBack, prompt: str) -> bool:
    starts = (found.start() for found in re.finditer(f"(?={re.escape(sent['opening'])})", prompt))
    return any(digest(prompt[start : start + sent["length"]].encode()) == sent["digest"] for start in starts)


def _squeezed(text: str) -> str:
    """Without what may change on the way: spaces, line ends and control characters."""
    return "".join(visible(text.replace("\r\n", "\n")).split())
