"""Deleting the part of the log that is older than the retention period. What decides a verdict stays."""

import os
import time
from collections.abc import Iterator, Sequence

from hookline.storage.journal import Journal
from hookline.storage.state import MESSAGES, State
from hookline.system import files

_DAY = 86400
_GIVEN_UP = 30 * _DAY
"""A receiver that no export has tried for this long holds nothing back."""
_BATCH = 200
_REST = 0.01


def prune(journal: Journal, days: int, seconds: float = _DAY) -> None:
    """Delete old rows and saved rule outputs, at most once a day. With 0 days, everything is kept.

    What is not done within `seconds` is left for the next call.
    """
    now = time.time()
    if days <= 0 or not os.path.exists(journal.path):
        return
    last_pruning = State(journal).last_pruning
    last = last_pruning.get()
    if last and last["days"] == days and 0 <= now - last["time"] < _DAY:
        return
    cutoff = now - days * _DAY
    _prune_files(f"{os.path.dirname(journal.path)}/output", cutoff)
    # A connection of its own, so that hooks never queue behind a search for old rows.
    own = Journal(journal.path)
    try:
        own.query("PRAGMA secure_delete = ON")
        for table, (condition, values) in _what_stays(own, now).items():
            for _ in _prune_table(own, table, cutoff, condition, values):
                if time.time() > now + seconds:
                    return
                time.sleep(_REST)
    finally:
        own.close()
    last_pruning.set({"time": now, "days": days})


def _what_stays(journal: Journal, now: float) -> dict[str, tuple[str, Sequence[object]]]:
    """The tables of the log, in the order in which to prune them. Each has the condition on which an old row stays."""
    exports = [place for _, place in State(journal).exports.items() if now - place["tried"] < _GIVEN_UP]
    unsent = " OR ".join(["(id > ? AND clone = coalesce(?, clone) AND time >= ?)"] * len(exports))
    places = [value for place in exports for value in (place["after"], place["clone"], place["since"])]
    return {
        "events": (unsent or "0", places),
        "firings": ("EXISTS (SELECT 1 FROM events WHERE events.uid = firings.uid)", ()),
        "calls": ("0", ()),
        "touches": ("0", ()),
        # A message that was never delivered decides nothing, and may quote a rule's output.
        "state": ("substr(key, 1, ?) != ?", [len(MESSAGES), MESSAGES]),
    }


def _prune_table(journal: Journal, table: str, cutoff: float, spared: str, facts: Sequence[object]) -> Iterator[None]:
    """Yields after each batch."""
    columns = journal.query("SELECT name, pk FROM pragma_table_info(?) ORDER BY pk", table)
    key = [f'"{name}"' for name, place in columns if place]
    names, slots = ", ".join(key), ", ".join("?" * len(key))
    after: tuple[object, ...] = ()
    # Searching takes no lock. Each deletion does, so it names its rows and is over in milliseconds.
    while old := journal.query(
        f'SELECT {names} FROM "{table}" WHERE time < ? AND NOT ({spared}) '
        f"{f'AND ({names}) > ({slots})' if after else ''} ORDER BY {names} LIMIT {_BATCH}",
        cutoff,
        *facts,
        *after,
    ):
        one = f"({' AND '.join(f'{name} = ?' for name in key)})"
        values = [value for row in old for value in row]
        journal.query(f'DELETE FROM "{table}" WHERE +time < ? AND ({" OR ".join([one] * len(old))})', cutoff, *values)
        after = tuple(old[-1])
        yield


def _prune_files(folder: str, cutoff: float) -> None:
    for parent, _, names in os.walk(folder):
        for path in (f"{parent}/{name}" for name in names):
            try:
                if os.lstat(path).st_mtime < cutoff:
                    files.remove(path)
            except FileNotFoundError:
                continue  # Another process is pruning too.
