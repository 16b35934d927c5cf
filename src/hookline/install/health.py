"""What is wrong with hookline's own installation. It reads files and asks git, and runs no rule."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from hookline.agents import AGENTS, Agent
from hookline.agents.installing import InstallTarget
from hookline.config import ConfigError, EffectiveConfig, effective_config, trust, unmatched
from hookline.config.model import FILE_NAME
from hookline.env import loader_file
from hookline.env.layout import loader_path
from hookline.install.agents import known_agents, needed_events, subscribed_events, target_for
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
    """How to fix it. The fields are keys of `status --json`, so their names stay."""


def faults(places: Places, directory: str) -> list[Fault]:
    config = effective_config(places, directory)
    target = target_for(places, config.repo)
    found = [Fault("hookline-config", "error", places.user_config, fault, "Fix the file.") for fault in config.faults]
    # A committed settings file calls the launcher even if this user has never run `init`.
    per_project = [agent for agent in AGENTS.values() if not agent.called_everywhere]
    if config.agents or any(subscribed_events(agent, target) for agent in per_project):
        found += list(_launcher_faults(places)) or _loader_faults(places, config)
    for agent in known_agents(config.agents):
        found += _event_faults(agent, target, config)
    return [*found, *_trust_faults(config), *_remarks(config)]


def _remarks(config: EffectiveConfig) -> list[Fault]:
    found = unmatched.remarks(config.repo.root, config.project) if config.repo else []
    return [Fault("hookline-config", "note", *remark) for remark in found]


def _event_faults(agent: Agent, target: InstallTarget, config: EffectiveConfig) -> Iterator[Fault]:
    subscribed = subscribed_events(agent, target)
    if missing := [event for event in needed_events(agent, config.rules) if event not in subscribed]:
        events = ", ".join(missing) if subscribed else "any event"
        message = f"{agent.title} does not call hookline on {events}, so rules there never fire."
        path = next(iter(agent.installer().subscriptions(target)), "")
        yield Fault("hookline-unwired", "error", path, message, _INIT)


def _launcher_faults(places: Places) -> Iterator[Fault]:
    if not os.access(places.launcher, os.X_OK):
        message = "The launcher is missing or not executable, so the guard and every rule are off."
        yield Fault("hookline-launcher", "error", places.launcher, message, _INIT)
    elif not os.access(python := launcher.interpreter(files.read(places.launcher) or b""), os.X_OK):
        yield Fault(
            "hookline-launcher", "error", places.launcher, f"The launcher starts {python}, which is gone.", _INIT
        )


def _loader_faults(places: Places, config: EffectiveConfig) -> Iterator[Fault]:
    if config.env_enabled and (problem := loader_file.problem(places)):
        message = f"The environment does not follow the directory, because its loader {problem}."
        yield Fault("hookline-launcher", "error", loader_path(places), message, _INIT)


def _trust_faults(config: EffectiveConfig) -> Iterator[Fault]:
    if not (config.repo and config.stale and os.path.exists(path := f"{config.repo.root}/{FILE_NAME}")):
        return
    if config.older:
        message = "It is an older version, so the rules that you trusted later stay active."
        yield Fault("hookline-untrusted", "note", path, message, "Run `hookline trust` only to go back to it.")
        return
    try:
        trust.examine(config.repo.root)
    except ConfigError as error:
        yield Fault("hookline-config", "error", path, str(error), "Fix it, and run `hookline trust`.")
        return
    if config.clone:
        message = "It has changed since it was trusted, so the last trusted copy is active."
        yield Fault("hookline-untrusted", "warning", path, message, "Run `hookline trust`.")
    else:
        yield Fault("hookline-untrusted", "note", path, "It is not trusted in this clone, so its rules are off.", _INIT)
