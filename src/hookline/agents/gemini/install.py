"""hookline's hooks in the user's own Gemini CLI settings. One installation serves every project.

A project's own settings would not do: they count only when the agent is started in the project's root.

The environment is not set up. Gemini CLI could take BASH_ENV from a `.env` in its folder, but it loads only the first
such file that it finds. A project's `.env` would hide hookline's, and hookline's would hide the user's `~/.env`.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from shlex import quote

from hookline.agents.gemini import settings
from hookline.agents.gemini.files import PROJECT_SETTINGS, SYSTEM_FOLDERS, gemini_files
from hookline.agents.gemini.tools import table
from hookline.agents.hookjson.editing import Settings
from hookline.agents.installing import Installer, InstallTarget, PlannedFile, hook_command
from hookline.system import files

_NAME = "hookline"
"""The agent shows it while a hook runs, and `/hooks disable` takes it."""


class GeminiInstaller(Installer):
    reserved_variables = ("GEMINI_CLI_*",)

    def install(self, target: InstallTarget, events: Sequence[str]) -> list[PlannedFile]:
        path = _settings_file(target)
        handlers = {event: _handler(event, target.timeout) for event in events}
        return [PlannedFile(path, settings.with_own_handlers(path, handlers))]

    def uninstall(self, target: InstallTarget) -> list[PlannedFile]:
        path = _settings_file(target)
        if _NAME.encode() not in (files.read(path) or b""):
            return []
        return [PlannedFile(path, settings.with_own_handlers(path, {}))]

    def subscriptions(self, target: InstallTarget) -> dict[str, list[str]]:
        return {_settings_file(target): settings.subscribed(_settings_file(target))}

    def obstacles(self, target: InstallTarget, directory: str) -> list[str]:
        paths = [_settings_file(target), f"{directory}/{PROJECT_SETTINGS}"]
        paths += (f"{folder}/settings.json" for folder in SYSTEM_FOLDERS)
        layers = {path: settings.read(path) for path in paths}
        return [*_switched_off(layers), *_distrust(target, directory, layers[paths[0]])]

    def notes(self, target: InstallTarget, changed: Collection[str]) -> list[str]:
        return ["Restart Gemini CLI, if it is running."] if _settings_file(target) in changed else []

    def limits(self, target: InstallTarget) -> list[str]:
        start = f"BASH_ENV={quote(target.loader)} gemini"
        return [f"the environment follows the directory only if you start it with `{start}`"]


def _folder(target: InstallTarget) -> str:
    return os.path.abspath(gemini_files(target.home, target.variables).folder)


def _settings_file(target: InstallTarget) -> str:
    return f"{_folder(target)}/settings.json"


def _handler(event: str, seconds: int) -> Settings:
    """A status above 1 blocks the call, in every project. So a launcher that cannot start must not set the status.

    The agent fills in each `$NAME` before bash sees the command, so all of them must stand in double quotes.
    """
    command = f"({hook_command('gemini', event)}) || exit 0"
    return {"name": _NAME, "type": "command", "command": command, "timeout": seconds * 1000}


def _switched_off(layers: dict[str, Settings]) -> Iterator[str]:
    """For `enabled`, the last file that sets it decides. The lists under `disabled` are joined."""
    configs = {path: table(layer, "hooksConfig") for path, layer in layers.items()}
    deciding = [path for path, config in configs.items() if "enabled" in config]
    if deciding and not configs[deciding[-1]]["enabled"]:
        yield f"{deciding[-1]} sets hooksConfig.enabled to false"
    for path, config in configs.items():
        if isinstance(config.get("disabled"), list) and _NAME in config["disabled"]:
            yield f"{path} lists {_NAME} under hooksConfig.disabled"


def _distrust(target: InstallTarget, directory: str, user: Settings) -> Iterator[str]:
    """In a folder that the user has chosen not to trust, it runs no hook at all. The nearest choice counts."""
    if table(table(user, "security"), "folderTrust").get("enabled") is False:
        return
    if target.variables.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return
    path = target.variables.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or f"{_folder(target)}/trustedFolders.json"
    choices = settings.read(path)
    covering = [
        folder
        for folder, choice in choices.items()
        if files.is_within(directory, os.path.dirname(folder) if choice == "TRUST_PARENT" else folder)
    ]
    if covering and choices[nearest := max(covering, key=len)] == "DO_NOT_TRUST":
        yield f"it runs no hook in {nearest}, which {path} marks as not trusted. Change that with /permissions"
