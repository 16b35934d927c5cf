"""`hookline log`."""

from contextlib import suppress

import click

from hookline.agents import AGENTS
from hookline.cli.common import json_option, print_json
from hookline.cli.filters import apply_retention, session_options, the_journal
from hookline.errors import HooklineError, nearest
from hookline.reports.log import Printer, follow
from hookline.reports.words import counted
from hookline.storage import queries
from hookline.storage.queries import Filter
from hookline.storage.schema import LOAD_EVENT

_NAMES = (LOAD_EVENT, *(name for agent in AGENTS.values() for name in agent.events))
_EVENTS = {name.lower(): name for name in reversed(_NAMES)}


@click.command()
@click.argument("words", metavar="[TEXT]...", nargs=-1)
@session_options
@click.option("--event", "events", metavar="NAME", multiple=True, help="Such as Stop or PreToolUse.")
@click.option("--tool", "tools", metavar="NAME", multiple=True, help="Such as Bash or Edit.")
@click.option("--rule", "rules", metavar="NAME", multiple=True, help="Where this rule, or `guard`, answered or ran.")
@click.option("--outcome", "outcomes", type=click.Choice(queries.OUTCOMES), multiple=True)
@click.option("--text", "--grep", default="", help="In a command, a path or a rule's message. The same as TEXT.")
@click.option("-n", "--limit", type=click.IntRange(0), default=50, show_default=True, help="The last N rows; 0 is all.")
@click.option("-f", "--follow", "following", is_flag=True, help="Go on printing rows as they come.")
@click.option("--full", is_flag=True, help="Show whole commands and whole messages.")
@json_option
def command(
    wanted: Filter,
    words: tuple[str, ...],
    events: tuple[str, ...],
    tools: tuple[str, ...],
    rules: tuple[str, ...],
    outcomes: tuple[str, ...],
    text: str,
    limit: int,
    following: bool,
    full: bool,
    as_json: bool,
) -> None:
    """Show what happened in this repository and its worktrees, oldest first.

    An option that is given several times matches any of its values.
    """
    # Two agents may spell one event in different cases.
    lowered = {name.lower() for name in events}
    names = list(dict.fromkeys((*events, *(name for name in _NAMES if name.lower() in lowered))))
    text = " ".join(filter(None, (text, *words)))
    wanted = wanted._replace(events=names, tools=tools, rules=rules, outcomes=outcomes, text=text)
    journal = the_journal()
    apply_retention(journal)
    show = print_json if as_json else Printer(full=full, following=following, with_place=wanted.clone is None)
    last = queries.last_id(journal)
    entries = queries.latest(journal, wanted, limit + 1 if limit else None, last)
    # A newer agent may send events that are not in the tables, so a name is wrong only if it also finds nothing.
    if not entries and (unknown := [name for name in names if name.lower() not in _EVENTS]):
        raise HooklineError(f'No event is named "{unknown[0]}". {nearest(unknown[0], list(_EVENTS.values()))}')
    show(entries[-limit:])
    if following:
        with suppress(KeyboardInterrupt):
            for batch in follow(journal, wanted, last):
                show(batch)
    elif not as_json and 0 < limit < len(entries):
        click.secho(f"Only the last {counted(limit, 'row')}. --limit 0 shows them all.", dim=True, err=True)
    elif not as_json and not entries:
        hint = (
            "No event matches."
            if last
            else "The journal is empty. `hookline status` shows whether hooks are installed."
        )
        click.echo(hint, err=True)
