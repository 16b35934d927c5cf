import os

import click

from hookline.cli import review
from hookline.cli.common import refuse_in_agent_shell, say, this_repo
from hookline.config import store
from hookline.install import plan
from hookline.resident import control
from hookline.system.places import usual_places


@click.command()
@click.option("--user", is_flag=True, help="Remove what `init --user` wired.")
@click.option("--dry-run", is_flag=True, help="Show what would be done, and change nothing.")
def command(user: bool, dry_run: bool) -> None:
    """Remove what init wired, and nothing else. hookline.toml and the journal stay."""
    if not dry_run:
        refuse_in_agent_shell("uninstall hookline")
    places, repo = usual_places(), None if user else this_repo()
    key = repo.clone if repo else store.EVERYWHERE
    clone = store.load(places, key)
    every = store.every_clone(places)
    gone = [
        other
        for other in every
        if other.path == key or not (other.path == store.EVERYWHERE or os.path.isdir(other.path))
    ]
    remaining = [other for other in every if other not in gone]
    edits = plan.for_clone(repo, None, bool(clone and clone.shared)) if repo else plan.for_user(places, None)
    had_codex = not gone or any("codex" in other.agents for other in gone)
    edits = plan.effective(edits + plan.leftovers(places, remaining, had_codex))
    review.carry_out(places, edits, dry_run)
    if dry_run:
        return
    store.forget(places, key)
    control.stop(places)
    say("hookline is no longer wired here." if edits or clone else "hookline was not wired here.", bold=True)
    if any(other.path == store.EVERYWHERE and other.agents for other in remaining):
        say("It still guards every project. `hookline uninstall --user` ends that.", fg="yellow")
