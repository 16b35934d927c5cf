"""Giving a call an id, under an agent whose events have none.

The event before a call makes the id from a checksum of the call and the hook call's own uid. So the same command twice
is two calls, and a replayed event gets the same id again. The journal keeps that id as it keeps any other.

The event after a call looks in the journal for an equal call that has begun and not ended. It takes the newest, because
an older one may have been refused by the user, and then its end never comes. Equal calls that run at the same time
cannot be told apart, so it only matters that each gets an id of its own.
"""

import zlib
from contextlib import suppress
from dataclasses import replace

from hookline.agents import CALLERS
from hookline.agents.base import spec_of
from hookline.model.event import EventKind, HookEvent
from hookline.storage import Journal, JournalError, State

_MOST_ROWS = 200
_ROWS = """SELECT uid, call, event, outcome FROM events INDEXED BY events_by_session
    WHERE session = ? AND call > ? AND call < ? ORDER BY id DESC LIMIT ?"""


def with_call_id(event: HookEvent, journal: Journal, uid: str) -> HookEvent:
    if not event.call or event.call.id or not (event.before_call or event.after_call):
        return event
    checksum = _checksum(event)
    call_id = f"{checksum}-{uid}"
    if event.after_call:
        with suppress(JournalError):  # The history then treats it as a call whose start it did not see.
            call_id = _begun_call(event, journal, uid, checksum) or call_id
    return replace(event, call=replace(event.call, id=call_id))


def _checksum(event: HookEvent) -> str:
    """Where a call has a command or paths, only those count: the user may change an edit before approving it."""
    subject = event.command or event.edits or event.reads or (event.call and sorted(event.call.arguments.items()))
    return f"{zlib.crc32(ascii((event.subagent, event.cwd, event.tool, subject)).encode()):08x}"


def _begun_call(event: HookEvent, journal: Journal, uid: str, checksum: str) -> str | None:
    # A range, so that the index finds it. "." is the character after "-".
    rows = journal.query(_ROWS, event.session, f"{checksum}-", f"{checksum}.", _MOST_ROWS)
    over, running = set(), []
    for row_uid, call_id, name, outcome in rows:
        spec = spec_of(CALLERS[event.agent], name)
        if row_uid == uid:
            return str(call_id)  # This event is a replay.
        if spec.kind is not EventKind.BEFORE_TOOL or outcome == "block" or (outcome == "ask" and not spec.can_ask):
            over.add(call_id)
        elif call_id not in over:
            running.append(call_id)
    if len(running) < 2:
        return running[0] if running else None
    # The events after equal calls may come at the same moment, before any of them is in the journal.
    ends = State(journal).session(event.session).call_ends
    return next((call_id for call_id in running if ends[call_id].set_if_empty(uid) == uid), None)
