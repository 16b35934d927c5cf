"""Showing the person what `init`, `trust` or `uninstall` is about to do."""

import difflib
import os
import sys

import click

from hookline.agents import AGENTS
from hookline.agents.hookjson.simulator import layers
from hookline.cli.common import say
from hookline.config import TRIGGERS, Rule, store, trust
from hookline.config.triggers import known_tools
from hookline.install import is_own, plan
from hookline.system import files
from hookline.system.places import LAUNCHER, Places

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask, even in a terminal.")


def confirm(question: str, yes: bool) -> None:
    if not yes and sys.stdin.isatty() and sys.stdout.isatty():
        click.confirm(question, default=True, abort=True)


def action_of(rule: Rule) -> str:
    actions = {"say": rule.say, "run": rule.run, "call": rule.call, "require_change": ", ".join(rule.require_change)}
    return next(f"{key}: {value}" for key, value in actions.items() if value)


def gaps(rule: Rule, agents: tuple[str, ...] | frozenset[str]) -> list[str]:
    """Where a wired agent has no event or no tool for the rule."""
    pairs = [(agent, on) for agent in sorted(agents) for on in rule.on if not TRIGGERS[on].events_of(AGENTS[agent])]
    found = [f'{AGENTS[agent].title} has no event for "{on}"' for agent, on in pairs]
    for agent in (AGENTS[name] for name in sorted(agents)):
        others = {tool for other in AGENTS.values() for tool in known_tools(other)} - known_tools(agent)
        if rule.tools and others.issuperset(rule.tools):
            found.append(f"{agent.title} has no tool named {' or '.join(rule.tools)}")
    return found


def obstacles(agent: str, directory: str) -> list[str]:
    """Why the agent, started in the directory, would not call hookline although it is wired."""
    sources = layers.sources(agent, layers.Site.at(directory, os.environ))
    if any(is_own(handler.command) for handler in layers.in_force(sources)):
        return []
    ours = [source for source in sources if LAUNCHER in source.text]
    voiding = [(source, defect) for source in ours for defect in source.defects if defect.voids]
    found = [f"it skips all of {source.path}: {defect.message.rstrip('.')}" for source, defect in voiding]
    found = found or [f"it does not run {source.path}, because {source.off}" for source in ours if source.off]
    return found or ["started here, it reads no settings that call hookline. Run `hookline init` here"]


def show_candidate(places: Places, clone: store.Clone, candidate: trust.Candidate) -> None:
    """What changed since the last trusted version, and what the rules would run."""
    if clone.versions:
        before = trust.trusted_contents(places, clone.versions[0])
        for path in sorted(before.keys() | candidate.contents.keys()):
            old, new = (side.get(path, b"").decode("utf-8-sig", "replace") for side in (before, candidate.contents))
            for line in difflib.unified_diff(
                old.splitlines(), new.splitlines(), f"{path} (trusted)", path, lineterm=""
            ):
                say(line, fg={"+": "green", "-": "red"}.get(line[0]))
    rules = [rule for rule in candidate.config.rules if rule.enabled]
    if rules:
        say("Rules:", bold=True)
    for rule in rules:
        action = action_of(rule).strip().replace("\n", "\n      ")
        say(f"  {rule.name} (on {', '.join(rule.on)})  {action}")
        for gap in gaps(rule, clone.agents):
            say(f"    {gap}.", fg="yellow")
    if any(rule.run or rule.call for rule in rules):
        say("These run with your rights, outside the agent's sandbox. Trust does not cover the programs they start.")


def carry_out(places: Places, edits: list[plan.Edit], dry_run: bool = False) -> None:
    verbs = ("Would remove", "Would update", "Would create") if dry_run else ("Removed", "Updated", "Created")
    lines = [
        f"{verbs[0 if content is None else 1 if os.path.exists(path) else 2]} {path}"
        for path, content in edits
        if not files.is_within(path, places.state)
    ]
    backups = None if dry_run else plan.apply(places, edits)
    for line in lines:
        say(line)
    if backups:
        say(f"The former files are kept in {backups}")
