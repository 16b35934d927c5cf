"""hookline's hooks in the user's own Cursor settings. One installation serves every project."""

from collections.abc import Collection, Sequence
from typing import Any

from hookline.agents.cursor.events import EVENTS
from hookline.agents.hookjson import flat
from hookline.agents.installing import Installer, InstallTarget, PlannedFile, hook_command

_NOT_RUN = "hookline follows its documents, and has not been run under it"
_LOOP_LIMIT = 100
"""Cursor's own limit of 5 would cut a rule's `max_blocks` short."""


class CursorInstaller(Installer):
    reserved_variables = ("CURSOR_*",)

    def install(self, target: InstallTarget, events: Sequence[str]) -> list[PlannedFile]:
        path = _hooks_file(target)
        kept = [event for event in flat.subscribed(path) if event in EVENTS]
        return [flat.with_own_handlers(path, {event: _handler(event, target.timeout) for event in (*events, *kept)})]

    def uninstall(self, target: InstallTarget) -> list[PlannedFile]:
        return [flat.with_own_handlers(_hooks_file(target), {})]

    def subscriptions(self, target: InstallTarget) -> dict[str, list[str]]:
        return {_hooks_file(target): flat.subscribed(_hooks_file(target))}

    def notes(self, target: InstallTarget, changed: Collection[str]) -> list[str]:
        return [f"Cursor: {_NOT_RUN}."] if _hooks_file(target) in changed else []

    def limits(self, target: InstallTarget) -> list[str]:
        return [
            _NOT_RUN,
            "secrets in output are reported but not hidden, and the environment does not follow the directory",
            "it does not give hooks its reply, so stop rules cannot check that",
            "reminders and messages arrive after the next call, and the model has to pass messages on to you",
        ]


def _hooks_file(target: InstallTarget) -> str:
    return f"{target.home}/.cursor/hooks.json"


def _handler(event: str, timeout: int) -> dict[str, Any]:
    handler = {"command": hook_command("cursor", event), "timeout": timeout}
    return handler | {"loop_limit": _LOOP_LIMIT} if EVENTS[event].block_resumes else handler
