"""Sending the journal out, from where the last export ended."""

import fcntl
import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from hookline.errors import HooklineError
from hookline.reports.words import counted
from hookline.storage import Journal, queries
from hookline.storage.queries import Entry, Filter
from hookline.storage.retention import EXPORTS

Send = Callable[[Sequence[Entry]], str | None]
"""Returns only once the receiver has answered: with its complaint, if it refused some of the records for good."""

_BATCH = 200
_OF_A_WHOLE_CALL = ("events", "outcomes", "seconds")


class ExportError(HooklineError):
    pass


def batches(journal: Journal, wanted: Filter, after: int, *, commands: bool) -> Iterator[list[Entry]]:
    """One record for each event. Unlike a whole call, an event never changes after it was sent."""
    while events := queries.single_events(journal, wanted, after, _BATCH):
        after = events[-1]["id"]
        yield [_record(event, commands) for event in events]


def resume(
    journal: Journal, wanted: Filter, receiver: str, send: Send, *, commands: bool, again: bool, remote: bool
) -> int:
    """Send what this receiver has not had, and return how many records that was.

    The place is saved after each batch, so an interruption can repeat a batch and never skip one. A `remote`
    receiver may be down for longer than events are kept, so retention spares what it has not had.
    """
    # What --since passes over must still go out with a later export that has no such limit.
    key, sent = f"{receiver} {wanted.clone or 'all'} {'recent' if wanted.since else 'whole'}", 0
    if not os.path.exists(journal.path):
        return 0

    def save(after: int) -> None:
        held = {"clone": wanted.clone, "since": wanted.since or 0, "tried": time.time() if remote else 0}
        journal.put(EXPORTS, key, {"after": after} | held)

    with open(os.open(f"{journal.path}.export", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        start = place["after"] if (place := journal.get(EXPORTS, key)) and not again else 0
        save(start)
        for batch in batches(journal, wanted, start, commands=commands):
            try:
                complaint = send(batch)
            except ExportError as error:
                raise ExportError(
                    f"{error} {counted(sent, 'event')} went out, and the next export sends the rest."
                ) from None
            save(batch[-1]["id"])
            sent += len(batch)
            if complaint:
                raise ExportError(f"{complaint} The next export goes on after them. --again sends everything.")
    return sent


@contextmanager
def to_file(path: str) -> Iterator[Send]:
    with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600), "ab") as file:
        # An export that was killed may have left half a line.
        if (size := os.fstat(file.fileno()).st_size) and os.pread(file.fileno(), 1, size - 1) != b"\n":
            file.write(b"\n")

        def send(records: Sequence[Entry]) -> None:
            file.write("".join(json.dumps(record) + "\n" for record in records).encode())
            file.flush()
            if os.path.isfile(path):
                os.fsync(file.fileno())

        yield send


def _record(event: Entry, commands: bool) -> Entry:
    record = {key: value for key, value in event.items() if key not in _OF_A_WHOLE_CALL}
    if not commands:
        # A rule's message often quotes the command.
        del record["command"]
        record["rules"] = [{key: value for key, value in rule.items() if key != "message"} for rule in event["rules"]]
    return record
