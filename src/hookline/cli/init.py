import os

import click

from hookline.agents import AGENTS
from hookline.cli import review
from hookline.cli.common import agent_choice, refuse_in_agent_shell, say, this_repo
from hookline.config import Config, effective_config, store, trust
from hookline.config.model import FILE_NAME
from hookline.errors import HooklineError
from hookline.git import Repo
from hookline.install import locations, plan, shell_env
from hookline.install.starter import starter
from hookline.system import files
from hookline.system.places import Places, usual_places


@click.command()
@click.option("--agent", "agents", type=agent_choice, multiple=True, help="Repeatable. Default: those that you have.")
@click.option("--shared", is_flag=True, help="Also write Claude Code's committed .claude/settings.json.")
@click.option("--user", is_flag=True, help="Guard every project. This trusts no repository's rules.")
@click.option("--dry-run", is_flag=True, help="Show what would be done, and change nothing.")
@review.yes_option
def command(agents: tuple[str, ...], shared: bool, user: bool, dry_run: bool, yes: bool) -> None:
    """Wire this clone to the agents, and trust its hookline.toml (a starter one, if there is none)."""
    if shared and user:
        raise click.UsageError("--shared is for one repository and --user for all of them. Give one.")
    places, repo = usual_places(), None if user else this_repo()
    key = repo.clone if repo else store.EVERYWHERE
    known = store.load(places, key) or store.Clone(key)
    chosen = {*known.agents, *(agents or known.agents or locations.present_agents(places)), *["claude"] * shared}
    clone = known._replace(agents=tuple(name for name in AGENTS if name in chosen), shared=known.shared or shared)
    personal = effective_config(places, "/")
    if personal.faults:
        raise HooklineError("\n".join(personal.faults))

    edits, candidate = plan.for_machine(places, clone.agents), None
    if repo:
        first = starter(repo.root) if files.read(f"{repo.root}/{FILE_NAME}") is None and not known.versions else None
        candidate = trust.examine(repo.root, first)
        if known.versions and not candidate.contents:
            candidate = None  # A worktree that lacks the file must not switch the clone's rules off.
        edits += [plan.Edit(f"{repo.root}/{FILE_NAME}", first)] if first else []
    if "claude" in clone.agents:
        rules = [*personal.user.rules, *(candidate.config.rules if candidate else ())]
        edits += plan.for_clone(repo, rules, clone.shared) if repo else plan.for_user(places, rules)
    edits = plan.effective(edits)

    newly_trusted = candidate is not None and known.versions[:1] != (candidate.version,)
    if (known.versions or user) and not dry_run:
        refuse_in_agent_shell("run `hookline init` again" if repo else "run `hookline init --user`")
    if not (edits or newly_trusted or clone != known or not os.access(places.launcher, os.X_OK)):
        say("Already set up. Nothing changed.")
        _working_agents(clone, repo.root if repo else "/")
        return
    if candidate and newly_trusted:
        review.show_candidate(places, clone, candidate)
        if not dry_run and (known.versions or candidate.config != Config()):
            review.confirm(f"Trust this {FILE_NAME}?", yes)
    review.carry_out(places, edits, dry_run)
    if dry_run:
        return
    os.chmod(places.launcher, 0o700)
    if candidate:
        trust.put_in_force(places, clone, candidate)
    else:
        store.save(places, clone)
    _next_steps(places, clone, repo, edits)


def _working_agents(clone: store.Clone, directory: str) -> list[str]:
    """Says why, for each of the others."""
    obstacles = {name: review.obstacles(name, directory) for name in clone.agents}
    for name, found in obstacles.items():
        for obstacle in found:
            say(f"{AGENTS[name].title} will NOT call hookline: {obstacle}. `hookline doctor` has more.", fg="red")
    return [AGENTS[name].title for name, found in obstacles.items() if not found]


def _next_steps(places: Places, clone: store.Clone, repo: Repo | None, edits: list[plan.Edit]) -> None:
    where = "in every project" if clone.path == store.EVERYWHERE else f"in {clone.path} and its worktrees"
    if working := _working_agents(clone, repo.root if repo else "/"):
        say(f"hookline is in force for {' and '.join(working)}, {where}.", bold=True)
    if repo and repo.clone == repo.common_dir and "claude" in clone.agents:
        say(
            "This clone has no main checkout, so Claude Code needs `hookline init` in each later worktree.", fg="yellow"
        )
    codex = "codex" in clone.agents
    if codex and any(edit.path == locations.user_settings(places, "codex") for edit in edits):
        say("Codex skips hooks until you approve them: start it, and approve hookline's in /hooks.", fg="yellow")
    for note in shell_env.notes(places, locations.agent_home(places, "codex") if codex else None):
        say(note, fg="yellow")
