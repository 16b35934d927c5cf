"""Which files `init`, `trust` and `uninstall` would change. Nothing is written until the whole plan is sound."""

import os
import stat
import sys
import time
from collections.abc import Iterable, Sequence
from shlex import quote

from hookline.agents import AGENTS, Agent
from hookline.agents.installing import InstallTarget, PlannedFile
from hookline.config import Rule, store
from hookline.env import cache
from hookline.env.layout import loader_path
from hookline.install.agents import needed_events
from hookline.resident import launcher
from hookline.system import files
from hookline.system.places import Places


def own_files(places: Places) -> list[PlannedFile]:
    """The launcher and the loader, which all agents and all projects share."""
    return [PlannedFile(places.launcher, launcher.script(places)), PlannedFile(loader_path(places), _loader(places))]


def own_files_removed(places: Places) -> list[PlannedFile]:
    """The saved environments go too, because they may hold secrets."""
    return [PlannedFile(path, None) for path in (places.launcher, loader_path(places), *cache.every_file(places))]


def install(agents: Iterable[Agent], target: InstallTarget, rules: Sequence[Rule]) -> list[PlannedFile]:
    return [change for agent in agents for change in agent.installer().install(target, needed_events(agent, rules))]


def uninstall(
    places: Places, target: InstallTarget, leaving: Sequence[store.Clone], staying: Sequence[store.Clone]
) -> list[PlannedFile]:
    """Remove the target's own hooks, and whatever the clones that stay do not need."""
    still_needed = {name for clone in staying for name in clone.agents}
    # With no record, it is not known which agents were set up.
    were_used = {name for clone in leaving for name in clone.agents} if leaving else set(AGENTS)
    changes = []
    for name, agent in AGENTS.items():
        if not agent.called_everywhere or name in were_used - still_needed:
            changes += agent.installer().uninstall(target)
    if not still_needed:
        changes += own_files_removed(places)
    return changes


def effective(changes: Iterable[PlannedFile]) -> list[PlannedFile]:
    """The last change for each file, unless the file is like that already."""
    last = {change.path: change for change in changes}
    return [change for change in last.values() if files.read(change.path) != change.content]


def apply(places: Places, changes: Iterable[PlannedFile]) -> str | None:
    """Returns the folder with the backups, if any were made."""
    backups = f"{places.state}/backups/{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    for path, content in changes:
        is_own_file = files.is_within(path, os.path.dirname(places.launcher)) or files.is_within(path, places.state)
        before = files.read(path)
        # hookline's own files need no backup: they are made anew each time, and some may hold secrets.
        if before is not None and not is_own_file:
            files.replace(backups + path, before)
        if content is None:
            _delete(path)
        else:
            files.replace(path, content, 0o700 if is_own_file else _mode_of(path))
    return backups if os.path.isdir(backups) else None


def _mode_of(path: str) -> int:
    return stat.S_IMODE(os.stat(path).st_mode) if os.path.exists(path) else 0o644


def _delete(path: str) -> None:
    if os.path.islink(path) and path.endswith(".json"):
        files.replace(path, b"{}\n", _mode_of(path))  # The user made the link, so it stays.
        return
    files.remove(path)
    folder = os.path.dirname(path)
    if not os.listdir(folder) and not os.path.islink(folder):
        os.rmdir(folder)


def _loader(places: Places) -> bytes:
    """It sources the package's own script. So an upgrade counts at once, and without hookline it does nothing."""
    values = {"python": sys.executable, **places._asdict()}
    script = quote(f"{launcher.PACKAGE}/env/loader.sh")
    lines = [
        "# Written by `hookline init`. Changes are lost.",
        *(f"__hookline_{name}={quote(value)}" for name, value in values.items()),
        'if [ "${HOOKLINE_OFF-}" != 1 ] && [ -n "${BASH_VERSION-}${ZSH_VERSION-}" ]; then',
        f"  if [ -r {script} ]; then . {script} || :; fi",
        "fi\n",
    ]
    return os.fsencode("\n".join(lines))
