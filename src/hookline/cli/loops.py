"""`hookline loops`."""

import glob
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import click

from hookline.agents import AGENTS
from hookline.agents.inspectors import transcript_formats
from hookline.cli.common import here, json_option, print_json, say
from hookline.cli.filters import all_option, seconds, since_option
from hookline.errors import HooklineError
from hookline.git import find_repo
from hookline.reports.scan import scan
from hookline.reports.table import print_fields
from hookline.reports.words import clock, counted, short_path, short_session
from hookline.transcripts import transcripts_of


@click.command()
@click.argument("given", metavar="[TRANSCRIPT]...", nargs=-1, type=click.Path(exists=True))
@click.option("--forced", is_flag=True, help="Only where the agent was made to go on.")
@click.option("--min-count", type=click.IntRange(1), default=1, help="Only where the hook spoke at least N times.")
@click.option("--gap", default="10m", metavar="SPAN", show_default=True, help="The silence that ends a loop.")
@since_option
@all_option
@json_option
def command(
    given: tuple[str, ...], forced: bool, min_count: int, gap: str, since: float | None, everywhere: bool, as_json: bool
) -> None:
    """Find where Stop hooks blocked an agent, or kept repeating themselves.

    Works on anyone's hooks, with no `init`. A TRANSCRIPT is one of Claude Code's transcripts, one of Codex's rollouts,
    or a folder of them. With none, this repository's are found.
    """
    if not (silence := seconds(gap)):
        raise click.BadParameter(f"{gap!r} is not a span such as 90s, 10m or 1h.", param_hint="--gap")
    paths = _named(given) if given else _found(everywhere, since)
    transcripts, rows = scan(paths, os.environ, silence, look_around=bool(given))
    skipped = sum((transcript.skipped for transcript in transcripts), Counter[str]())
    if given and skipped and not any(transcript.agent for transcript in transcripts):
        raise _not_a_transcript(given[0], skipped.total())
    found = Counter[bool]()
    for row in rows:
        if row["count"] >= min_count and row["forced"] >= forced and row["timestamp"] + row["seconds"] >= (since or 0):
            found[row["forced"]] += 1
            print_json([row]) if as_json else _print_loop(row)
    if not as_json:
        say(_summary(found, len(paths)))
    if skipped:
        kinds = ", ".join(f"{count:,} {why}" for why, count in sorted(skipped.items()))
        click.echo(f"Skipped {counted(skipped.total(), 'line')}: {kinds}.", err=True)


def _named(given: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(path for each in given for path in _files(each)))


def _found(everywhere: bool, since: float | None) -> list[str]:
    repo = find_repo(here())
    roots = repo.list_worktrees() if repo else [here()]
    return list(transcripts_of(None if everywhere else roots, os.environ, since or 0))


def _not_a_transcript(path: str, lines: int) -> HooklineError:
    agents = " or ".join(AGENTS[name].title for name in transcript_formats())
    return HooklineError(
        f"{path} is not a transcript of {agents}: none of its {counted(lines, 'line')} is a record that they write. "
        "Run `hookline loops` with no argument to find this repository's."
    )


def _files(path: str) -> list[str]:
    return sorted(glob.glob(f"{glob.escape(path)}/**/*.jsonl", recursive=True)) if os.path.isdir(path) else [path]


def _print_loop(row: Mapping[str, Any]) -> None:
    start, end = clock(row["timestamp"]), clock(row["timestamp"] + row["seconds"])
    times = counted(row["count"], "time") + (f" in {row['turns']} turns" if row["turns"] > 1 else "")
    verdict = click.style("forced to go on", fg="red", bold=True) if row["forced"] else "not forced"
    click.echo(f"{click.style(f'{start} to {end.removeprefix(start[:11])}', bold=True)}  {times}, {verdict}")
    others = (f"{other['agent']} {short_session(other['session'])}" for other in row["other_sessions"])
    session = f"{row['agent']} {short_session(row['session'])}{' (a subagent)' if row['subagent'] else ''}"
    print_fields(
        {
            "Hook": row["hook"],
            "Said first" if row["varied"] else "Said": row["message"],
            "Session": f"{session} in {short_path(row['cwd'], None)}",
            "Also there": ", ".join(others),
            "Ended": f"{AGENTS[row['agent']].title} overrode the last block." if row["capped"] else "",
            "Cause": row["cause"],
        }
    )
    click.echo()


def _summary(found: Counter[bool], transcripts: int) -> str:
    if not transcripts:
        return "No transcript was found. Name one, or add --all."
    if not found:
        return f"No loop in {counted(transcripts, 'transcript')}."
    return (
        f"{counted(found.total(), 'loop')} in {counted(transcripts, 'transcript')}: "
        f"{found[True]:,} forced the agent to go on."
    )
