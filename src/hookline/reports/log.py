"""The journal as lines of text."""

import time
from collections.abc import Iterator, Sequence

import click
from rich.cells import cell_len

from hookline.model.event import EventKind
from hookline.reports.table import GAP, cut, one_line, pad, print_table, terminal_width
from hookline.reports.words import clock, short_path, short_session
from hookline.storage import Journal, details, queries
from hookline.storage.event_kinds import kind_of
from hookline.storage.queries import Entry, Filter

_COLOURS = {"block": "red", "error": "red", "ask": "yellow", "report": "yellow", "ok": "green"}
_COLOURS |= {"failed": "magenta", "denied": "magenta", "invalid": "magenta", "say": "cyan", "tell": "cyan"}
_HEADERS = ("Time", "Agent", "Session", "Event", "Tool", "Outcome", "ms", "Rules", "Detail")
_FOLLOWING_WIDTHS = (19, 6, 13, 18, 11, 7, 7, 12, 0)
_POLL, _PATIENCE = 0.2, 2.0


def subject(entry: Entry) -> str:
    """The command, the paths, or what else sets the event apart."""
    paths = " ".join(short_path(path, entry["worktree"]) for path in entry["paths"])
    notes = [str(entry["detail"][key]) for key in details.NOTES if entry["detail"].get(key)]
    notes += ["inferred"] if entry["detail"].get(details.INFERRED) else []
    notes += ["in a subagent"] if entry["subagent"] and entry["tool"] else []
    text, note = entry["command"] or paths, ", ".join(notes)
    return f"{text} ({note})" if text and note else text or note


class Printer:
    """A pipe gets one whole line a row. A terminal gets short lines, and each rule's answer beneath."""

    def __init__(self, *, full: bool, following: bool, with_place: bool) -> None:
        self._room = terminal_width()
        self._full, self._following, self._with_place = full, following, with_place
        self._heading = ""

    def __call__(self, entries: Sequence[Entry]) -> None:
        if self._room:
            width = max((cell_len(short_session(entry["session"])) for entry in entries), default=0)
            for entry in entries:
                self._print_short(entry, _FOLLOWING_WIDTHS[2] if self._following else width)
        elif self._following:
            for entry in entries:
                click.echo(GAP.join(map(pad, map(one_line, self._cells(entry)), _FOLLOWING_WIDTHS)).rstrip(" "))
        elif entries:
            print_table(_HEADERS, map(self._cells, entries))

    def _cells(self, entry: Entry) -> list[str]:
        said = [f"[{rule['name']}: {rule['message']}]" for rule in entry["rules"] if rule["message"] and self._full]
        place = [f"[in {entry['cwd']}]"] if self._with_place else []
        return [
            clock(entry["timestamp"]),
            entry["agent"],
            short_session(entry["session"]),
            entry["event"],
            entry["tool"] or "-",
            entry["outcome"],
            f"{entry['ms']:.1f}",
            ",".join(f"{rule['name']}:{rule['outcome']}" for rule in entry["rules"]) or "-",
            " ".join((subject(entry), *said, *place)).strip(),
        ]

    def _print_short(self, entry: Entry, session_width: int) -> None:
        place = short_path(entry["repository"] or entry["cwd"], None) if self._with_place else ""
        if (heading := f"{clock(entry['timestamp'], '%Y-%m-%d')}{GAP}{place}".strip()) != self._heading:
            self._heading = heading
            click.secho(one_line(heading), bold=True)
        session = pad(one_line(short_session(entry["session"])), session_width)
        who = GAP.join((clock(entry["timestamp"], "%H:%M:%S"), pad(entry["agent"], 6), session, ""))
        outcome = pad(entry["outcome"], 8)
        name = entry["tool"] if entry["call"] and entry["tool"] else f"{entry['event']} {entry['tool'] or ''}".strip()
        what = self._fitted(f"{name} {subject(entry)}".strip(), cell_len(who + outcome))
        click.echo(click.style(who, dim=True) + click.style(outcome, fg=_COLOURS.get(entry["outcome"])) + what)
        for rule in entry["rules"]:
            line = f"{rule['name']}: {rule['outcome']}, {rule['ms']:.1f} ms{GAP}{rule['message']}".strip()
            click.secho(" " * 10 + self._fitted(f"└ {line}", 10), fg=_COLOURS.get(rule["outcome"]))

    def _fitted(self, text: str, indent: int) -> str:
        if self._full or not self._room:
            return ("\n" + " " * (indent + 2)).join(map(one_line, text.split("\n")))
        return cut(one_line(text), max(self._room - indent, 12))


def follow(journal: Journal, wanted: Filter, after: int) -> Iterator[list[Entry]]:
    """New entries as they come, for ever.

    A running call waits a moment, so that its before and after are one row. If it runs longer, it is given as
    it stands, and again when it ends.
    """
    waiting: dict[int, tuple[float, Entry]] = {}
    while True:
        last, now = queries.last_id(journal), time.monotonic()
        # A journal that was set aside starts its ids again.
        for entry in queries.between(journal, wanted, after if after <= last else 0, last):
            latest = kind_of(entry["agent"], entry["events"][-1])
            is_running = latest is EventKind.BEFORE_TOOL and entry["outcome"] != "block"
            waiting[entry["id"]] = (now + _PATIENCE * is_running, entry)
        after = last
        if due := [key for key, (deadline, _) in waiting.items() if deadline <= now]:
            yield [waiting.pop(key)[1] for key in due]
        time.sleep(_POLL)
