"""`hookline instructions`."""

import os

import click

from hookline.cli.common import here, json_option, print_json, say
from hookline.cli.filters import session_options, the_journal
from hookline.git import find_repo
from hookline.reports.instructions import print_loads, recent_loads
from hookline.reports.table import print_table
from hookline.reports.unloaded import never_loaded
from hookline.reports.words import counted, short_path
from hookline.storage.queries import Filter


@click.command()
@click.argument("file", default="")
@session_options
@click.option(
    "-n", "--limit", type=click.IntRange(0), default=10, show_default=True, help="The last N sessions; 0 is all."
)
@click.option("--never", is_flag=True, help="Only the files that have never loaded.")
@json_option
def command(wanted: Filter, file: str, limit: int, never: bool, as_json: bool) -> None:
    """Show which instruction file entered which session, when and why, and which never have.

    FILE is any part of a path.
    """
    journal, repo, file = the_journal(), find_repo(here()), file.removeprefix("./")
    loads, more = ([], False) if never else recent_loads(journal, wanted._replace(text=file), limit or None)
    # That list is about the whole repository, and would mislead beside one session's loads.
    is_narrowed = wanted._replace(clone=None) != Filter()
    missing = list(never_loaded(journal, repo, os.environ)) if repo and (never or not is_narrowed) else []
    missing = [row for row in missing if file in row["path"]]
    if as_json:
        print_json((*loads, *missing))
    else:
        print_loads(loads, with_place=wanted.clone is None)
        if not loads and not never:
            say("No load matches." if file or is_narrowed else "No instruction file has been seen to load yet.")
        if missing and repo:
            print_table(
                ("Never loaded", "Likely cause"), ((short_path(r["path"], repo.root), r["cause"]) for r in missing)
            )
        elif never:
            say("No instruction file here has failed to load.")
    if more:
        click.secho(f"Only the last {counted(limit, 'session')}. --limit 0 shows them all.", dim=True, err=True)
