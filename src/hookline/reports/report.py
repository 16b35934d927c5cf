"""The timeline page: one HTML file that needs nothing else."""

import base64
import hashlib
import os
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2

from hookline import __version__
from hookline.agents import AGENTS
from hookline.config import Rule
from hookline.model.event import EventKind
from hookline.redact import redact
from hookline.reports.log import subject
from hookline.reports.words import clock, counted, short_path, short_session
from hookline.storage import Journal, details, touches
from hookline.storage.event_kinds import kind_of
from hookline.storage.queries import OUTCOMES, Entry, Filter, changed_files, select
from hookline.text import visible

Item = dict[str, Any]

KINDS = {
    "prompt": "Prompts",
    "call": "Calls",
    "failed": "Failed",
    "block": "Blocks",
    "load": "Instructions",
    "loop": "Stop loops",
    "other": "Other",
}
_BY_OUTCOME = dict.fromkeys(("block", "ask"), "block") | dict.fromkeys(
    ("failed", "denied", "invalid", "error"), "failed"
)
_MOST_FILES = 2000
_AGENT_COLOURS = 6
"""How many page.css has."""


def render(
    journal: Journal,
    wanted: Filter,
    entries: Sequence[Entry],
    loops: Sequence[Item],
    rules: Sequence[Rule],
    notice: str = "",
) -> str:
    """`rules` are the active ones, and `notice` says what was left out."""
    items = sorted((*map(_event_item, entries), *map(_loop_item, loops)), key=lambda item: item["time"])
    lanes = _lanes(items)
    for item in items:
        item["lane"] = lanes[item.pop("session")]["index"]
        del item["agent"], item["place"]
    fired = _rule_totals(entries)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hookline.reports", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.filters |= {"clock": clock, "counted": counted, "duration": _duration}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    assert environment.loader
    style, *scripts = (
        environment.loader.get_source(environment, name)[0]
        for name in ("page.css", "axis.js", "timeline.js", "page.js")
    )
    script = "\n".join(scripts)
    changed = _changed_files(journal, wanted, entries, lanes)
    return environment.get_template("page.html").render(
        title=os.path.basename(wanted.clone) if wanted.clone else "All repositories",
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=_shown({"lanes": list(lanes.values()), "items": items}),
        kinds=KINDS,
        counts=Counter(item["kind"] for item in items),
        span=(items[0]["time"], max(item["time"] + item["seconds"] for item in items)) if items else None,
        lanes=lanes.values(),
        agents={lane["agent"]: lane["title"] for lane in lanes.values()},
        files=changed[:_MOST_FILES],
        file_count=len(changed),
        fired=fired,
        silent=[_silent(journal, wanted, rule) for rule in rules if all(rule.name != each["name"] for each in fired)],
        notice=notice,
        version=__version__,
        now=time.time(),
    )


