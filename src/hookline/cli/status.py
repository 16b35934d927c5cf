import os
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import click

from hookline.agents import AGENTS, Agent
from hookline.cli import review
from hookline.cli.common import here, json_option, print_json, say
from hookline.config import FAMILIES, TRIGGERS, EffectiveConfig, effective_config, store
from hookline.context import HookContext
from hookline.env.layout import loader_path
from hookline.errors import HooklineError
from hookline.install import health
from hookline.install.agents import target_for
from hookline.model.event import EventKind, HookEvent
from hookline.resident import control
from hookline.storage import Journal
from hookline.storage.event_kinds import names_of
from hookline.system.places import Places, usual_places

Row = dict[str, Any]


@click.command()
@click.option("--check", is_flag=True, help="Exit 1 if the latest session here has an unchecked or failing gate.")
@json_option
def command(check: bool, as_json: bool) -> None:
    """What is active here, for which agent, and when each rule last fired."""
    places = usual_places()
    config = effective_config(places, here())
    journal = Journal(places.journal) if os.path.exists(places.journal) else None
    if check:
        _check(list(_open_gates(places, config, journal)) if journal else [], config, as_json)
        return
    project = _project(places, config)
    agents = [_agent(agent, places, config, journal) for agent in AGENTS.values()]
    rules = list(_rules(places, config, journal))
    if not any(row["wired"] for row in agents):
        rules = [row | {"state": "not wired"} if row["state"] == "on" else row for row in rules]
    faults = [{"kind": "fault", **fault._asdict()} for fault in health.faults(places, here())]
    if any(fault["file"] == loader_path(places) for fault in faults):
        rules = [row | {"state": "broken"} if row["name"] == "env" else row for row in rules]
    if as_json:
        print_json([project, *agents, *rules, *faults])
    else:
        _print_tables(project, agents, rules)
        _print_warnings(agents, rules, faults)


def _check(gates: list[Row], config: EffectiveConfig, as_json: bool) -> None:
    if config.faults:
        raise HooklineError(f"The rules cannot be read, so they have checked nothing. {config.faults[0]}")
    if as_json:
        print_json(gates)
    elif not gates:
        say("No gate is unchecked or failing.")
    else:
        say(f"{AGENTS[gates[0]['agent']].title} session {gates[0]['session']}:")
        for gate in gates:
            say(f'Rule "{gate["rule"]}" ({gate["on"]}) is {gate["state"]}: {gate["why"]}.', fg="yellow")
        agent = AGENTS[gates[0]["agent"]]
        if (limit := agent.installer().stop_limit) and any(gate["on"] == "stop" for gate in gates):
            say(f"{agent.title}: {limit}.")
    if gates:
        raise SystemExit(1)


def _open_gates(places: Places, config: EffectiveConfig, journal: Journal) -> Iterator[Row]:
    """Those of the session that had the latest prompt or tool call in this worktree."""
    from hookline.rules.gates.open_gates import open_gates

    root = config.repo.root if config.repo else here()
    where = "clone = ? AND root = ?" if config.repo else "clone = ? AND cwd = ?"
    prompts = sorted({name for agent in AGENTS for name in names_of(agent, EventKind.PROMPT)})
    is_work = f"(tool != '' OR event IN ({', '.join('?' * len(prompts))}))"
    sql = f"SELECT agent, session FROM events WHERE {where} AND session != '' AND {is_work} ORDER BY id DESC LIMIT 1"
    for name, session in journal.query(sql, config.repo.clone if config.repo else "", root, *prompts):
        stop = next(spec for spec in AGENTS[name].events.values() if spec.kind is EventKind.STOP)
        event = HookEvent(agent=name, spec=stop, cwd=root, session=session)
        for gate in open_gates(HookContext(event, config, places, journal, {}, "status")):
            yield {"kind": "gate", "agent": name, "session": session, **gate._asdict()}


def _print_tables(project: Row, agents: list[Row], rules: list[Row]) -> None:
    from hookline.reports.table import print_table

    say(f"{project['root'] or 'Not in a repository'}: {project['config']}", bold=True)
    say(f"The resident is {'running' if project['resident'] else 'not running; it starts with the next event'}.\n")
    print_table(
        ("Agent", "Set up", "Last event"),
        ((row["title"], "yes" if row["wired"] else "no", _shown(row["last_event"])) for row in agents),
    )
    say()
    print_table(("Rule", "On", "State", "Last fired", "Does"), map(_rule_cells, rules))


