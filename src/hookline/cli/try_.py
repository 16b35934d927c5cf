"""hookline try"""

import json
import os
import sys
from collections.abc import Sequence
from typing import Any, BinaryIO

import click

from hookline.agents.hookjson.agents import JSON_AGENTS
from hookline.agents.hookjson.simulator import layers
from hookline.agents.hookjson.simulator.trial import Trial, trial
from hookline.cli.common import agent_choice, here, json_option, print_json, say
from hookline.errors import HooklineError, nearest
from hookline.simulate import events
from hookline.text import without_colour

# Each short form, and what must follow it.
_SHORT_FORMS = {"bash": "COMMAND", "edit": "FILE", "read": "FILE", "prompt": "TEXT", "stop": "", "start": ""}
_BLOCKS = {
    "call": "stop the call",
    "prompt": "drop the prompt",
    "feedback": "give the model this feedback",
    "replace": "replace the tool's result",
    "continue": "keep working",
    "turn": "end the turn",
}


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
    site = layers.Site.at(here(), os.environ)
    directory = os.path.realpath(cwd or site.directory)
    if after and event not in ("bash", "edit", "read"):
        raise click.UsageError("--after goes with bash, edit and read.")
    given = _payload_file(event)
    name = str(given["hook_event_name"]) if given else event
    found = {agent: layers.sources(agent, site) for agent in agents or _having(name, given)}
    chosen = [agent for agent, each in found.items() if agents or any(s.handlers or s.defects for s in each)]
    trials = []
    for agent in chosen or list(found)[:1]:
        payload = dict(given or _built(agent, event, argument, directory, after, text))
        if cwd or not os.path.isdir(str(payload.get("cwd"))):
            payload["cwd"] = directory
        trials.append(trial(agent, site, _changed(payload, changes), found[agent]))
    if as_json:
        print_json(_row(each) for each in trials)
    else:
        for number, each in enumerate(trials):
            say("\n" * bool(number) + f"{JSON_AGENTS[each.agent].title}: {_title(each)}", bold=True)
            _show(each, site)
    wrong = [f"{JSON_AGENTS[t.agent].title} would {t.outcome.decision}" for t in trials if t.outcome.decision != expect]
    if expect and wrong:
        raise HooklineError(f"Expected {expect}, but {' and '.join(wrong)}.")


def _having(event: str, given: events.Payload | None) -> list[str]:
    """The agents that could send the event."""
    if given:
        return ["codex" if "turn_id" in given and "message_id" not in given else "claude"]
    having = [
        name for name, agent in JSON_AGENTS.items() if event in _SHORT_FORMS or event.split(".")[0] in agent.events
    ]
    if not having:
        known = [*_SHORT_FORMS, *dict.fromkeys(name for agent in JSON_AGENTS.values() for name in agent.events)]
        raise HooklineError(f'"{event}" is neither an event nor a payload file. {nearest(event, known)}')
    return having


def _payload_file(event: str) -> events.Payload | None:
    if event != "-" and (event in _SHORT_FORMS or not os.path.isfile(event)):
        return None
    file: BinaryIO
    with sys.stdin.buffer if event == "-" else open(event, "rb") as file:
        try:
            payload = json.loads(file.read())
        except (ValueError, RecursionError) as error:
            raise HooklineError(f"{event} is not JSON: {error}") from None
    if not isinstance(payload, dict) or not isinstance(payload.get("hook_event_name"), str):
        raise HooklineError(f'{event} is not a payload: it must be a JSON object with a "hook_event_name".')
    known = list(dict.fromkeys(name for agent in JSON_AGENTS.values() for name in agent.events))
    if (name := payload["hook_event_name"]) not in known:
        raise HooklineError(f'No agent has the event "{name}" of {event}. {nearest(name, known)}')
    return payload


