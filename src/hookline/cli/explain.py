"""`hookline explain`: the guard's verdict on a shell command, and why."""

import json
import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from hookline import guard
from hookline.agents import AGENTS
from hookline.cli.common import here, json_option, print_json, say
from hookline.config import EffectiveConfig, effective_config, parse
from hookline.config.model import FILE_NAME
from hookline.context import VARIABLES, HookContext
from hookline.errors import HooklineError
from hookline.model.event import EventKind, EventSpec, HookEvent
from hookline.model.tools import ShellCall
from hookline.shell import ShellCommand
from hookline.storage import Journal
from hookline.system import files
from hookline.system.places import Places, usual_places

_COLOURS = {"pass": "green", "ask": "yellow", "block": "red"}


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("words", metavar="[COMMAND]", nargs=-1, type=click.UNPROCESSED)
@click.option("--cwd", type=click.Path(file_okay=False, exists=True), help="Judge it as if it ran in this directory.")
@click.option("--replay", is_flag=True, help=f"Judge the journal's past commands by the {FILE_NAME} on disk.")
@click.option("--limit", type=click.IntRange(1), default=2000, show_default=True, help="How many to replay.")
@json_option
def command(words: tuple[str, ...], cwd: str | None, replay: bool, limit: int, as_json: bool) -> None:
    """Show the commands that a line would run, the guard's verdict, and the rule behind it. Nothing is run.

    Quote the COMMAND, or give `-` to read it from standard input.
    """
    if words[1:] == ("--json",):
        words, as_json = words[:1], True
    if replay == bool(words):
        raise click.UsageError("Give either a command, in quotes, or --replay.")
    places, directory = usual_places(), os.path.abspath(cwd or here())
    config = effective_config(places, directory)
    for fault in config.faults:
        click.echo(f"warning: {fault}", err=True)
    if replay:
        _replay(places, config, limit, as_json)
        return
    context = _context(_line(words), directory, config, places)
    verdict = _verdict(context)
    if as_json:
        print_json([verdict])
    else:
        _show(verdict, directory)
        if config.stale:
            say(f"\nThe {FILE_NAME} on disk is not the active one. Try it with --replay, then run `hookline trust`.")
        if "guard" in config.paused:
            say("\nThe guard is paused, so this verdict would not be applied now.")


def _line(words: tuple[str, ...]) -> str:
    import shlex

    if words == ("-",):
        return sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    return words[0] if len(words) == 1 else shlex.join(words)


def _context(line: str, cwd: str, config: EffectiveConfig, places: Places) -> HookContext:
    spec = EventSpec("explain", EventKind.BEFORE_TOOL)
    event = HookEvent(agent="", spec=spec, cwd=cwd, call=ShellCall(name="shell", command=line))
    variables = {name: os.environ[name] for name in VARIABLES if name in os.environ}
    return HookContext(event, config, places, Journal(places.journal), variables, "")


def _verdict(context: HookContext) -> dict[str, Any]:
    found, depends_on = guard.verdict(context, guard.NoWork())
    analysis = context.analysis
    return {
        "command": context.event.command,
        "verdict": found[0].decision if found else "pass",
        "rule": found[0].rule if found else None,
        "reason": "\n".join(finding.reason for finding in found),
        "findings": [finding._asdict() for finding in found],
        "depends_on": depends_on,
        "commands": [_described(each) for each in (*analysis.commands, *analysis.remote)],
        "problem": analysis.problem,
    }


def _described(found: ShellCommand) -> dict[str, Any]:
    return {
        "text": found.text,
        "argv": found.argv,
        "cwd": found.cwd,
        "through": [argv[0] for argv in found.wrappers],
        "redirections": [
            f"{r.descriptor}{r.operator} {r.target}" for r in found.redirections if "<<" not in r.operator
        ],
    }


def _show(verdict: dict[str, Any], directory: str) -> None:
    say(verdict["verdict"], fg=_COLOURS[verdict["verdict"]], bold=True)
    for finding in verdict["findings"]:
        say(f"  {finding['decision']} by {finding['rule']}: {finding['reason']}")
    if verdict["depends_on"]:
        say(f"  This verdict depends on the present state of {' and '.join(verdict['depends_on'])}.")
    say("\nCommands found:" if verdict["commands"] else "\nNo commands found.")
    for each in verdict["commands"]:
        say(f"  {_one_line(each, directory)}")
    if verdict["problem"]:
        say(f"\nThe line was not fully understood: {verdict['problem']}.")


def _one_line(described: dict[str, Any], directory: str) -> str:
    notes = []
    if described["through"]:
        notes.append(f"through {', '.join(described['through'])}")
    if described["cwd"] != directory:
        notes.append(f"in {described['cwd'] or 'an unknown directory'}")
    text = " ".join([described["text"], *described["redirections"]]).strip()
    return f"{text}  ({'; '.join(notes)})" if notes else text


def _replay(places: Places, config: EffectiveConfig, limit: int, as_json: bool) -> None:
    rows = list(_replayed(places, config, limit))
    stopped = [row for row in rows if row["verdict"] != "pass" or row["changed"]]
    if as_json:
        print_json(stopped)
        return
    if stopped:
        from hookline.reports.table import print_table

        cells = ((r["verdict"], r["in_force"], r["rule"] or "", str(r["times"]), r["command"][:300]) for r in stopped)
        print_table(["on disk", "active", "rule", "times", "command"], cells)
    say(f"Replayed {len(rows):,} different commands: {sum(row['changed'] for row in rows):,} would get a new verdict.")


def _replayed(places: Places, config: EffectiveConfig, limit: int) -> Iterator[dict[str, Any]]:
    """Only the file's `[guard]` table is used, so nothing that is not yet trusted runs."""
    if not config.repo:
        raise HooklineError("There is no repository here, so there is no history to replay.")
    path = f"{config.repo.root}/{FILE_NAME}"
    draft = config._replace(project=parse(files.read(path) or b"", path, config.repo.root))
    shells = [tool for agent in AGENTS.values() for tool in agent.shell_tools]
    specs = [spec for agent in AGENTS.values() for spec in agent.events.values()]
    past = Journal(places.journal).query(
        "SELECT subject, cwd, count(*) AS times FROM events WHERE clone = ? AND subject != ''"
        " AND event IN (SELECT value FROM json_each(?)) AND tool IN (SELECT value FROM json_each(?))"
        " GROUP BY subject, cwd ORDER BY max(id) DESC LIMIT ?",
        config.repo.clone,
        json.dumps([spec.name for spec in specs if spec.kind is EventKind.BEFORE_TOOL]),
        json.dumps(shells),
        limit,
    )
    for line, cwd, times in past:
        # A command from another worktree is judged there, by the same two files.
        there = effective_config(places, cwd).repo or config.repo
        old, new = (_verdict(_context(line, cwd, each._replace(repo=there), places)) for each in (config, draft))
        summary = {key: new[key] for key in ("command", "verdict", "rule", "reason")}
        yield summary | {
            "in_force": old["verdict"],
            "changed": old["verdict"] != new["verdict"],
            "cwd": cwd,
            "times": times,
        }
