"""`hookline log`."""

import click

from hookline.cli.common import json_option, print_json, this_repo
from hookline.journal import Journal, queries
from hookline.places import usual_places
from hookline.views.table import print_table


@click.command()
@click.option("-n", "--limit", type=click.IntRange(0), default=50, help="Show the last N rows; 0 shows all.")
@json_option
def command(limit: int, as_json: bool) -> None:
    """Show what happened in this repository and its worktrees, oldest first."""
    entries = queries.latest(Journal(usual_places().journal), queries.Filter(this_repo().clone), limit or None)
    if as_json:
        print_json(entries)
    else:
        keys = ("time", "agent", "event", "outcome", "command")
        print_table(keys, [[entry[key] or "" for key in keys] for entry in entries])
