"""Whose rules apply to an event, and whether hookline should act on it at all."""

from collections.abc import Mapping

from hookline.agents import AGENTS, Agent
from hookline.config import EffectiveConfig, effective_config
from hookline.model.event import HookEvent
from hookline.system import files
from hookline.system.places import LAUNCHER, Places


def config_for(
    event: HookEvent, handler: Agent, places: Places, variables: Mapping[str, str]
) -> EffectiveConfig | None:
    """None where the user has not asked for hookline under the agent whose handler was called."""
    here = effective_config(places, event.cwd)
    wanted_here = _is_wanted(handler, here, places)
    if here.trusted and wanted_here:
        return here
    # A session that steps outside its project takes the project's rules along.
    began_in = event.project_dir or variables.get("PWD", "/")
    if began_in != event.cwd:
        at_start = effective_config(places, began_in)
        if at_start.trusted and _is_wanted(handler, at_start, places):
            return at_start
    return here if wanted_here else None


def _is_wanted(handler: Agent, config: EffectiveConfig, places: Places) -> bool:
    if handler.name in config.agents or not handler.called_everywhere:
        return True
    if config.clone or not config.repo:
        return False
    # Trust goes by path, so a clone that was moved has lost it. Settings that moved along show that it had hookline.
    names = filter(None, (agent.files(places.home, {}).local_settings for agent in AGENTS.values()))
    return any(LAUNCHER.encode() in (files.read(f"{config.repo.clone}/{name}") or b"") for name in names)
