"""What is wrong with hookline's own installation. It reads files, and runs nothing."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from hookline.agents import AGENTS
from hookline.config import ConfigError, EffectiveConfig, effective_config, trust
from hookline.config.model import FILE_NAME
from hookline.errors import HooklineError
from hookline.install import locations, settings
from hookline.install.handlers import needed_events
from hookline.resident import launcher
from hookline.system import files
from hookline.system.places import Places

_INIT = "Run `hookline init`."


class Fault(NamedTuple):
    code: str
    severity: str
    file: str
    message: str
    mend: str


def faults(places: Places, directory: str) -> list[Fault]:
    config = effective_config(places, directory)
    wired = {agent: wiring(places, config, agent) for agent in AGENTS}
    found = [Fault("hookline-config", "error", places.user_config, fault, "Mend the file.") for fault in config.faults]
    if config.agents or wired["claude"]:
        found += _launcher_faults(places)
    for agent in sorted(config.agents):
        have = {event for events in wired[agent].values() for event in events}
        if missing := [event for event in needed_events(AGENTS[agent], config.rules) if event not in have]:
            events = ", ".join(missing) if have else "any event"
            message = f"{AGENTS[agent].title} does not call hookline on {events}, so rules there never fire."
            found.append(Fault("hookline-unwired", "error", _settings_files(places, config, agent)[0], message, _INIT))
    return found + list(_trust_faults(config))


def wiring(places: Places, config: EffectiveConfig, agent: str) -> dict[str, list[str]]:
    """Each settings file that calls hookline here, with its events."""
    found = {}
    for path in _settings_files(places, config, agent):
        try:
            found[path] = settings.subscribed(path)
        except HooklineError:
            continue  # The agent skips such a file too.
    return {path: events for path, events in found.items() if events}


def _settings_files(places: Places, config: EffectiveConfig, agent: str) -> list[str]:
    repo = config.repo if agent == "claude" else None
    in_project = [*locations.local_settings(repo), locations.shared_settings(repo)] if repo else []
    return [*in_project, locations.user_settings(places, agent)]


def _launcher_faults(places: Places) -> Iterator[Fault]:
    if not os.access(places.launcher, os.X_OK):
        message = "The launcher is missing or not executable, so the guard and every rule are off."
        yield Fault("hookline-launcher", "error", places.launcher, message, _INIT)
    elif not os.access(python := launcher.interpreter(files.read(places.launcher) or b""), os.X_OK):
        yield Fault(
            "hookline-launcher", "error", places.launcher, f"The launcher starts {python}, which is gone.", _INIT
        )


def _trust_faults(config: EffectiveConfig) -> Iterator[Fault]:
    if not (config.repo and config.stale and os.path.exists(path := f"{config.repo.root}/{FILE_NAME}")):
        return
    try:
        trust.examine(config.repo.root)
    except ConfigError as error:
        yield Fault("hookline-config", "error", path, str(error), "Mend it, and run `hookline trust`.")
        return
    if config.clone:
        message = "It has changed since it was trusted, so the last trusted copy is in force."
        yield Fault("hookline-untrusted", "warning", path, message, "Run `hookline trust`.")
    else:
        yield Fault("hookline-untrusted", "note", path, "It is not trusted in this clone, so its rules are off.", _INIT)
