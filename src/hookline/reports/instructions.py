"""Which instruction file entered which session, when and why."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from sqlite3 import Row
from typing import Any

import click
from rich.cells import cell_len

from hookline.agents import AGENTS
from hookline.model.event import EventKind
from hookline.reports.table import GAP, one_line, pad, terminal_width, wrapped
from hookline.reports.words import clock, short_path, short_session
from hookline.storage import Journal, details
from hookline.storage.event_kinds import kind_of, names_of
from hookline.storage.queries import Filter, conditions, iso, last_id, select
from hookline.storage.schema import LOAD_EVENT

Load = dict[str, Any]

_PAGE = 500


def recent_loads(journal: Journal, wanted: Filter, sessions: int | None) -> tuple[list[Load], bool]:
    """The loads of the last sessions that had any, oldest session first, and whether there are earlier ones."""
    chosen = _last_sessions(journal, wanted, None if sessions is None else sessions + 1)
    loads = [load for session in reversed(chosen[:sessions]) for load in _loads_of(journal, session)]
    return [load for load in loads if _matches(load, wanted)], len(chosen) > len(chosen[:sessions])


def _last_sessions(journal: Journal, wanted: Filter, limit: int | None) -> list[str]:
    where, values = conditions(wanted._replace(events=(LOAD_EVENT,), text=""))
    key = "+id" if wanted.session else "id"
    where += f" AND instr(subject, ?) AND {key} < ?"
    sql = f"SELECT id, session FROM events WHERE {where} ORDER BY {key} DESC LIMIT {_PAGE}"
    found: dict[str, None] = {}
    before = last_id(journal) + 1
    while (limit is None or len(found) < limit) and (rows := select(journal, sql, *values, wanted.text, before)):
        found.update(dict.fromkeys(row["session"] for row in rows))
        before = rows[-1]["id"]
    return list(found)[:limit]


def _matches(load: Load, wanted: Filter) -> bool:
    in_time = (wanted.since or 0) <= load["timestamp"] <= (wanted.until or load["timestamp"])
    return in_time and wanted.text in load["path"] and wanted.clone in (None, load["repository"])


def _loads_of(journal: Journal, session: str) -> list[Load]:
    kinds = (EventKind.SESSION_START, EventKind.PROMPT)
    names = [LOAD_EVENT, *(name for agent in AGENTS for name in names_of(agent, *kinds))]
    sql = (
        "SELECT * FROM events WHERE session = ? AND call = '' "
        "AND +event IN (SELECT value FROM json_each(?)) ORDER BY time, id"
    )
    by_kind: defaultdict[EventKind, list[Row]] = defaultdict(list)
    for row in select(journal, sql, session, json.dumps(names)):
        by_kind[kind_of(row["agent"], row["event"])].append(row)
    compactions = [row["time"] for row in by_kind[EventKind.SESSION_START] if _follows_compaction(row)]
    load_rows = by_kind[EventKind.INSTRUCTIONS_LOADED]
    loads = [_load(row, bisect_right(compactions, row["time"])) for row in load_rows]
    present = {(load["compactions"], load["path"]) for load in loads}
    # An agent may load files again only with the next prompt. Until then it is too early to say.
    went_on = bisect_right(compactions, max((row["time"] for row in load_rows + by_kind[EventKind.PROMPT]), default=0))
    for load in loads:
        if load["compactions"] < went_on:
            load["reloaded"] = (load["compactions"] + 1, load["path"]) in present
    return loads


def _follows_compaction(start: Row) -> bool:
    return bool(json.loads(start["detail"]).get(details.SOURCE) == details.AFTER_COMPACTION)


def _load(row: Row, compactions: int) -> Load:
    detail = json.loads(row["detail"])
    return {
        "status": "loaded",
        "time": iso(row["time"]),
        "agent": row["agent"],
        "session": row["session"],
        "subagent": row["subagent"] or None,
        "path": row["subject"],
        "scope": detail.get(details.SCOPE),
        "reason": detail.get(details.LOAD_REASON),
        "globs": detail.get(details.GLOBS) or [],
        "trigger": detail.get(details.TRIGGER_FILE),
        "parent": detail.get(details.PARENT_FILE),
        "hash": detail.get(details.HASH),
        "bytes": detail.get(details.BYTES),
        "cut_to": detail.get(details.CUT_TO),
        "inferred": bool(detail.get(details.INFERRED)),
        "compactions": compactions,
        "reloaded": None,
        "repository": row["clone"] or None,
        "worktree": row["root"] or None,
        "timestamp": row["time"],
    }


def print_loads(loads: Sequence[Load], *, with_place: bool) -> None:
    hashes: dict[str, str] = {}
    for _, of_session in groupby(loads, lambda load: load["session"]):
        stages = [list(stage) for _, stage in groupby(of_session, lambda load: load["compactions"])]
        first = stages[0][0]
        place = short_path(first["worktree"] or "", None) if with_place else ""
        heading = (f"{first['agent']} {short_session(first['session'])}", clock(first["timestamp"]), place)
        click.secho(one_line(GAP.join(heading).rstrip()), bold=True)
        for stage in stages:
            if number := stage[0]["compactions"]:
                click.secho(f"{GAP}After compaction {number}", fg="cyan")
            _print_stage(stage, hashes)
            hashes |= {load["path"]: load["hash"] for load in stage}
            lost = {short_path(load["path"], load["worktree"]) for load in stage if load["reloaded"] is False}
            if lost:
                text = one_line(f"Not loaded again after compaction {number + 1}: {', '.join(sorted(lost))}")
                for line in wrapped(text, (room := terminal_width()) and room - len(GAP)):
                    click.secho(GAP + line, fg="yellow")
        click.echo()


def _print_stage(stage: Sequence[Load], hashes: dict[str, str]) -> None:
    named = [(one_line(branch + short_path(load["path"], load["worktree"])), load) for branch, load in _tree(stage)]
    width, room = max(cell_len(name) for name, _ in named), terminal_width()
    for name, load in named:
        facts = (clock(load["timestamp"], "%H:%M:%S"), str(load["scope"] or "-"), (load["hash"] or "-")[:8])
        lead = GAP + GAP.join(pad(one_line(fact), size) for fact, size in zip(facts, (8, 7, 8), strict=True)) + GAP
        why = one_line(_why(load, hashes.get(load["path"], load["hash"]) != load["hash"]))
        if not room or cell_len(lead + why) + width + len(GAP) <= room:
            click.echo(click.style(lead, dim=True) + pad(name, width) + GAP + why)
        else:
            space = max(room - len(lead) - 4, 12)
            lines = [*wrapped(name, space + 4), *(f"    {line}" for line in wrapped(why, space))]
            click.echo(click.style(lead, dim=True) + ("\n" + " " * len(lead)).join(lines))


def _why(load: Load, changed: bool) -> str:
    notes = (
        str(load["reason"]),
        f"({', '.join(map(str, load['globs']))})" if load["globs"] else "",
        f"for {short_path(str(load['trigger']), load['worktree'])}" if load["trigger"] else "",
        "(inferred)" if load["inferred"] else "",
        f"(cut to {load['cut_to']:,} bytes)" if load["cut_to"] else "",
        "(in a subagent)" if load["subagent"] else "",
        "(changed)" if changed else "",
    )
    return " ".join(filter(None, notes))


def _tree(stage: Sequence[Load]) -> Iterator[tuple[str, Load]]:
    """Each load under the file that included it. The events come in no fixed order, so the child may be first."""
    children: dict[int, list[int]] = {}
    for index, load in enumerate(stage):
        parents = (at for at, other in enumerate(stage) if other["path"] == load["parent"]) if load["parent"] else ()
        parent = min(parents, key=lambda at: abs(stage[at]["timestamp"] - load["timestamp"]), default=-1)
        children.setdefault(parent, []).append(index)
    shown: set[int] = set()

    def walk(index: int, branch: str, stem: str) -> Iterator[tuple[str, Load]]:
        if index in shown:
            return
        shown.add(index)
        yield branch, stage[index]
        for child in (under := children.get(index, [])):
            is_last = child == under[-1]
            yield from walk(child, stem + ("└ " if is_last else "├ "), stem + ("  " if is_last else "│ "))

    # Files that include each other have no root, and are picked up at the end.
    for index in (*children.get(-1, ()), *range(len(stage))):
        yield from walk(index, "", "")
