import os

import click

from hookline.agents import AGENTS, Agent
from hookline.agents.installing import InstallTarget, PlannedFile
from hookline.cli import review
from hookline.cli.common import here, refuse_in_agent_shell, say, this_repo
from hookline.config import Rule, choice, effective_config, store, trust
from hookline.config.model import FILE_NAME
from hookline.errors import HooklineError
from hookline.install import plan
from hookline.install.agents import has_shared_hooks, needed_events, subscribed_events, target_for
from hookline.system.places import Places, usual_places


@click.command()
@click.option("--check", is_flag=True, help="Only validate the file. This works anywhere, an agent's shell included.")
@review.yes_option
def command(check: bool, yes: bool) -> None:
    """Check hookline.toml, show what changed, and make it active."""
    places = usual_places()
    config = effective_config(places, here())
    repo = this_repo()
    if config.repo and not os.path.exists(f"{repo.root}/{FILE_NAME}"):
        repo = config.repo  # A submodule with no rules of its own.
    if not check:
        refuse_in_agent_shell(f"trust {FILE_NAME}")
    everywhere = review.user_config(places)
    candidate = trust.examine(repo.root)
    clone = store.load(places, repo.clone) or store.Clone(repo.clone)
    if not candidate.contents:
        review.show_remarks(candidate)
        raise HooklineError(f"There is no {FILE_NAME} in {repo.root}. For no rules at all, trust an empty one.")
    if check:
        say(f"{repo.root}/{FILE_NAME} is valid.")
        review.show_remarks(candidate)
        return

    target = target_for(places, repo, clone.shared)
    agents = _agents_that_call(target, {*clone.agents, *everywhere.agents})
    changes = _plan(places, target, agents, [*config.user.rules, *candidate.config.rules])
    if choice.is_trusted(repo, clone, candidate.version) and not changes and not config.faults:
        say(f"{FILE_NAME} is already trusted. Nothing changed.")
        review.show_remarks(candidate)
        return
    # These agents now have hooks in the clone's own settings, even if only the user's or the team's file had them.
    per_project = [agent.name for agent in agents if not agent.called_everywhere]
    clone = clone._replace(agents=tuple(sorted({*clone.agents, *per_project})))
    review.ask_for_trust(places, repo, clone, candidate, yes)
    review.carry_out(places, changes)
    trust.activate(places, clone, candidate)
    say(f"{FILE_NAME} is trusted, and active from the next call.", bold=True)
    review.show_other_worktrees(places, repo)
    if not agents:
        say("No agent calls hookline here yet. Run `hookline init`.", fg="yellow")


def _agents_that_call(target: InstallTarget, set_up: set[str]) -> list[Agent]:
    return [agent for name, agent in AGENTS.items() if name in set_up or has_shared_hooks(agent, target)]


def _plan(places: Places, target: InstallTarget, agents: list[Agent], rules: list[Rule]) -> list[PlannedFile]:
    """New rules may need events that the agents do not send yet."""
    changes = plan.own_files(places) if agents and not os.path.exists(places.launcher) else []
    outdated = []
    for agent in agents:
        # The user's own settings serve every project, so `trust` changes them only for an event that a rule adds.
        for_rules = set(needed_events(agent, rules)) - set(needed_events(agent, ()))
        if not agent.called_everywhere or for_rules - subscribed_events(agent, target):
            outdated.append(agent)
    return plan.effective(changes + plan.install(outdated, target, rules))
