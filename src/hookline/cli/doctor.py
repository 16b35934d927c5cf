"""hookline doctor"""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from hookline import install
from hookline.agents.hookjson.agents import JSON_AGENTS, simulated_agents
from hookline.agents.hookjson.simulator import layers
from hookline.agents.hookjson.simulator.settings import Handler, Source
from hookline.agents.site import Site
from hookline.cli.common import agent_choice, here, json_option, print_json, say
from hookline.doctor import fixes
from hookline.doctor.codes import CODES
from hookline.doctor.examination import SEVERITIES, examine, tidy
from hookline.doctor.findings import Finding
from hookline.errors import HooklineError, nearest
from hookline.system.places import usual_places

if TYPE_CHECKING:
    from hookline.doctor.rehearsal import Timing

_COLOURS = dict(zip(SEVERITIES, ("red", "yellow", "cyan"), strict=True))
_CONSENT = (
    "These hooks will run many times, in a scratch copy and with a throwaway home.\n"
    "What they do outside those, such as calling a webhook, is real."
)


@click.command()
@click.argument("path", type=click.Path(exists=True, file_okay=False), required=False)
@click.option("--agent", "agents", type=agent_choice, multiple=True, help="Check only this agent's hooks.")
@click.option("--ignore", multiple=True, metavar="CODE", help="Leave out the findings with this code.")
@click.option("--fix", is_flag=True, help="Make the safe fixes, and show the diff.")
@click.option("--run", is_flag=True, help="Also run the hooks, in a scratch copy.")
@click.option("--yes", is_flag=True, help="With --run: do not ask first.")
@json_option
def command(
    path: str | None, agents: tuple[str, ...], ignore: tuple[str, ...], fix: bool, run: bool, yes: bool, as_json: bool
) -> None:
    """Find what is wrong with the hooks of an agent that starts in PATH. Without --run, nothing is executed.

    Errors and warnings exit 1.
    """
    ignored = {code.strip() for given in ignore for code in given.split(",")}
    for code in ignored - CODES.keys():
        raise click.UsageError(f'There is no code "{code}". {nearest(code, list(CODES))}')
    site, chosen = Site.at(path or here(), os.environ), tuple(dict.fromkeys(agents or simulated_agents()))
    sources, findings = examine(site, usual_places(), chosen)
    if fix:
        for line in fixes.apply((each for each in findings if each.code not in ignored), site):
            say(line, fg={"+": "green", "-": "red"}.get(line[0]), err=as_json)
        sources, findings = examine(site, usual_places(), chosen)
    if not as_json or run:
        _list(sources, site, err=as_json)
    if run and layers.active(sources):
        findings = tidy([*findings, *_rehearse(site, sources, findings, yes, as_json)])
    findings = [each for each in findings if each.code not in ignored]
    if as_json:
        print_json(map(_row, findings))
    else:
        _report(findings, site)
    sys.exit(any(each.severity != "note" for each in findings))


def _row(found: Finding) -> dict[str, object]:
    row = found._asdict()
    return {**{key: row[key] for key in row if key != "edit"}, "fixable": found.edit is not None}


def _list(sources: Sequence[Source], site: Site, err: bool) -> None:
    shown = [source for source in sources if source.handlers or source.defects]
    for source in shown:
        state = f"  (off: {source.off})" if source.off else ""
        say(f"{source.agent.title}, {source.layer}: {site.shown(source.path)}{state}", bold=True, err=err)
        own = [handler for handler in source.handlers if install.is_own(handler.command)]
        if own:
            say(f"  hookline, on {len(own)} events", err=err)
        others = [handler for handler in source.handlers if handler not in own]
        width = max((len(_trigger(handler)) for handler in others), default=0)
        for handler in others:
            state = f"  (off: {handler.dropped})" if handler.dropped else ""
            say(f"  {_trigger(handler):<{width}}  {' '.join(handler.label.splitlines())}{state}", err=err)
    if not shown:
        say(f"No agent loads any hook in {site.directory}.", err=err)
    say(err=err)


def _trigger(handler: Handler) -> str:
    return f"{handler.event} {handler.matcher}".strip()


def _rehearse(site: Site, sources: list[Source], known: list[Finding], yes: bool, as_json: bool) -> list[Finding]:
    from hookline.doctor.rehearsal import rehearse

    if not yes:
        if not sys.stdin.isatty():
            raise HooklineError(f"{_CONSENT}\nThere is no terminal to ask on. Add --yes to agree.")
        click.confirm(f"{_CONSENT}\nRun them?", abort=True, err=True)
    found, timings = rehearse(site, sources)
    _times(timings, site, as_json)
    said = {(each.code, each.file, each.line) for each in known if each.severity != "note"}
    return [each for each in found if (each.code, each.file, each.line) not in said]


def _times(timings: "Sequence[Timing]", site: Site, as_json: bool) -> None:
    for agent, event in dict.fromkeys((each.handler.agent.name, each.handler.event) for each in timings):
        group = [each for each in timings if (each.handler.agent.name, each.handler.event) == (agent, event)]
        # An event's hooks run at once, so the agent waits for the slowest.
        total = max((each.ms for each in group if not each.handler.background), default=0)
        if as_json:
            hooks = [
                {"file": t.handler.source.path, "line": t.handler.line, "ms": round(t.ms, 1), "skipped": t.skipped}
                for t in group
            ]
            print_json([{"agent": agent, "event": event, "ms": round(total, 1), "hooks": hooks}])
            continue
        say(f"{total:7.0f} ms  {JSON_AGENTS[agent].title} {event}", bold=True)
        for each in group:
            where = f"{site.shown(each.handler.source.path)}:{each.handler.line}"
            say(f"{'':12}  {where}  not run: {each.skipped}" if each.skipped else f"{each.ms:7.0f} ms    {where}")
    if not as_json:
        say()


def _report(findings: Sequence[Finding], site: Site) -> None:
    for each in findings:
        say(f"{site.shown(each.file)}:{each.line}: {each.severity} [{each.code}]", fg=_COLOURS[each.severity])
        say(f"  {each.message}\n  Fix: {each.mend}")
    counts = Counter(each.severity for each in findings)
    summary = ", ".join(f"{count} {severity}{'s' * (count > 1)}" for severity, count in counts.items())
    fixable = sum(each.edit is not None for each in findings)
    say("\n" * bool(findings) + f"{summary or 'No faults found'}." + f" --fix corrects {fixable}." * bool(fixable))
