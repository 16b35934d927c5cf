"""`hookline report`."""

import os
from collections.abc import Sequence
from typing import Any

import click

from hookline.cli.common import here, say
from hookline.cli.filters import apply_retention, session_options, the_journal
from hookline.config import effective_config
from hookline.reports.report import render
from hookline.reports.scan import scan
from hookline.reports.words import counted
from hookline.storage import details, queries
from hookline.storage.queries import Entry, Filter
from hookline.system import files
from hookline.system.places import usual_places
from hookline.transcripts import GAP, transcripts_of


@click.command()
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, allow_dash=True), help="The file to write."
)
@session_options
@click.option(
    "-n", "--limit", type=click.IntRange(0), default=100_000, show_default=True, help="The last N rows; 0 is all."
)
def command(wanted: Filter, output: str, limit: int) -> None:
    """Write a timeline of the sessions as one HTML page, which uses no network."""
    journal = the_journal()
    apply_retention(journal)
    entries, notice = queries.latest(journal, wanted, limit + 1 if limit else None), ""
    if 0 < limit < len(entries):
        entries, notice = entries[-limit:], f"This is only the last {counted(limit, 'row')}. --limit 0 takes them all."
        wanted = wanted._replace(since=entries[0]["timestamp"])
    rules = effective_config(usual_places(), here()).rules
    page = render(journal, wanted, entries, _loops(wanted, entries), rules, notice).encode(errors="backslashreplace")
    if output == "-" or (os.path.exists(output) and not os.path.isfile(output)):
        with click.open_file(output, "wb") as stream:
            stream.write(page)
        return
    files.replace(output, page)
    sessions = len({entry["session"] for entry in entries})
    say(f"Wrote {output}: {counted(len(entries), 'row')} from {counted(sessions, 'session')}. {notice}".rstrip())


def _loops(wanted: Filter, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    """From the transcripts, since the journal does not see what other people's hooks answer."""
    if not entries:
        return []
    sessions = {entry["session"] for entry in entries}
    roots = sorted({entry["worktree"] or entry["cwd"] for entry in entries})
    named = {str(entry["detail"].get(details.TRANSCRIPT)) for entry in entries}
    paths = {*transcripts_of(roots, os.environ, entries[0]["timestamp"]), *filter(os.path.isfile, named)}
    readable = sorted(path for path in paths if os.access(path, os.R_OK))
    return [
        loop
        for loop in scan(readable, os.environ, GAP).rows
        if loop["session"] in sessions
        and (loop["forced"] or loop["count"] > 1)
        and (wanted.since or 0) <= loop["timestamp"] + loop["seconds"]
        and loop["timestamp"] <= (wanted.until or loop["timestamp"])
    ]
