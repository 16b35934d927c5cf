"""hookline try"""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

import click

from hookline.agents import AGENTS
from hookline.agents.inspecting import BadSubject, Payload, PayloadBuilder
from hookline.agents.inspectors import simulator_of, simulators
from hookline.agents.outcomes import Trial
from hookline.agents.site import Site
from hookline.cli.common import agent_choice, here, json_option, print_json, say
from hookline.errors import HooklineError, nearest
from hookline.model.event import EventKind
from hookline.storage.event_kinds import names_of
from hookline.text import without_colour

# Each short form, and what must follow it.
_SHORT_FORMS = {"bash": "COMMAND", "edit": "FILE", "read": "FILE", "prompt": "TEXT", "stop": "", "start": ""}
_KINDS = {"stop": EventKind.STOP, "start": EventKind.SESSION_START}


@click.command()
@click.argument("event")
@click.argument("argument", required=False)
@click.option("--agent", "agents", type=agent_choice, multiple=True, help="Default: each agent that has hooks here.")
@click.option("--expect", type=click.Choice(["pass", "ask", "block"]), help="Exit 1 if the agent would do otherwise.")
@click.option("--after", is_flag=True, help="For bash, edit and read: the event after the call.")
@click.option("--text", default="", help="For edit: the text that is written.")
@click.option("--cwd", type=click.Path(exists=True, file_okay=False), help="Where the agent has moved to.")
@click.option("--set", "changes", multiple=True, metavar="FIELD=VALUE", help="Set a field of the payload.")
@json_option
def command(
    event: str,
    argument: str | None,
    agents: tuple[str, ...],
    expect: str | None,
    after: bool,
    text: str,
    cwd: str | None,
    changes: tuple[str, ...],
    as_json: bool,
) -> None:
    """Fire one event through every hook that matches. The hooks really run; the command or edit does not.

    \b
    hookline try bash 'rm -rf build' --expect block
    hookline try edit src/app.py --after
    hookline try read .env
    hookline try prompt 'Deploy it'
    hookline try stop --set stop_hook_active=true
    hookline try SessionEnd
    hookline try payload.json
    """
    site = Site.at(here(), os.environ)
    directory = os.path.realpath(cwd or site.directory)
    if after and event not in ("bash", "edit", "read"):
        raise click.UsageError("--after goes with bash, edit and read.")
    given = _payload_file(event)
    names = agents or _with_hooks(site, _senders(given) if given else _having(event))
    trials = {}
    for agent, simulator in {name: simulator_of(name) for name in names}.items():
        payload = dict(given or _built(agent, simulator.payloads, event, argument, directory, after, text))
        if cwd or not os.path.isdir(str(payload.get(simulator.directory_field))):
            payload[simulator.directory_field] = directory
        trials[agent] = simulator.fire(site, _changed(payload, changes))
    if as_json:
        print_json(_row(agent, trial) for agent, trial in trials.items())
    else:
        _show_all(trials, site)
    if expect:
        _check(trials, expect)


def _check(trials: Mapping[str, Trial], expect: str) -> None:
    decisions = {AGENTS[agent].title: trial.outcome.decision for agent, trial in trials.items()}
    if wrong := [f"{title} would {decision}" for title, decision in decisions.items() if decision != expect]:
        raise HooklineError(f"Expected {expect}, but {' and '.join(wrong)}.")


def _with_hooks(site: Site, agents: list[str]) -> list[str]:
    """If none of them has hooks here, the first, so that there is something to show."""
    return [agent for agent in agents if simulator_of(agent).has_hooks(site)] or agents[:1]


def _senders(payload: Payload) -> list[str]:
    fitting = {agent: each for agent, each in simulators().items() if each.event_field in payload}
    return [agent for agent, each in fitting.items() if each.could_send(payload)] or list(fitting)


def _having(event: str) -> list[str]:
    """The agents that could send the event."""
    having = [name for name in simulators() if event in _SHORT_FORMS or event.split(".")[0] in AGENTS[name].events]
    if not having:
        hint = nearest(event, [*_SHORT_FORMS, *_event_names()])
        raise HooklineError(f'"{event}" is neither an event nor a payload file. {hint}')
    return having


def _event_names() -> list[str]:
    return list(dict.fromkeys(event for agent in simulators() for event in AGENTS[agent].events))


