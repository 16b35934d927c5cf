"""Which files `init`, `trust` and `uninstall` would change. Nothing is written until the whole plan is sound."""

import os
import stat
import time
from collections.abc import Iterable, Sequence

from hookline.agents import AGENTS, Agent
from hookline.agents.installing import InstallTarget, PlannedFile
from hookline.config import Rule, store
from hookline.env import cache, loader_file
from hookline.env.layout import loader_path
from hookline.git import Repo
from hookline.install.agents import needed_events
from hookline.resident import launcher
from hookline.system import files
from hookline.system.places import Places


def own_files(places: Places) -> list[PlannedFile]:
    """The launcher and the loader, which all agents and all projects share."""
    return [
        PlannedFile(places.launcher, launcher.script(places)),
        PlannedFile(loader_path(places), loader_file.content(places)),
    ]


def own_files_removed(places: Places) -> list[PlannedFile]:
    """The saved environments go too, because they may hold secrets."""
    return [PlannedFile(path, None) for path in (places.launcher, loader_path(places), *cache.every_file(places))]


def install(agents: Sequence[Agent], target: InstallTarget, rules: Sequence[Rule]) -> list[PlannedFile]:
    changes = [change for agent in agents for change in agent.installer().install(target, needed_events(agent, rules))]
    if target.repo:
        changes += _exclude_from_git(target.repo, add=_local_settings(agents, target))
    return changes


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
    if target.repo:
        # If the user has settings of their own in a file, git must go on ignoring it.
        kept = [change.path for change in changes if change.content is not None]
        local = _local_settings(AGENTS.values(), target)
        gone = [name for name in local if not any(path.endswith(f"/{name}") for path in kept)]
        changes += _exclude_from_git(target.repo, remove=gone)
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


def _local_settings(agents: Iterable[Agent], target: InstallTarget) -> list[str]:
    return [name for agent in agents if (name := agent.files(target.home, target.variables).local_settings)]


def _exclude_from_git(repo: Repo, add: Iterable[str] = (), remove: Iterable[str] = ()) -> list[PlannedFile]:
    path = repo.git_path("info/exclude")
    before = content = files.read(path) or b""
    for name in remove:
        content = content.replace(_exclusion(name), b"")
    for name in add:
        if _exclusion(name) not in content:
            line_end = b"\n" if content and not content.endswith(b"\n") else b""
            content += line_end + _exclusion(name)
    return [PlannedFile(path, content)] if content != before else []


def _exclusion(name: str) -> bytes:
    """It is found again by its exact text, so the text must never change."""
    return f"# hookline's wiring, which is this person's own\n/{name}\n".encode()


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
