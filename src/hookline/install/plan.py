"""Which files `init`, `trust` and `uninstall` would write. Nothing is written until the whole plan is sound."""

import os
import stat
import time
from collections.abc import Iterable
from typing import NamedTuple

from hookline.agents import AGENTS
from hookline.config import Rule, store
from hookline.git import Repo
from hookline.install import locations, settings, shell_env
from hookline.install.handlers import needed_events
from hookline.resident import launcher
from hookline.system import files
from hookline.system.places import LOCAL_SETTINGS, Places

_EXCLUSION = f"# hookline's wiring, which is this person's own\n/{LOCAL_SETTINGS}\n".encode()


class Edit(NamedTuple):
    path: str
    content: bytes | None
    """None deletes the file."""


def for_machine(places: Places, agents: Iterable[str]) -> list[Edit]:
    """What all wired clones share. `agents` are those that any of them uses."""
    codex_home = locations.agent_home(places, "codex")
    edits = [Edit(places.launcher, launcher.script(places))]
    if "codex" in agents:
        edits.append(_wiring(locations.user_settings(places, "codex"), "codex", ()))
    return edits + [Edit(*edit) for edit in shell_env.plan(places, codex_home if "codex" in agents else None)]


def for_user(places: Places, rules: Iterable[Rule] | None) -> list[Edit]:
    """Claude Code's wiring for every project. With None for the rules, its removal."""
    return [_wiring(locations.user_settings(places, "claude"), "claude", rules)]


def for_clone(repo: Repo, rules: list[Rule] | None, shared: bool) -> list[Edit]:
    """Claude Code's wiring for one clone. With None for the rules, its removal."""
    trees = [repo] if rules is not None else [repo._replace(root=root) for root in (repo.root, repo.clone)]
    paths = [*locations.local_settings(repo), *(locations.shared_settings(tree) for tree in trees if shared)]
    edits = [_wiring(path, "claude", rules) for path in paths]
    exclude = f"{repo.common_dir}/info/exclude"
    excluded = files.read(exclude) or b""
    if rules is not None and _EXCLUSION not in excluded:
        edits.append(Edit(exclude, excluded + b"\n" * (excluded[-1:] not in (b"", b"\n")) + _EXCLUSION))
    elif rules is None and _EXCLUSION in excluded and edits[0].content is None:
        edits.append(Edit(exclude, excluded.replace(_EXCLUSION, b"")))
    return edits


def leftovers(places: Places, remaining: list[store.Clone], had_codex: bool) -> list[Edit]:
    """What no remaining clone needs. The launcher is also what a committed `--shared` file calls."""
    edits = []
    if had_codex and not any("codex" in clone.agents for clone in remaining):
        edits.append(_wiring(locations.user_settings(places, "codex"), "codex", None))
        edits += [Edit(*edit) for edit in shell_env.unplan(places, locations.agent_home(places, "codex"))]
    if not any(clone.agents for clone in remaining):
        edits += [Edit(places.launcher, None), *(Edit(*edit) for edit in shell_env.unplan(places, None))]
    return edits


def effective(edits: Iterable[Edit]) -> list[Edit]:
    return [edit for edit in {edit.path: edit for edit in edits}.values() if files.read(edit.path) != edit.content]


def is_own_file(places: Places, path: str) -> bool:
    """These are never backed up: they are made anew each time, and the cache of environments may hold secrets."""
    return files.is_within(path, os.path.dirname(places.launcher)) or files.is_within(path, places.state)


def apply(places: Places, edits: Iterable[Edit]) -> str | None:
    """Returns the folder that has the former content of the files, if any had some."""
    backups = f"{places.state}/backups/{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    for path, content in edits:
        before = files.read(path)
        own = is_own_file(places, path)
        if before is not None and not own:
            files.replace(backups + path, before)
        if content is not None:
            mode = 0o700 if own else 0o644 if before is None else stat.S_IMODE(os.stat(path).st_mode)
            files.replace(path, content, mode)
        elif os.path.islink(path) and path.endswith(".json"):
            files.replace(path, b"{}\n", stat.S_IMODE(os.stat(path).st_mode))  # The link is the person's own doing.
        else:
            files.remove(path)
            if not os.listdir(folder := os.path.dirname(path)) and not os.path.islink(folder):
                os.rmdir(folder)
    return backups if os.path.isdir(backups) else None


def _wiring(path: str, agent: str, rules: Iterable[Rule] | None) -> Edit:
    """An event stays subscribed once it is: another worktree's trusted version may still need it."""
    table = AGENTS[agent]
    kept = [event for event in settings.subscribed(path) if event in table.events]
    events = [] if rules is None else [*needed_events(table, rules), *kept]
    return Edit(path, settings.rewired(path, table, events))
