"""Where each agent reads its settings."""

import os
import shutil

from hookline.agents import AGENTS
from hookline.git import Repo
from hookline.system.places import LOCAL_SETTINGS, Places, agent_folder


def agent_home(places: Places, agent: str) -> str:
    return os.path.abspath(agent_folder(agent, os.environ, places.home))


def user_settings(places: Places, agent: str) -> str:
    return f"{agent_home(places, agent)}/{'hooks.json' if agent == 'codex' else 'settings.json'}"


def local_settings(repo: Repo) -> list[str]:
    """Claude Code reads the main checkout's from every subdirectory and worktree. A bare clone has none."""
    roots = repo.worktrees() if repo.clone == repo.common_dir else [repo.clone]
    return [f"{root}/{LOCAL_SETTINGS}" for root in roots]


def shared_settings(repo: Repo) -> str:
    return f"{repo.root}/.claude/settings.json"


def present_agents(places: Places) -> list[str]:
    """The agents that this person seems to use, or all of them if there is no sign of any."""
    return [name for name in AGENTS if shutil.which(name) or os.path.isdir(agent_home(places, name))] or list(AGENTS)
