import os

import click

from hookline.cli import review
from hookline.cli.common import here, refuse_in_agent_shell, say, this_repo
from hookline.config import effective_config, store, trust
from hookline.config.model import FILE_NAME
from hookline.errors import HooklineError
from hookline.install import locations, plan, settings
from hookline.system.places import usual_places


@click.command()
@click.option("--check", is_flag=True, help="Only validate the file. This works anywhere, an agent's shell included.")
@review.yes_option
def command(check: bool, yes: bool) -> None:
    """Check hookline.toml, show what changed, and put it in force."""
    places = usual_places()
    config = effective_config(places, here())
    repo = this_repo()
    if config.repo and not os.path.exists(f"{repo.root}/{FILE_NAME}"):
        repo = config.repo  # A submodule with no rules of its own.
    if not check:
        refuse_in_agent_shell(f"trust {FILE_NAME}")
    if faults := effective_config(places, "/").faults:
        raise HooklineError("\n".join(faults))
    candidate = trust.examine(repo.root)
    clone = store.load(places, repo.clone) or store.Clone(repo.clone)
    if not candidate.contents:
        raise HooklineError(f"There is no {FILE_NAME} in {repo.root}. For no rules at all, trust an empty one.")
    if check:
        say(f"{repo.root}/{FILE_NAME} is valid.")
        return

    # The clone may be wired by the person's or the team's file alone. A new event then goes in the local one.
    agents = {*clone.agents, *effective_config(places, "/").agents}
    agents |= {"claude"} if settings.subscribed(locations.shared_settings(repo)) else set()
    edits = plan.for_machine(places, ()) if agents and not os.path.exists(places.launcher) else []
    if "claude" in agents:
        edits += plan.for_clone(repo, [*config.user.rules, *candidate.config.rules], clone.shared)
        clone = clone._replace(agents=tuple(sorted({*clone.agents, "claude"})))
    edits = plan.effective(edits)
    if clone.versions[:1] == (candidate.version,) and not edits and not config.faults:
        say(f"{FILE_NAME} is already trusted. Nothing changed.")
        return
    review.show_candidate(places, clone, candidate)
    review.confirm(f"Trust this {FILE_NAME}?", yes)
    review.carry_out(places, edits)
    trust.put_in_force(places, clone, candidate)
    say(f"{FILE_NAME} is trusted, and in force from the next call.", bold=True)
    if not agents:
        say("No agent calls hookline here yet. Run `hookline init`.", fg="yellow")
