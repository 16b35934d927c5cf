"""hookline's hooks in the user's own Codex settings. One installation serves every project."""

from collections.abc import Collection, Sequence

from hookline.agents.hookjson.install import JsonInstaller
from hookline.agents.installing import InstallTarget, PlannedFile


class CodexInstaller(JsonInstaller):
    """`shell_env` is imported late: it needs tomlkit, which is slow to load, and hooks use this class too."""

    missing_notice = "hookline's launcher is gone. Install it, and run: hookline init"
    approval_note = "Codex skips hooks until you approve them in /hooks"
    is_default = True
    reserved_variables = ("CODEX_*",)

    def install(self, target: InstallTarget, events: Sequence[str]) -> list[PlannedFile]:
        from hookline.agents.codex import shell_env

        hooks = self.with_handlers(self._hooks_file(target), target, events)
        return [hooks, *shell_env.install(self.folder(target), target.loader, target.variables)]

    def uninstall(self, target: InstallTarget) -> list[PlannedFile]:
        from hookline.agents.codex import shell_env

        hooks = self.without_handlers(self._hooks_file(target))
        return [hooks, *shell_env.uninstall(self.folder(target), target.loader)]

    def subscriptions(self, target: InstallTarget) -> dict[str, list[str]]:
        return self.subscriptions_in([self._hooks_file(target)])

    def notes(self, target: InstallTarget, changed: Collection[str]) -> list[str]:
        from hookline.agents.codex import shell_env

        notes = []
        if self._hooks_file(target) in changed:
            notes.append("Codex skips hooks until you approve them: start it, and approve hookline's in /hooks.")
        return notes + shell_env.notes(self.folder(target), target.variables)

    def _hooks_file(self, target: InstallTarget) -> str:
        return f"{self.folder(target)}/hooks.json"
