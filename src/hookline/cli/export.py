"""`hookline export`."""

import os

import click

from hookline.cli.common import print_json, say
from hookline.cli.filters import all_option, apply_retention, scope, since_option, the_journal
from hookline.errors import HooklineError
from hookline.redact import redact
from hookline.reports import export
from hookline.reports.words import counted
from hookline.storage.queries import Filter


@click.command()
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="Append what is new to this file.")
@click.option("--otlp", is_flag=True, help="Send what is new to the receiver that the OTEL_* variables name.")
@click.option("--endpoint", metavar="URL", help="Send what is new to this OTLP/HTTP receiver.")
@click.option("--commands", is_flag=True, help="Include the redacted command text and the rules' messages.")
@click.option("--again", is_flag=True, help="Start from the beginning, not from where the last export ended.")
@since_option
@all_option
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def command(
    output: str | None,
    otlp: bool,
    endpoint: str | None,
    commands: bool,
    again: bool,
    since: float | None,
    everywhere: bool,
) -> None:
    """Export this repository's events, one record each. With no option, print them all as JSON Lines."""
    journal, wanted = the_journal(), Filter(scope(everywhere), since=since)
    remote = bool(otlp or endpoint)
    if output and remote:
        raise click.UsageError("Choose one of --output and --otlp.")
    if remote:
        try:
            from hookline.reports import otlp as collector
        except ImportError as error:
            raise HooklineError(f"OTLP needs the `otel` extra ({error}). Install 'hookline[otel]'.") from None
        url = collector.endpoint(endpoint)
        receiver, sending = redact(url), collector.to_collector(url)
    elif output and output != "-":
        receiver, sending = os.path.abspath(output), export.to_file(output)
    else:
        for batch in export.batches(journal, wanted, 0, commands=commands):
            print_json(batch)
        return
    with sending as send:
        sent = export.resume(journal, wanted, receiver, send, commands=commands, again=again, remote=remote)
    apply_retention(journal)
    say(f"Exported {counted(sent, 'new event')} to {receiver}.{'' if sent else ' --again exports the old ones.'}")
