"""hookline's plugin in the user's own OpenCode folder. One installation serves every project."""

import json
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from hookline.agents.installing import Installer, InstallTarget, PlannedFile
from hookline.agents.opencode.events import EVENTS
from hookline.agents.opencode.files import opencode_files
from hookline.agents.shell_entry import entry_script
from hookline.errors import HooklineError
from hookline.system import files
from hookline.system.places import LAUNCHER

_MARK = b"Written by `hookline init`"


class OpenCodeInstaller(Installer):
    reserved_variables = ("OPENCODE_*",)
    stop_limit = "under `opencode run`, a stop rule only reports, and cannot send the agent back to work"

    def install(self, target: InstallTarget, events: Sequence[str]) -> list[PlannedFile]:
        path = _plugin_path(target)
        if (before := files.read(path)) and _MARK not in before:
            raise HooklineError(f"{path} was not written by hookline. Give it another name, and try again.")
        entries = [PlannedFile(entry, entry_script(target.loader)) for entry in _entry_files(target)]
        return [PlannedFile(path, _plugin(target)), *entries]

    def uninstall(self, target: InstallTarget) -> list[PlannedFile]:
        paths = (_plugin_path(target), *_entry_files(target))
        return [PlannedFile(path, None) for path in paths if _MARK in (files.read(path) or b"")]

    def subscriptions(self, target: InstallTarget) -> dict[str, list[str]]:
        path = _plugin_path(target)
        return {path: list(EVENTS) if _MARK in (files.read(path) or b"") else []}

    def obstacles(self, target: InstallTarget, directory: str) -> list[str]:
        if target.variables.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            return ["OPENCODE_PURE is set, so it loads no plugin"]
        path = _plugin_path(target)
        if (files.read(path) or b"").replace(b"\r\n", b"\n") != _plugin(target):
            return [
                f"{path} is not what this version writes, and a broken plugin is skipped without a message. "
                "Run `hookline init`"
            ]
        return []

    def notes(self, target: InstallTarget, changed: Collection[str]) -> list[str]:
        if _plugin_path(target) in changed:
            return ["OpenCode loads plugins when it starts: restart it if it is running."]
        return []


def _plugin_path(target: InstallTarget) -> str:
    return os.path.abspath(f"{opencode_files(target.home, target.variables).folder}/plugins/hookline.js")


def _entry_files(target: InstallTarget) -> tuple[str, str]:
    """The one for bash, and the one for zsh."""
    folder = os.path.dirname(target.loader)
    return f"{folder}/env-opencode.sh", f"{folder}/zsh-opencode/.zshenv"


def _plugin(target: InstallTarget) -> bytes:
    for_bash, for_zsh = _entry_files(target)
    settings = {
        "launcher": f"{target.home}/{LAUNCHER}",
        "shellFiles": {"BASH_ENV": for_bash, "ZDOTDIR": os.path.dirname(for_zsh)},
    }
    template = Path(__file__).with_name("plugin.js").read_bytes()
    return template.replace(b"SETTINGS", json.dumps(settings).encode())
