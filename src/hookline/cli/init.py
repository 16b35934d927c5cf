import os

import click

from hookline.agents import AGENTS
from hookline.agents.installing import InstallTarget, PlannedFile
from hookline.cli import review
from hookline.cli.common import agent_choice, refuse_in_agent_shell, say, this_repo
from hookline.config import Config, effective_config, store, trust
from hookline.config.model import FILE_NAME
from hookline.git import Repo
from hookline.install import plan
from hookline.install.agents import known_agents, present_agents, target_for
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
    """Set up the agents to call hookline here, and trust hookline.toml (a starter file, if there is none)."""
    if shared and user:
        raise click.UsageError("--shared is for one repository and --user for all of them. Give one.")
    places = usual_places()
    repo = None if user else this_repo()
    key = repo.clone if repo else store.EVERYWHERE
    before = store.load(places, key) or store.Clone(key)
    clone = _with_agents(places, before, agents, shared)
    target = target_for(places, repo, clone.shared)
    candidate, changes = _plan(places, clone, target)

    if (before.versions or user) and not dry_run:
        refuse_in_agent_shell("run `hookline init --user`" if user else "run `hookline init` again")
    if clone == before and not changes and not candidate and os.access(places.launcher, os.X_OK):
        say("Already set up. Nothing changed.")
        _report_obstacles(clone, target)
        return
    if repo and candidate:
        # A first file that sets nothing is not worth a question.
        sets_nothing = not clone.versions and candidate.config == Config()
        review.ask_for_trust(places, repo, clone, candidate, yes or dry_run or sets_nothing)
    review.carry_out(places, changes, dry_run)
    if not dry_run:
        _save(places, clone, candidate)
        _report_next_steps(clone, target, changes)


def _with_agents(places: Places, clone: store.Clone, asked_for: tuple[str, ...], shared: bool) -> store.Clone:
    """`init` only ever adds agents."""
    names = {*clone.agents, *asked_for}
    if not known_agents(names):
        names.update(present_agents(places))
    if shared:
        names.update(name for name, agent in AGENTS.items() if agent.installer().shared_settings)
    return clone._replace(agents=tuple(sorted(names)), shared=clone.shared or shared)


def _plan(
    places: Places, clone: store.Clone, target: InstallTarget
) -> tuple[trust.Candidate | None, list[PlannedFile]]:
    """The rules to trust, if there are any, and the files to change."""
    rules = list(review.user_config(places).user.rules)
    candidate, new_files = _project_rules(target.repo, clone) if target.repo else (None, [])
    if candidate:
        rules += candidate.config.rules
    elif target.repo:
        rules += effective_config(places, target.repo.root).project.rules
    hooks = plan.install(known_agents(clone.agents), target, rules)
    return candidate, plan.effective([*plan.own_files(places), *new_files, *hooks])


def _project_rules(repo: Repo, clone: store.Clone) -> tuple[trust.Candidate | None, list[PlannedFile]]:
    path = f"{repo.root}/{FILE_NAME}"
    if files.read(path) is not None:
        candidate = trust.examine(repo.root)
        # Setting up an agent on an old branch must not bring that branch's rules back. `trust` does that.
        return (None if candidate.version in clone.versions else candidate), []
    if clone.versions:
        return None, []  # A worktree that lacks the file must not switch the clone's rules off.
    content = starter(repo.root)
    return trust.examine(repo.root, content), [PlannedFile(path, content)]


def _save(places: Places, clone: store.Clone, candidate: trust.Candidate | None) -> None:
    os.chmod(places.launcher, 0o700)
    if candidate:
        trust.activate(places, clone, candidate)
    else:
        store.save(places, clone)


def _report_obstacles(clone: store.Clone, target: InstallTarget) -> list[str]:
    """Returns the titles of the agents that have none."""
    working = []
    for agent in known_agents(clone.agents):
        obstacles = agent.installer().obstacles(target, target.repo.root if target.repo else "/")
        for obstacle in obstacles:
            say(f"{agent.title} will NOT call hookline: {obstacle}. `hookline doctor` has more.", fg="red")
        if not obstacles:
            working.append(agent.title)
    return working


def _report_next_steps(clone: store.Clone, target: InstallTarget, changes: list[PlannedFile]) -> None:
    where = f"in {clone.path} and its worktrees" if target.repo else "in every project"
    if working := _report_obstacles(clone, target):
        say(f"hookline is active for {' and '.join(working)}, {where}.", bold=True)
    for agent in known_agents(clone.agents):
        for note in agent.installer().notes(target, [change.path for change in changes]):
            say(note, fg="yellow")