def _built(agent: str, event: str, argument: str | None, cwd: str, after: bool, text: str) -> events.Payload:
    if (needed := _SHORT_FORMS.get(event)) and argument is None:
        raise click.UsageError(f"Say which: hookline try {event} {needed}")
    value = argument or ""
    match event:
        case "bash":
            return events.bash(agent, value, cwd=cwd, after=after)
        case "edit":
            return events.edit(agent, value, cwd=cwd, after=after, text=text)
        case "read":
            return events.read(agent, value, cwd=cwd, after=after)
        case "prompt":
            return events.prompt(agent, value, cwd=cwd)
    name = {"stop": "Stop", "start": "SessionStart"}.get(event, event)
    capture = f"{name}.{value}"
    payload = events.event(agent, capture if capture in events.captures(agent) else name, cwd=cwd)
    spec = JSON_AGENTS[agent].spec(payload["hook_event_name"])
    if value and not spec.matcher:
        raise click.UsageError(f"{event} takes no argument. Use --set FIELD=VALUE.")
    if value and spec.values and value not in spec.values.split():
        raise click.UsageError(f'{name} has no {spec.matcher} "{value}". {nearest(value, spec.values.split())}')
    return payload | ({spec.matcher: value} if value else {})


def _changed(payload: events.Payload, changes: Sequence[str]) -> events.Payload:
    for change in changes:
        path, equals, text = change.partition("=")
        if not equals:
            raise click.UsageError(f"--set takes FIELD=VALUE, such as tool_input.command=ls, and not {change}.")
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


def _title(done: Trial) -> str:
    event = done.payload["hook_event_name"]
    return f"{event} {done.payload.get(JSON_AGENTS[done.agent].spec(event).matcher, '')}".strip()


def _show(done: Trial, site: layers.Site) -> None:
    for run in done.runs:
        status = run.skipped or ("timed out" if run.reply.timed_out else f"exit {run.reply.status}")
        say(f"  {site.shown(run.handler.source.path)}:{run.handler.line}  {status}, {run.ms:.0f} ms")
        say(f"    {run.handler.label}", dim=True)
        for problem in run.outcome.problems:
            say(f"    ! {problem.message} [{problem.code}]", fg="yellow")
    own = {problem for run in done.runs for problem in run.outcome.problems}
    for notice in (*done.notices, *(each.message for each in done.outcome.problems if each not in own)):
        say(f"  ! {notice}", fg="yellow")
    if not done.runs:
        say("  No hook matches.")
    colour = {"pass": "green", "ask": "yellow", "block": "red"}[done.outcome.decision]
    say(f"The agent would   {done.outcome.decision}: {_action(done)}", fg=colour)
    for who, text in (("The model sees ", done.outcome.model), ("The person sees", done.outcome.person)):
        say(f"{who}   " + (without_colour(text) or "nothing").replace("\n", "\n" + " " * 18))


def _action(done: Trial) -> str:
    outcome = done.outcome
    effect = JSON_AGENTS[done.agent].spec(done.payload["hook_event_name"]).effect
    action = {"pass": "go on", "ask": "ask the person", "block": _BLOCKS.get(effect, "stop it")}[outcome.decision]
    details = {
        "with no permission prompt": outcome.approves,
        f"with the input {json.dumps(outcome.rewrite, ensure_ascii=False)}": outcome.rewrite is not None,
        "and end the turn": outcome.halts and effect != "turn",
    }
    return ", ".join((action, *(detail for detail, holds in details.items() if holds)))


def _row(done: Trial) -> dict[str, Any]:
    hooks = [
        {
            "file": run.handler.source.path,
            "line": run.handler.line,
            "command": run.handler.label,
            "ms": round(run.ms, 1),
        }
        | {key: getattr(run.reply, key) for key in ("status", "stdout", "stderr", "timed_out")}
        | {"skipped": run.skipped}
        for run in done.runs
    ]
    head = {"agent": done.agent, "event": done.payload["hook_event_name"]}
    problems = [problem._asdict() for problem in done.outcome.problems]
    return (
        head
        | done.outcome._asdict()
        | {"problems": problems, "notices": done.notices, "hooks": hooks, "payload": done.payload}
    )
