"""Fire one event through every hook that an agent would run for it."""

import os
import tempfile
from typing import NamedTuple

from hookline.agents.hookjson.simulator import layers, matching, running
from hookline.agents.hookjson.simulator.events import Payload
from hookline.agents.hookjson.simulator.settings import Source
from hookline.agents.outcomes import Outcome


class Trial(NamedTuple):
    agent: str
    payload: Payload
    runs: list[running.Run]
    outcome: Outcome
    notices: list[str]
    """Hooks that were written for the event, and that the agent would skip."""


def trial(agent: str, site: layers.Site, payload: Payload, found: list[Source] | None = None) -> Trial:
    found = layers.sources(agent, site) if found is None else found
    event = payload["hook_event_name"]
    handlers = matching.select(layers.in_force(found), payload, site.directory)
    with tempfile.TemporaryDirectory(prefix="hookline-try-") as scratch:
        payload = with_transcript(payload, scratch)
        runs = running.fire(handlers, payload, running.Stage(site.directory, {**site.env, **settings_env(found)}))
    notices = [
        f"{site.shown(source.path)} is skipped: {defect.message}"
        for source in found
        for defect in source.defects
        if defect.voids
    ]
    for handler in (handler for source in found for handler in source.handlers if handler.event == event):
        where = f"{site.shown(handler.source.path)}:{handler.line}"
        if handler.off and not any(defect.voids for defect in handler.source.defects):
            notices.append(f"{where} does not run: {handler.off}.")
        elif handler.review and handler in handlers:
            notices.append(f"{where} ran here, but Codex skips it until you trust it in /hooks.")
    return Trial(agent, payload, runs, running.together(agent, event, runs), notices)


def settings_env(found: list[Source]) -> dict[str, str]:
    """Claude Code passes the `env` of its settings on to hooks."""
    ours = [source for source in found if source.agent.name == "claude"]
    return {name: str(value) for name, value in layers.merged(ours, "env").items()}


def with_transcript(payload: Payload, folder: str) -> Payload:
    """A captured payload names a transcript that is not on this machine, and hooks open it."""
    keys = [key for key in ("transcript_path", "agent_transcript_path") if isinstance(payload.get(key), str)]
    with open(path := f"{folder}/transcript.jsonl", "w"):
        return payload | {key: path for key in keys if not os.path.exists(payload[key])}
