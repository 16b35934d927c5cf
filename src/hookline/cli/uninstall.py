import os

import click

from hookline.agents import AGENTS
from hookline.cli import review
from hookline.cli.common import refuse_in_agent_shell, say, this_repo
from hookline.config import store
from hookline.install import plan
from hookline.install.agents import target_for
from hookline.resident import control
from hookline.system.places import usual_places


@click.command()
@click.option("--user", is_flag=True, help="Remove what `init --user` set up.")
@click.option("--dry-run", is_flag=True, help="Show what would be done, and change nothing.")
def command(user: bool, dry_run: bool) -> None:
    """Remove what init set up, and nothing else. hookline.toml and the journal stay."""
    if not dry_run:
        refuse_in_agent_shell("uninstall hookline")
    places = usual_places()
    repo = None if user else this_repo()
    key = repo.clone if repo else store.EVERYWHERE
    record = store.load(places, key)
    clone = record or store.Clone(key)
    every = store.every_clone(places)
    staying = [other for other in every if other.path != key and _still_exists(other)]
    leaving = [other for other in every if other not in staying]
    changes = plan.effective(plan.uninstall(places, target_for(places, repo, clone.shared), leaving, staying))
    review.carry_out(places, changes, dry_run)
    if dry_run:
        return
    store.forget(places, key)
    control.stop(places)
    say("hookline is no longer set up here." if changes or record else "hookline was not set up here.", bold=True)
    for name in sorted(set(clone.agents) - set(AGENTS)):
        say(f'This version does not know the agent "{name}", so it did not change its settings.', fg="yellow")
    if any(other.path == store.EVERYWHERE and other.agents for other in staying):
        say("It still guards every project. `hookline uninstall --user` ends that.", fg="yellow")


def _still_exists(clone: store.Clone) -> bool:
    return clone.path == store.EVERYWHERE or os.path.isdir(clone.path)
