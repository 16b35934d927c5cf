"""Reading events back, with a call's before and after as one entry."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from sqlite3 import Row
from typing import Any, NamedTuple

from hookline.agents import AGENTS
from hookline.model.event import EventKind
from hookline.storage import details
from hookline.storage.event_kinds import kind_of
from hookline.storage.journal import Journal

Entry = dict[str, Any]
_Clause = tuple[str, Sequence[Any]]
"""A piece of SQL, and its values. With no values, the filter does not ask for it."""

OUTCOMES = ("block", "ask", "error", "invalid", "denied", "failed", "report", "say", "tell", "ok", "pass")
"""Strongest first. A call has the strongest outcome of its events."""

_LONGEST_PAGE = 4096


class Filter(NamedTuple):
    """Every field that is set must match. Of several values in a field, one must."""

    clone: str | None = None
    session: str = ""
    """The start of its id."""
    agents: Sequence[str] = ()
    events: Sequence[str] = ()
    tools: Sequence[str] = ()
    rules: Sequence[str] = ()
    outcomes: Sequence[str] = ()
    since: float | None = None
    until: float | None = None
    text: str = ""


def latest(journal: Journal, wanted: Filter, limit: int | None, last: int | None = None) -> list[Entry]:
    """The last entries that match, oldest first. Events with an id above `last` are left for later."""
    found = _search(journal, wanted, last_id(journal) if last is None else last)
    return sorted(islice(found, limit), key=lambda entry: (entry["timestamp"], entry["id"]))


def last_id(journal: Journal) -> int:
    return int(select(journal, "SELECT coalesce(max(id), 0) FROM events")[0][0]) if os.path.exists(journal.path) else 0


def between(journal: Journal, wanted: Filter, after: int, last: int) -> list[Entry]:
    """The entries that match and that gained an event with an id in this range, oldest first."""
    where, values = conditions(wanted._replace(events=(), rules=(), outcomes=(), text=""))
    rows = select(
        journal, f"SELECT * FROM events NOT INDEXED WHERE id > ? AND id <= ? AND {where}", after, last, *values
    )
    return [entry for entry in _entries(journal, rows, set()) if _matches(entry, wanted)]


def single_events(journal: Journal, wanted: Filter, after: int, limit: int) -> list[Entry]:
    """Events one by one, in the order in which they were stored."""
    where, values = conditions(wanted)
    sql = f"SELECT * FROM events NOT INDEXED WHERE id > ? AND {where} ORDER BY id LIMIT ?"
    rows = select(journal, sql, after, *values, limit)
    firings = _firings(journal, rows)
    return [_entry([row], firings) | {"uid": row["uid"]} for row in rows]


def changed_files(entry: Entry) -> list[tuple[str, str]]:
    """The kind of change and the path, for each file that the call changed."""
    changes = entry["changes"]
    return [(kind, path) for kind in details.CHANGE_KINDS for path in changes[kind]] if changes else []


def iso(timestamp: float) -> str:
    """Local time, with its offset."""
    return datetime.fromtimestamp(timestamp).astimezone().isoformat(timespec="milliseconds")


def select(journal: Journal, sql: str, *values: Any) -> list[Row]:
    """Looking must not create a journal."""
    return journal.query(sql, *values) if os.path.exists(journal.path) else []


def _search(journal: Journal, wanted: Filter, last: int) -> Iterator[Entry]:
    """Newest first. SQL finds events that could belong to a match, and `_matches` judges each whole call."""
    where, values = conditions(wanted)
    first, before, seen, page = 0, last + 1, set[int](), 64
    if wanted.since is not None:
        # Events are stored nearly in order of time, so this spares a walk through all the older ones.
        earliest = select(journal, "SELECT min(+id) FROM events WHERE time >= ?", wanted.since)
        first = earliest[0][0] or before if earliest else before
    key = "+id" if wanted.session else "id"
    sql = f"SELECT * FROM events WHERE {key} >= ? AND {key} < ? AND {where} ORDER BY {key} DESC LIMIT ?"
    while True:
        rows = select(journal, sql, first, before, *values, page)
        yield from (entry for entry in _entries(journal, rows, seen) if _matches(entry, wanted))
        if len(rows) < page:
            return
        before, page = rows[-1]["id"], min(page * 4, _LONGEST_PAGE)


def conditions(wanted: Filter) -> tuple[str, list[Any]]:
    """A WHERE clause for the events table, and its values. A `+` keeps SQLite from choosing that column's index."""
    # Each condition on an event may be true of a different event of one call, so SQL gets only the first that is set.
    of_an_event = [clause for clause in _event_clauses(wanted) if clause[1]][:1]
    chosen = of_an_event + [clause for clause in _call_clauses(wanted) if clause[1]]
    return " AND ".join(sql for sql, _ in chosen) or "1", [value for _, values in chosen for value in values]


