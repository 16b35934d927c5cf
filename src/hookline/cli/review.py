"""Showing the user what `init`, `trust` or `uninstall` is about to do."""

import difflib
import os
import sys
from collections.abc import Collection

import click

from hookline.agents import AGENTS
from hookline.agents.installing import PlannedFile
from hookline.cli.common import say
from hookline.config import TRIGGERS, EffectiveConfig, Rule, choice, effective_config, store, trust, unmatched
from hookline.config.model import FILE_NAME
from hookline.config.triggers import known_tools
from hookline.errors import HooklineError
from hookline.git import Repo
from hookline.install import plan
from hookline.install.agents import known_agents
from hookline.system import files
from hookline.system.places import Places

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask, even in a terminal.")


def confirm(question: str, yes: bool, default: bool = True) -> None:
    if not yes and sys.stdin.isatty() and sys.stdout.isatty():
        click.confirm(question, default=default, abort=True)


def action_of(rule: Rule) -> str:
    actions = {"say": rule.say, "run": rule.run, "call": rule.call, "require_change": ", ".join(rule.require_change)}
    return next(f"{key}: {value}" for key, value in actions.items() if value)


def user_config(places: Places) -> EffectiveConfig:
    """What is active in every project. Raises if the user's own file cannot be read."""
    config = effective_config(places, "/")
    if config.faults:
        raise HooklineError("\n".join(config.faults))
    return config


def gaps(rule: Rule, agent_names: Collection[str]) -> list[str]:
    """Where one of the agents has no event or no tool for the rule."""
    every_tool = {tool for agent in AGENTS.values() for tool in known_tools(agent)}
    found = []
    for agent in known_agents(agent_names):
        found += [f'{agent.title} has no event for "{on}"' for on in rule.on if not TRIGGERS[on].events_of(agent)]
        if rule.tools and set(rule.tools) <= every_tool - known_tools(agent):
            found.append(f"{agent.title} has no tool named {' or '.join(rule.tools)}")
    return found


def ask_for_trust(places: Places, repo: Repo, clone: store.Clone, candidate: trust.Candidate, yes: bool) -> None:
    _show_candidate(places, repo, clone, candidate)
    # Pressing Enter out of habit must not bring older rules back.
    confirm(f"Trust this {FILE_NAME}?", yes, default=not _goes_back(repo, clone, candidate))


def _show_candidate(places: Places, repo: Repo, clone: store.Clone, candidate: trust.Candidate) -> None:
    """What would change, and what the rules would run."""
    if clone.versions:
        active = choice.kept_in(repo, clone)
        # If this worktree already has the version, the change is for the worktrees that use the latest.
        before = trust.trusted_contents(places, clone.versions[0] if active == candidate.version else active)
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
    show_remarks(candidate)
    if _goes_back(repo, clone, candidate):
        where = "in this worktree only" if repo.is_linked else "in place of the newer ones"
        say(f"This {FILE_NAME} is an older version. Trusting it brings the older rules back, {where}.", fg="yellow")


def _goes_back(repo: Repo, clone: store.Clone, candidate: trust.Candidate) -> bool:
    """Whether the user has trusted other rules since this version."""
    return candidate.version in clone.versions[1:] and not choice.is_trusted(repo, clone, candidate.version)


def show_remarks(candidate: trust.Candidate) -> None:
    for remark in unmatched.remarks(candidate.root, candidate.config):
        say(f"{remark.message} {remark.advice}", fg="yellow")


def show_other_worktrees(places: Places, repo: Repo) -> None:
    """After a change of trust: where else the rules now apply, and where they do not."""
    here = effective_config(places, repo.root).version
    same, different = [], []
    for root in repo.list_worktrees()[1:]:
        if effective_config(places, root).version == here:
            same.append(root)
        else:
            different.append(root)
    if same:
        say(f"These worktrees use the same rules: {', '.join(same)}")
    if different:
        say(f"These worktrees keep other rules: {', '.join(different)}", fg="yellow")


def carry_out(places: Places, changes: list[PlannedFile], dry_run: bool = False) -> None:
    lines = [_describe(change, dry_run) for change in changes if not files.is_within(change.path, places.state)]
    backups = None if dry_run else plan.apply(places, changes)
    for line in lines:
        say(line)
    if backups:
        say(f"The former files are kept in {backups}")


def _describe(change: PlannedFile, dry_run: bool) -> str:
    if change.content is None:
        verb = "Would remove" if dry_run else "Removed"
    elif os.path.exists(change.path):
        verb = "Would update" if dry_run else "Updated"
    else:
        verb = "Would create" if dry_run else "Created"
    return f"{verb} {change.path}"
