"""Sending the journal out, from where the last export ended."""

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from hookline.errors import HooklineError
from hookline.reports.words import counted
from hookline.storage import Journal, State, queries
from hookline.storage.queries import Entry, Filter
from hookline.system import files, locks

Send = Callable[[Sequence[Entry]], str | None]
"""Returns only once the receiver has answered: with its complaint, if it refused some of the records for good."""

_BATCH = 200
_KEYS_OF_A_WHOLE_CALL = ("events", "outcomes", "seconds")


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

    The position is saved after each batch, so an interruption can repeat a batch and never skip one. A `remote`
    receiver may be down for longer than events are kept, so retention keeps the events that it has not received.
    """
    # What --since passes over must still go out with a later export that has no such limit.
    key = f"{receiver} {wanted.clone or 'all'} {'recent' if wanted.since else 'whole'}"
    if not os.path.exists(journal.path):
        return 0

    place = State(journal).exports[key]

    def save(after: int) -> None:
        tried = time.time() if remote else 0
        place.set({"after": after, "clone": wanted.clone, "since": wanted.since or 0, "tried": tried})

    with locks.locked(f"{journal.path}.export"):
        saved = place.get()
        start = saved["after"] if saved and not again else 0
        save(start)
        sent = 0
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
    with files.open_to_append(path) as file:
        if _ends_inside_a_line(path):  # An export that was killed may have left half a line.
            file.write(b"\n")

        def send(records: Sequence[Entry]) -> None:
            file.write("".join(json.dumps(record) + "\n" for record in records).encode())
            file.flush()
            if os.path.isfile(path):
                os.fsync(file.fileno())

        yield send


def _ends_inside_a_line(path: str) -> bool:
    if not os.path.isfile(path) or not os.path.getsize(path):
        return False
    with open(path, "rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() != b"\n"


def _record(event: Entry, commands: bool) -> Entry:
    record = {key: value for key, value in event.items() if key not in _KEYS_OF_A_WHOLE_CALL}
    if not commands:
        # A rule's message often quotes the command.
        del record["command"]
        record["rules"] = [{key: value for key, value in rule.items() if key != "message"} for rule in event["rules"]]
    return record