def _shown(value: Any) -> Any:
    """With control characters spelt out, here as in a terminal."""
    if isinstance(value, dict):
        return {visible(key): _shown(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_shown(each) for each in value]
    return visible(value) if isinstance(value, str) else value


def _kind(entry: Entry) -> str:
    if entry["outcome"] in _BY_OUTCOME:
        return _BY_OUTCOME[entry["outcome"]]
    kind = kind_of(entry["agent"], entry["event"])
    if kind is EventKind.PROMPT and entry["detail"].get(details.TYPED, True):
        return "prompt"
    if entry["call"]:
        return "call"
    return "load" if kind is EventKind.INSTRUCTIONS_LOADED else "other"


def _event_item(entry: Entry) -> Item:
    root = entry["worktree"]
    facts = {"subagent": entry["subagent"], "folder": short_path(entry["cwd"], root) if entry["cwd"] != root else None}
    facts |= {key: value for key, value in entry["detail"].items() if key not in (details.TRANSCRIPT, details.FILE)}
    return {
        "time": round(entry["timestamp"], 3),
        "seconds": entry["seconds"],
        "kind": _kind(entry),
        "name": entry["tool"] if entry["call"] and entry["tool"] else entry["event"],
        "text": subject(entry),
        "outcome": entry["outcome"],
        "ms": entry["ms"],
        "rules": entry["rules"],
        "changes": _changes(entry),
        "facts": {key: _fact(value, root) for key, value in facts.items() if value is not None},
        "session": entry["session"],
        "agent": entry["agent"],
        "place": root or entry["cwd"],
    }


def _changes(entry: Entry) -> Item | None:
    if not entry["changes"]:
        return None
    files = [{"kind": kind, "path": short_path(path, entry["worktree"])} for kind, path in changed_files(entry)]
    return {"files": files} | {key: entry["changes"][key] for key in ("id", "more", "sure")}


def _fact(value: object, root: str | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, list) else short_path(str(value), root)


def _loop_item(loop: Item) -> Item:
    others = ", ".join(short_session(other["session"]) for other in loop["other_sessions"])
    facts = {"hook": loop["hook"], "times": str(loop["count"]), "also there": others, "likely cause": loop["cause"]}
    return {
        "time": loop["timestamp"],
        "seconds": loop["seconds"],
        "kind": "loop",
        "name": "Stop loop",
        "count": loop["count"],
        "text": loop["message"],
        "outcome": "forced" if loop["forced"] else "not forced",
        "rules": [],
        "facts": {key: value for key, value in facts.items() if value},
        "session": loop["session"],
        "agent": loop["agent"],
        "place": loop["cwd"],
    }


def _lanes(items: Sequence[Item]) -> dict[str, Item]:
    lanes: dict[str, Item] = {}
    for item in items:
        if (session := item["session"]) not in lanes:
            title = AGENTS[item["agent"]].title if item["agent"] in AGENTS else item["agent"]
            lanes[session] = {"index": len(lanes), "session": session, "short": short_session(session)}
            lanes[session] |= {"agent": item["agent"], "title": title, "place": os.path.basename(item["place"])}
            lanes[session]["colour"] = _colour(item["agent"])
    return lanes


def _colour(agent: str) -> str:
    """The name of a colour in page.css. An agent has the same one on every page."""
    return f"agent{list(AGENTS).index(agent) % _AGENT_COLOURS}" if agent in AGENTS else "other"


def _rule_totals(entries: Sequence[Entry]) -> list[Item]:
    by_name: dict[str, list[Item]] = {}
    for firing in (firing for entry in entries for firing in entry["rules"]):
        by_name.setdefault(firing["name"], []).append(firing)
    totals: list[Item] = []
    for name, firings in by_name.items():
        times, outcomes = [firing["ms"] for firing in firings], Counter(firing["outcome"] for firing in firings)
        ranked = {outcome: outcomes[outcome] for outcome in OUTCOMES if outcome in outcomes}
        totals.append({"name": name, "count": len(times), "outcomes": ranked, "total": sum(times), "most": max(times)})
    return sorted(totals, key=lambda total: -total["total"])


def _silent(journal: Journal, wanted: Filter, rule: Rule) -> Item:
    sql = "SELECT max(time) FROM firings WHERE clone = coalesce(?, clone) AND rule = ?"
    last = next((row[0] for row in select(journal, sql, wanted.clone, rule.name)), None)
    narrowed = ", ".join((*rule.paths, *rule.tools, *rule.command))
    return {"name": rule.name, "on": ", ".join(rule.on), "narrowed": narrowed, "last": last}


def _changed_files(journal: Journal, wanted: Filter, entries: Sequence[Entry], lanes: Mapping[str, Item]) -> list[Item]:
    """Files that several sessions changed come first."""
    by_path: dict[str, Item] = {}
    for clone in {entry["repository"] for entry in entries} - {None}:
        for touch in touches.in_clone(journal, clone):
            if touch.session not in lanes or not (wanted.since or 0) <= touch.time <= (wanted.until or touch.time):
                continue
            is_home = touch.root == wanted.clone
            name = redact(short_path(touch.path, touch.root if is_home else os.path.dirname(touch.root)))
            file = by_path.setdefault(touch.path, {"name": name, "by": {}})
            file["time"] = touch.time
            if touch.sure or touch.session not in file["by"]:
                file["by"][touch.session] = lanes[touch.session] | {
                    "sure": touch.sure,
                    "evidence": redact(touch.evidence),
                }
    return sorted(by_path.values(), key=lambda file: (-len(file["by"]), file["name"]))


def _duration(ms: float) -> str:
    return f"{ms:.1f} ms" if ms < 10 else f"{ms:.0f} ms" if ms < 1000 else f"{ms / 1000:,.1f} s"
