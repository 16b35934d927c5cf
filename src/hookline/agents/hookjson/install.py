"""Installing, as far as the agents that use this format agree."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from hookline.agents.hookjson import editing
from hookline.agents.hookjson.protocol import JsonAgent
from hookline.agents.installing import Installer, InstallTarget, PlannedFile, hook_command, is_own
from hookline.errors import HooklineError
from hookline.model.event import EventKind
from hookline.system.places import LAUNCHER


class JsonInstaller(Installer):
    missing_notice: str
    """Shown at the start of a session when there is no launcher. It is part of a handler, so it must never change."""

    def __init__(self, agent: JsonAgent) -> None:
        self.agent = agent

    def obstacles(self, target: InstallTarget, directory: str) -> list[str]:
        # The simulator is slow to load, and hooks use this class too.
        from hookline.agents.hookjson.agents import json_simulator
        from hookline.agents.hookjson.simulator import layers
        from hookline.agents.site import Site

        sources = json_simulator(self.agent.name).sources(Site.at(directory, target.variables))
        if any(is_own(handler.command) for handler in layers.active(sources)):
            return []
        ours = [source for source in sources if LAUNCHER in source.text]
        skipped = [
            f"it skips all of {source.path}: {defect.message.rstrip('.')}"
            for source in ours
            for defect in source.defects
            if defect.voids
        ]
        off = [f"it does not run {source.path}, because {source.off}" for source in ours if source.off]
        return skipped or off or ["started here, it reads no settings that call hookline. Run `hookline init` here"]

    def folder(self, target: InstallTarget) -> str:
        return os.path.abspath(self.agent.files(target.home, target.variables).folder)

    def with_handlers(self, path: str, target: InstallTarget, events: Sequence[str]) -> PlannedFile:
        return PlannedFile(path, editing.with_own_handlers(path, self.handlers(path, target, events)))

    def handlers(self, path: str, target: InstallTarget, events: Sequence[str]) -> dict[str, dict[str, Any]]:
        """An event stays subscribed once it is, because another worktree's rules may still need it."""
        kept = [event for event in editing.subscribed(path) if event in self.agent.events]
        return {event: self._handler(event, target.timeout) for event in (*events, *kept)}

    def without_handlers(self, path: str) -> PlannedFile:
        return PlannedFile(path, editing.with_own_handlers(path, {}))

    def subscriptions_in(self, paths: Iterable[str]) -> dict[str, list[str]]:
        found = {}
        for path in paths:
            try:
                found[path] = editing.subscribed(path)
            except HooklineError:
                found[path] = []  # The agent skips such a file too.
        return found

    def _handler(self, event: str, timeout: int) -> dict[str, Any]:
        spec = self.agent.events[event]
        if spec.kind is EventKind.SESSION_START:
            notice = f'echo "{{\\"systemMessage\\":\\"{self.missing_notice}\\"}}"'
            command = hook_command(self.agent.name, event, without_launcher=notice)
        else:
            command = hook_command(self.agent.name, event)
        handler = {"type": "command", "command": command, "timeout": spec.max_timeout or timeout}
        if spec.wired == "background":
            handler["async"] = True
        return handler
