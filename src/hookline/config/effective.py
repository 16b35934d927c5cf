"""Which rules are active in a directory. This runs on every hook call."""

import os
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hookline.agents import AGENTS
from hookline.config import store
from hookline.config.choice import choose
from hookline.config.model import FILE_NAME, Config, ConfigError, Rule
from hookline.config.parse import parse
from hookline.errors import HooklineError
from hookline.git import Repo, find_repo
from hookline.system import files
from hookline.system.places import Places


class EffectiveConfig(NamedTuple):
    repo: Repo | None
    """The worktree whose rules these are. For a submodule or a vendored clone, that is the initialised one above."""
    clone: store.Clone | None = None
    """None where `init` has not run."""
    user: Config = Config()
    project: Config = Config()
    version: store.Version | None = None
    """The active trusted version, if there is one."""
    stale: bool = False
    """Whether the worktree's own hookline.toml, or a file that it calls, is something else than that."""
    agents: frozenset[str] = frozenset()
    """The agents that `init` wired, for this clone or for every project."""
    paused: frozenset[str] = frozenset()
    faults: tuple[str, ...] = ()
    """Why some of the rules could not be read."""
    older: bool = False
    """Whether the worktree's own files are stale because they are a version that was trusted earlier."""

    @property
    def rules(self) -> list[Rule]:
        """The user's rules and then the project's, less those that are off."""
        every = (*self.user.rules, *self.project.rules)
        return [rule for rule in every if rule.enabled and rule.name not in self.paused]

    @property
    def trusted(self) -> bool:
        return self.version is not None

    @property
    def env_enabled(self) -> bool:
        wanted = False not in (self.user.env_enabled, self.project.env_enabled)
        return self.trusted and wanted and "env" not in self.paused

    @property
    def dotenv(self) -> bool:
        """Either file can switch it on, and either can forbid it."""
        return {self.user.dotenv, self.project.dotenv} - {None} == {True}


def effective_config(places: Places, directory: str) -> EffectiveConfig:
    """Never raises for a bad file: what could be read applies, and `faults` has the rest."""
    faults: list[str] = []
    innermost = find_repo(directory)
    repo, clone, everywhere = innermost, None, None
    user, project, version = Config(), Config(), None
    stale = older = False
    try:
        if content := files.read(places.user_config):
            user = parse(content, places.user_config, places.config, personal=True)
    except (HooklineError, OSError) as error:
        faults.append(str(error))
    try:
        everywhere = store.load(places, store.EVERYWHERE)
        initialised = ((outer, found) for outer in _outwards(repo) if (found := store.load(places, outer.clone)))
        repo, clone = next(initialised, (innermost, None))
        if repo and clone and clone.versions:
            version, on_disk = choose(places, repo, clone)
            stale = on_disk != version
            older = stale and on_disk is not None
            project = _trusted_config(store.copy_of(places, version), version[FILE_NAME]) if version else Config()
        elif repo:
            stale = os.path.exists(f"{repo.root}/{FILE_NAME}")
    except (HooklineError, OSError) as error:
        faults.append(str(error))
        # What cannot be read may have said anything, so assume that hookline is wanted here.
        everywhere = store.Clone(store.EVERYWHERE, tuple(AGENTS))
    records, now = [record for record in (clone, everywhere) if record], time.time()
    agents = frozenset(agent for record in records for agent in record.agents)
    paused = frozenset(name for record in records for name, until in record.pauses if until > now)
    return EffectiveConfig(repo, clone, user, project, version, stale, agents, paused, tuple(faults), older)


def _outwards(repo: Repo | None) -> Iterator[Repo]:
    while repo:
        yield repo
        repo = find_repo(os.path.dirname(repo.root)) if repo.root != "/" else None


@lru_cache(maxsize=64)
def _trusted_config(folder: str, digest: str) -> Config:
    content = files.read(f"{folder}/{FILE_NAME}")
    if content is None or store.digest(content) != digest:
        raise ConfigError(f"The trusted copy of {FILE_NAME} is missing or damaged. Run `hookline trust`.")
    return parse(content, FILE_NAME, folder)
