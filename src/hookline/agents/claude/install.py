"""hookline's hooks in Claude Code's settings: the clone's local file, the committed one, or the user's own."""

import re
from collections.abc import Collection, Sequence

from hookline.agents.claude import tools
from hookline.agents.claude.files import LOCAL_SETTINGS, SHARED_SETTINGS
from hookline.agents.hookjson import editing
from hookline.agents.hookjson.install import JsonInstaller
from hookline.agents.installing import InstallTarget, PlannedFile
from hookline.git import Repo
from hookline.system import files

_ON_WINDOWS = "The rules of this project are off, because hookline does not run on Windows."


class ClaudeInstaller(JsonInstaller):
    shared_settings = SHARED_SETTINGS
    missing_notice = "This project's rules need hookline, which is not set up here. Install it, and run: hookline init"
    changing_call = f'"tool_name": ?"({"|".join((*tools.SHELLS, *tools.EDITORS))})"'
    is_default = True
    reserved_variables = ("CLAUDE_CODE_*",)

    def install(self, target: InstallTarget, events: Sequence[str]) -> list[PlannedFile]:
        repo = target.repo
        if not repo:
            return [self.with_handlers(self._user_settings(target), target, events)]
        changes = [self.with_handlers(path, target, events) for path in _local_settings(repo)]
        if target.shared:
            changes.append(self._shared_file(f"{repo.root}/{SHARED_SETTINGS}", target, events))
        return changes

    def uninstall(self, target: InstallTarget) -> list[PlannedFile]:
        repo = target.repo
        if not repo:
            return [self.without_handlers(self._user_settings(target))]
        changes = [self.without_handlers(path) for path in _local_settings(repo)]
        if target.shared:
            changes += [self.without_handlers(f"{root}/{SHARED_SETTINGS}") for root in (repo.root, repo.clone)]
        return changes

    def subscriptions(self, target: InstallTarget) -> dict[str, list[str]]:
        repo = target.repo
        in_project = [*_local_settings(repo), f"{repo.root}/{SHARED_SETTINGS}"] if repo else []
        return self.subscriptions_in([*in_project, self._user_settings(target)])

    def notes(self, target: InstallTarget, changed: Collection[str]) -> list[str]:
        if target.repo and _is_bare(target.repo):
            return ["This clone has no main checkout, so Claude Code needs `hookline init` in each later worktree."]
        return []

    def is_own_env_file(self, path: str) -> bool:
        return re.search(r"/session-env/[\w-]+/sessionstart-hook-\d+\.sh\Z", path) is not None

    def _shared_file(self, path: str, target: InstallTarget, events: Sequence[str]) -> PlannedFile:
        """A teammate's Copilot CLI on Windows runs these handlers in PowerShell, and denies every call if they fail.

        So each has a `powershell` command too, which Claude Code ignores. A committed file that was written without
        them stays as it is.
        """
        handlers = self.handlers(path, target, events)
        if not editing.subscribed(path) or _ON_WINDOWS.encode() in (files.read(path) or b""):
            notice = f"""'{{"type":"progress","message":"{_ON_WINDOWS}"}}'"""
            for event, handler in handlers.items():
                handler["powershell"] = f"Write-Output {notice}" if event == "SessionStart" else "exit 0"
        return PlannedFile(path, editing.with_own_handlers(path, handlers))

    def _user_settings(self, target: InstallTarget) -> str:
        return f"{self.folder(target)}/settings.json"


def _is_bare(repo: Repo) -> bool:
    return repo.clone == repo.common_dir


def _local_settings(repo: Repo) -> list[str]:
    """Claude Code reads the main checkout's file from every subdirectory and worktree. A bare clone has none."""
    roots = repo.list_worktrees() if _is_bare(repo) else [repo.clone]
    return [f"{root}/{LOCAL_SETTINGS}" for root in roots]