def _payload_file(event: str) -> Payload | None:
    if event != "-" and (event in _SHORT_FORMS or not os.path.isfile(event)):
        return None
    file: BinaryIO
    with sys.stdin.buffer if event == "-" else open(event, "rb") as file:
        try:
            payload = json.loads(file.read())
        except (ValueError, RecursionError) as error:
            raise HooklineError(f"{event} is not JSON: {error}") from None
    fields = list(dict.fromkeys(simulator.event_field for simulator in simulators().values()))
    names = [payload[field] for field in fields if isinstance(payload, dict) and isinstance(payload.get(field), str)]
    if not names:
        wanted = " or ".join(f'"{field}"' for field in fields)
        raise HooklineError(f"{event} is not a payload: it must be a JSON object with a {wanted}.")
    if names[0] not in (known := _event_names()):
        raise HooklineError(f'No agent has the event "{names[0]}" of {event}. {nearest(names[0], known)}')
    return dict(payload)


def _built(
    agent: str, build: PayloadBuilder, event: str, argument: str | None, cwd: str, after: bool, text: str
) -> Payload:
    if (needed := _SHORT_FORMS.get(event)) and argument is None:
        raise click.UsageError(f"Say which: hookline try {event} {needed}")
    value = argument or ""
    match event:
        case "bash":
            return build.bash(value, cwd=cwd, after=after)
        case "edit":
            return build.edit(value, cwd=cwd, after=after, text=text)
        case "read":
            return build.read(value, cwd=cwd, after=after)
        case "prompt":
            return build.prompt(value, cwd=cwd)
    name = next(iter(names_of(agent, _KINDS[event])), event) if event in _KINDS else event
    try:
        return build.about(name, value, cwd=cwd) if value else build.event(name, cwd=cwd)
    except BadSubject as error:
        raise click.UsageError(str(error)) from None


def _changed(payload: Payload, changes: Sequence[str]) -> Payload:
    for change in changes:
        path, equals, text = change.partition("=")
        if not equals:
            raise click.UsageError(f"--set takes FIELD=VALUE or FIELD.INNER=VALUE, and not {change}.")
        *parents, key = path.split(".")
        target = payload
        for parent in parents:
            inner = target.get(parent)
            target[parent] = dict(inner) if isinstance(inner, dict) else {}
            target = target[parent]
        try:
            target[key] = json.loads(text)
        except ValueError:
            target[key] = text
    return payload


def _show_all(trials: Mapping[str, Trial], site: Site) -> None:
    for number, (agent, trial) in enumerate(trials.items()):
        if number:
            say()
        say(f"{AGENTS[agent].title}: {trial.event} {trial.subject}".rstrip(), bold=True)
        _show(trial, site)


def _show(done: Trial, site: Site) -> None:
    for run in done.runs:
        status = run.skipped or ("timed out" if run.reply.timed_out else f"exit {run.reply.status}")
        say(f"  {site.shown(run.file)}:{run.line}  {status}, {run.ms:.0f} ms")
        say(f"    {run.command}", dim=True)
        for problem in run.outcome.problems:
            say(f"    ! {problem.message} [{problem.code}]", fg="yellow")
    own = {problem for run in done.runs for problem in run.outcome.problems}
    for notice in (*done.notices, *(each.message for each in done.outcome.problems if each not in own)):
        say(f"  ! {notice}", fg="yellow")
    if not done.runs:
        say("  No hook matches.")
    colour = {"pass": "green", "ask": "yellow", "block": "red"}[done.outcome.decision]
    say(f"The agent would   {done.outcome.decision}: {_action(done)}", fg=colour)
    for who, text in (("The model sees ", done.outcome.model), ("The user sees  ", done.outcome.person)):
        say(f"{who}   " + (without_colour(text) or "nothing").replace("\n", "\n" + " " * 18))


def _action(done: Trial) -> str:
    outcome = done.outcome
    action = {"pass": "go on", "ask": "ask the user", "block": done.on_block}[outcome.decision]
    details = {
        "with no permission prompt": outcome.approves,
        f"with the input {json.dumps(outcome.rewrite, ensure_ascii=False)}": outcome.rewrite is not None,
        "and end the turn": outcome.halts and not done.block_halts,
    }
    return ", ".join((action, *(detail for detail, applies in details.items() if applies)))


def _row(agent: str, done: Trial) -> dict[str, Any]:
    hooks = [
        {
            "file": run.file,
            "line": run.line,
            "command": run.command,
            "ms": round(run.ms, 1),
        }
        | {key: getattr(run.reply, key) for key in ("status", "stdout", "stderr", "timed_out")}
        | {"skipped": run.skipped}
        for run in done.runs
    ]
    head = {"agent": agent, "event": done.event}
    problems = [problem._asdict() for problem in done.outcome.problems]
    return (
        head
        | done.outcome._asdict()
        | {"problems": problems, "notices": done.notices, "hooks": hooks, "payload": done.payload}
    )
