"""A repository's instruction files that have never loaded, and why that may be."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from hookline.agents.inspecting import InstructionFile
from hookline.agents.inspectors import instruction_finders
from hookline.agents.instruction_files import read
from hookline.agents.site import Site
from hookline.git import Repo
from hookline.model.event import EventKind
from hookline.storage import Journal
from hookline.storage.event_kinds import names_of
from hookline.storage.queries import select
from hookline.storage.schema import LOAD_EVENT


def never_loaded(journal: Journal, repo: Repo, env: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    """A load in any worktree of the clone counts, as far back as the journal goes."""
    loaded, finders = _loaded_names(journal, repo), instruction_finders(Site.at(repo.root, env))
    last_starts = {agent: _last_start(journal, repo, agent) for agent in finders}
    by_name: dict[str, dict[str, InstructionFile]] = {}
    for agent, finder in finders.items():
        for file in finder.files():
            by_name.setdefault(file.name, {})[agent] = file
    for name, by_agent in sorted(by_name.items()):
        path = os.path.join(repo.root, name)
        # An agent may report a linked file by either of its names.
        if name in loaded or os.path.relpath(os.path.realpath(path), repo.root) in loaded:
            continue
        causes = {
            agent: finders[agent].causes(file, last_starts[agent], file.parent in loaded)
            for agent, file in by_agent.items()
        }
        file = next(iter(by_agent.values()))
        yield {
            "status": "never",
            "path": path,
            "globs": list(file.globs),
            "parent": os.path.join(repo.root, file.parent) if file.parent else None,
            "cause": _unusable(path, file.parent) or _likeliest(causes, last_starts),
        }


def _loaded_names(journal: Journal, repo: Repo) -> set[str]:
    # SQLite can use the partial index of loads only if the event's name is in the query's text.
    sql = f"SELECT DISTINCT root, subject FROM events WHERE clone = ? AND event = '{LOAD_EVENT}'"
    rows = select(journal, sql, repo.clone)
    return {path.removeprefix(start) for root, path in rows for start in (f"{root}/", f"{repo.clone}/", "")}


def _last_start(journal: Journal, repo: Repo, agent: str) -> float:
    sql = "SELECT time FROM events WHERE clone = ? AND event = ? AND agent = ? ORDER BY id DESC LIMIT 1"
    events = names_of(agent, EventKind.SESSION_START)
    return max((float(row[0]) for event in events for row in select(journal, sql, repo.clone, event, agent)), default=0)


def _unusable(path: str, parent: str) -> str:
    content = read(path)
    if content is None:
        return f"{parent} imports it, but there is no such file." if parent else "It cannot be read."
    return "" if content.strip() else "It is empty."


def _likeliest(causes: Mapping[str, Iterator[str]], last_starts: Mapping[str, float]) -> str:
    """The first cause of each agent. Agents that were never used here count only if the others have none."""
    first = {agent: cause for agent, found in causes.items() if (cause := next(found, ""))}
    of_used_agents = [cause for agent, cause in first.items() if last_starts[agent]]
    return " ".join(dict.fromkeys(of_used_agents or first.values())) or "No cause was found."
