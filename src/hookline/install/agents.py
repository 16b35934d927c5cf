"""Which agents to set up, and what their installers are told."""

import os
import shutil
from collections.abc import Collection, Iterable

from hookline.agents import AGENTS, Agent
from hookline.agents.installing import InstallTarget
from hookline.config import TRIGGERS, Rule
from hookline.context import HANDLER_TIMEOUT
from hookline.env.layout import loader_path
from hookline.git import Repo
from hookline.system.places import Places


def target_for(places: Places, repo: Repo | None, shared: bool = False) -> InstallTarget:
    return InstallTarget(places.home, os.environ, repo, shared, loader_path(places), HANDLER_TIMEOUT)


def known_agents(names: Collection[str]) -> list[Agent]:
    """A trust record may also name agents that only a newer hookline knows. Those are left out."""
    return [agent for name, agent in AGENTS.items() if name in names]


def present_agents(places: Places) -> list[str]:
    """The agents that the user seems to have, or the default ones if there is no sign of any."""
    found = [
        name
        for name, agent in AGENTS.items()
        if shutil.which(name) or os.path.isdir(agent.files(places.home, os.environ).folder)
    ]
    return found or [name for name, agent in AGENTS.items() if agent.installer().is_default]


def needed_events(agent: Agent, rules: Iterable[Rule]) -> list[str]:
    triggers = [TRIGGERS[on] for rule in rules if rule.enabled for on in rule.on]
    wanted = {spec.name for trigger in triggers for spec in trigger.events_of(agent)}
    return [name for name, spec in agent.events.items() if spec.wired != "on demand" or name in wanted]


def subscribed_events(agent: Agent, target: InstallTarget) -> set[str]:
    return {event for events in agent.installer().subscriptions(target).values() for event in events}


def has_shared_hooks(agent: Agent, target: InstallTarget) -> bool:
    """Whether the project's committed settings call hookline."""
    installer = agent.installer()
    if not (installer.shared_settings and target.repo):
        return False
    return bool(installer.subscriptions(target).get(f"{target.repo.root}/{installer.shared_settings}"))
