"""hookline's hooks in a file of their own, in the user's Copilot CLI folder. One installation serves every project."""

import os
import re
from collections.abc import Collection, Sequence
from shlex import quote
from typing import Any

from hookline.agents.claude.files import LOCAL_SETTINGS, SHARED_SETTINGS
from hookline.agents.copilot.events import EVENTS
from hookline.agents.copilot.files import PROJECT_SETTINGS, copilot_files
from hookline.agents.hookjson import flat
from hookline.agents.installing import Installer, InstallTarget, PlannedFile, hook_command
from hookline.system import files


class CopilotInstaller(Installer):
    """It has no `changing_call`: with no terminal an ask is a denial, and that would lock every project."""

    reserved_variables = ("COPILOT_*",)

    def install(self, target: InstallTarget, events: Sequence[str]) -> list[PlannedFile]:
        path = _hooks_file(target)
        kept = [event for event in flat.subscribed(path) if event in EVENTS]
        return [flat.with_own_handlers(path, {event: _handler(event, target.timeout) for event in (*events, *kept)})]

    def uninstall(self, target: InstallTarget) -> list[PlannedFile]:
        return [flat.with_own_handlers(_hooks_file(target), {})]

    def subscriptions(self, target: InstallTarget) -> dict[str, list[str]]:
        return {_hooks_file(target): flat.subscribed(_hooks_file(target))}

    def obstacles(self, target: InstallTarget, directory: str) -> list[str]:
        """A project's settings, even those for Claude Code, can switch the user's own hooks off."""
        names = (*PROJECT_SETTINGS, SHARED_SETTINGS, LOCAL_SETTINGS)
        paths = [f"{target.repo.root}/{name}" for name in names] if target.repo else []
        # The files may have comments, so they are not read as JSON.
        is_off = re.compile(rb'(?m)^(?:(?!//).)*"disableAllHooks"\s*:\s*true').search
        return [f"{path} sets disableAllHooks" for path in paths if is_off(files.read(path) or b"")]

    def notes(self, target: InstallTarget, changed: Collection[str]) -> list[str]:
        return ["Restart Copilot CLI, if it is running."] if _hooks_file(target) in changed else []

    def limits(self, target: InstallTarget) -> list[str]:
        start = f"BASH_ENV={quote(target.loader)} copilot --bash-env"
        return [
            f"the environment follows the directory only if you start it with `{start}`",
            "it does not give hooks its reply, so stop rules cannot check that",
        ]


def _hooks_file(target: InstallTarget) -> str:
    return os.path.abspath(f"{copilot_files(target.home, target.variables).folder}/hooks/hookline.json")


def _handler(event: str, timeout: int) -> dict[str, Any]:
    """Any status but 0 denies the call, in every project. So a broken or older hookline must not set the status."""
    return {"type": "command", "bash": f"({hook_command('copilot', event)}) || exit 0", "timeoutSec": timeout}