def _call_clauses(wanted: Filter) -> list[_Clause]:
    """What is the same for every event of a call."""
    has_better_index = wanted.session or wanted.rules or wanted.text or _rare_outcomes(wanted)
    tools = [*wanted.tools, *(tool for tool, names in _aliases() if set(names) & set(wanted.tools))]
    return [
        ("+clone = ?" if has_better_index else "clone = ?", [] if wanted.clone is None else [wanted.clone]),
        ("session >= ? AND session < ?", [wanted.session, wanted.session + "\U0010ffff"] if wanted.session else []),
        _among("agent", wanted.agents),
        _among("tool COLLATE NOCASE", tools),
        ("+time >= ?", [] if wanted.since is None else [wanted.since]),
        ("+time <= ?", [] if wanted.until is None else [wanted.until]),
    ]


def _event_clauses(wanted: Filter) -> list[_Clause]:
    """The clause that leaves the fewest rows comes first."""
    like, said = _loosely(wanted.text), "SELECT uid FROM firings WHERE message LIKE ?"
    # EXISTS is worked out once, and most often spares a look-up for each event.
    has_text = f"(subject LIKE ? OR detail LIKE ? OR EXISTS ({said}) AND uid IN ({said}))"
    return [
        _among("outcome NOT IN ('pass', 'ok') AND outcome", _rare_outcomes(wanted)),
        (f"uid IN (SELECT uid FROM firings WHERE rule IN ({_slots(wanted.rules)}))", wanted.rules),
        (has_text, [like, _among_changes(wanted.text), like, like] if wanted.text else []),
        _among("outcome", wanted.outcomes),
        _among("event", wanted.events),
    ]


def _rare_outcomes(wanted: Filter) -> Sequence[str]:
    """The wanted outcomes, if the index of rare outcomes covers them all."""
    return wanted.outcomes if {"pass", "ok"}.isdisjoint(wanted.outcomes) else ()


def _among(column: str, names: Sequence[str]) -> _Clause:
    return f"{column} IN ({_slots(names)})", names


def _loosely(text: str) -> str:
    """A LIKE pattern that may find too much, but never too little. SQLite ignores case only in ASCII."""
    return "%" + "".join(each if each.isascii() or each.lower() == each.upper() else "_" for each in text) + "%"


def _among_changes(text: str) -> str:
    """A LIKE pattern for the `detail` column. That is JSON, so a quote or a backslash in a path is escaped."""
    return f'%"{details.CHANGES}"' + _loosely(json.dumps(text, ensure_ascii=False)[1:-1])


def _aliases() -> Iterator[tuple[str, Sequence[str]]]:
    return (pair for agent in AGENTS.values() for pair in agent.tool_aliases.items())


def _matches(entry: Entry, wanted: Filter) -> bool:
    texts = [entry["command"] or "", *entry["paths"], *(rule["message"] for rule in entry["rules"])]
    texts += (path for _, path in changed_files(entry))
    return (
        (not wanted.events or any(name in wanted.events for name in entry["events"]))
        and (not wanted.outcomes or entry["outcome"] in wanted.outcomes)
        and (not wanted.rules or any(rule["name"] in wanted.rules for rule in entry["rules"]))
        and (not wanted.text or any(wanted.text.lower() in text.lower() for text in texts))
    )