def _rule_cells(row: Row) -> tuple[str, ...]:
    # The environment works in the shell, where the journal does not see it.
    last_fired = "" if row["name"] == "env" else _shown(row["last_fired"])
    return row["name"], ", ".join(row["on"]), row["state"], last_fired, row["does"]


def _print_warnings(agents: list[Row], rules: list[Row], faults: list[Row]) -> None:
    if not any(row["settings"] for row in agents):
        say("No agent calls hookline here. Run `hookline init`.", fg="yellow")
    for row in (*agents, *rules):
        for note in row["notes"]:
            say(f"{row.get('title') or row['name']}: {note}.", fg="yellow")
    for fault in faults:
        say(f"{fault['file']}: {fault['message']} {fault['mend']}", fg="yellow")


def _project(places: Places, config: EffectiveConfig) -> Row:
    states = {
        (True, False): "hookline.toml is trusted",
        (True, True): "hookline.toml has changed, and the last trusted copy is active",
        (False, True): "hookline.toml is not trusted",
        (False, False): "no hookline.toml is active",
    }
    return {
        "kind": "project",
        "root": config.repo.root if config.repo else None,
        "config": states[config.trusted, config.stale],
        "trusted": config.trusted,
        "changed": config.stale,
        "resident": control.running(places),
        "journal": places.journal,
        "person_config": places.user_config,
    }


def _agent(agent: Agent, places: Places, config: EffectiveConfig, journal: Journal | None) -> Row:
    installer, target = agent.installer(), target_for(places, config.repo)
    settings = [path for path, events in installer.subscriptions(target).items() if events]
    # Hooks that run in every project stay silent where `init` has not run.
    installed = bool(settings) and (agent.name in config.agents or not agent.called_everywhere)
    notes = list(installer.obstacles(target, here())) if installed else []
    working = installed and not notes
    sql = "SELECT time FROM events WHERE clone = ? AND agent = ? ORDER BY id DESC LIMIT 1"
    last_event = _last(journal, config, sql, agent.name)
    if working and not last_event and installer.approval_note:
        notes.append(f"no hook has fired here yet. {installer.approval_note}")
    if working and not any(spec.can_ask for spec in TRIGGERS["tool"].events_of(agent)):
        notes.append("it cannot ask, so such a call is blocked until you type its code as a prompt")
    if working and installer.stop_limit:
        notes.append(installer.stop_limit)
    if working:
        notes += installer.limits(target)
    return {
        "kind": "agent",
        "name": agent.name,
        "title": agent.title,
        "wired": working,
        "settings": settings,
        "last_event": last_event,
        "notes": notes,
    }


def _rules(places: Places, config: EffectiveConfig, journal: Journal | None) -> Iterator[Row]:
    records = (store.load(places, store.EVERYWHERE), config.clone)
    pauses = {name: until for record in records if record for name, until in record.pauses if name in config.paused}

    def row(name: str, on: tuple[str, ...], enabled: bool, does: str, notes: list[str]) -> Row:
        state = f"paused until {_shown(_iso(pauses[name]))}" if name in pauses else "on" if enabled else "off"
        last = _last(journal, config, "SELECT max(time) FROM firings WHERE clone = ? AND rule = ?", name)
        return {
            "kind": "rule",
            "name": name,
            "on": on,
            "state": state,
            "last_fired": last,
            "does": does,
            "notes": notes,
        }

    policies = (config.user.guard, config.project.guard)
    off = sorted({family for policy in policies for family in policy.off}, key=FAMILIES.index)
    if not config.project.guard.enabled:
        does = "applies only your own lists"
    elif off:
        does = f"stops harmful calls (off: {', '.join(off)})"
    else:
        does = "stops harmful calls"
    yield row("guard", ("tool",), config.user.guard.enabled, does, [])
    sources = "toolchains and .env" if config.dotenv else "toolchains"
    yield row("env", ("shell",), config.env_enabled, f"{sources} follow the directory", [])
    for rule in (*config.user.rules, *config.project.rules):
        does = " ".join(review.action_of(rule).split())
        if rule.personal:
            does += " (your own rule)"
        yield row(rule.name, rule.on, rule.enabled, does, review.gaps(rule, config.agents))


def _last(journal: Journal | None, config: EffectiveConfig, sql: str, name: str) -> str | None:
    found = journal.query(sql, config.repo.clone if config.repo else "", name) if journal else []
    return _iso(found[0][0]) if found and found[0][0] else None


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def _shown(iso: str | None) -> str:
    return iso[:16].replace("T", " ") if iso else "never"
