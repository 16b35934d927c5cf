"""Its settings are lines of `event -> command`."""

from hookline.agents.installing import Installer, PlannedFile, hook_command, is_own
from hookline.system import files


class MadeUpInstaller(Installer):
    def install(self, target, events):
        ours = [f"{event} -> {hook_command('madeup', event)}\n" for event in events]
        return [PlannedFile(_path(target), "".join(_others(target) + ours).encode())]

    def uninstall(self, target):
        return [PlannedFile(_path(target), "".join(_others(target)).encode() or None)]

    def subscriptions(self, target):
        return {_path(target): [line.partition(" -> ")[0] for line in _lines(target) if is_own(line)]}


def _path(target):
    return f"{target.home}/.madeup/triggers.txt"


def _lines(target):
    return (files.read(_path(target)) or b"").decode().splitlines(keepends=True)


def _others(target):
    return [line for line in _lines(target) if not is_own(line)]