def _entries(journal: Journal, rows: Sequence[Row], seen: set[int]) -> list[Entry]:
    """The whole call of each row, unless one of its events is in `seen`, which grows."""
    groups = []
    for row in rows:
        if row["id"] not in seen:
            groups.append(_events_of_call(journal, row) if row["call"] else [row])
            seen.update(member["id"] for member in groups[-1])
    firings = _firings(journal, (row for group in groups for row in group))
    return [_entry(group, firings) for group in groups]


def _events_of_call(journal: Journal, row: Row) -> list[Row]:
    """The run of events from one before-event up to the next: some model servers use a call's id again."""
    sql = "SELECT * FROM events WHERE session = ? AND call = ? ORDER BY +id"
    group: list[Row] = []
    for member in journal.query(sql, row["session"], row["call"]):
        if _starts_again(member, group):
            if member["id"] > row["id"]:
                break
            group = []
        group.append(member)
    return group or [row]


def _starts_again(row: Row, group: Sequence[Row]) -> bool:
    """Under an unknown agent, any event may be the one before a call."""
    may_start = row["agent"] not in AGENTS or kind_of(row["agent"], row["event"]) is EventKind.BEFORE_TOOL
    return may_start and any(earlier["event"] == row["event"] for earlier in group)


def _firings(journal: Journal, rows: Iterable[Row]) -> dict[str, list[dict[str, Any]]]:
    found: dict[str, list[dict[str, Any]]] = {}
    sql = "SELECT * FROM firings WHERE uid IN (SELECT value FROM json_each(?)) ORDER BY uid, position"
    for row in select(journal, sql, json.dumps([row["uid"] for row in rows])):
        rule = {"name": row["rule"], "outcome": row["outcome"], "ms": round(row["ms"], 3), "message": row["message"]}
        found.setdefault(row["uid"], []).append(rule)
    return found


def _entry(group: Sequence[Row], firings: dict[str, list[dict[str, Any]]]) -> Entry:
    first = group[0]
    detail = {key: value for row in group for key, value in json.loads(row["detail"]).items()}
    command, paths = _subject(group, detail.pop(details.PATHS, None))
    changes = detail.pop(details.CHANGES, None)
    outcomes = [row["outcome"] for row in group]
    return {
        "time": iso(first["time"]),
        "agent": first["agent"],
        "session": first["session"],
        "subagent": first["subagent"] or None,
        "event": first["event"],
        "events": [row["event"] for row in group],
        "tool": first["tool"] or None,
        "cwd": first["cwd"],
        "command": command,
        "paths": paths,
        "changes": changes,
        "outcome": next((outcome for outcome in OUTCOMES if outcome in outcomes), outcomes[-1]),
        "outcomes": outcomes,
        "ms": round(sum(row["ms"] for row in group), 3),
        "rules": [rule for row in group for rule in firings.get(row["uid"], ())],
        "detail": detail,
        "repository": first["clone"] or None,
        "worktree": first["root"] or None,
        "call": first["call"] or None,
        "id": first["id"],
        "timestamp": first["time"],
        "seconds": round(group[-1]["time"] - first["time"], 3),
    }


def _subject(group: Sequence[Row], edited: list[str] | None) -> tuple[str | None, list[str]]:
    """The command or the paths. The journal keeps both in one column, and the tool says which it is."""
    if edited:
        return None, edited
    agent, tool = AGENTS.get(group[0]["agent"]), group[0]["tool"]
    subject = next((row["subject"] for row in group if row["subject"]), "")
    # Any tool of an unknown agent may be a shell, and `export` sends paths out but no commands.
    is_shell = tool in agent.shell_tools if agent else bool(tool)
    if is_shell:
        return subject, []
    return None, subject.split("\n") if subject else []


def _slots(values: Sequence[Any]) -> str:
    return ", ".join("?" * len(values))
