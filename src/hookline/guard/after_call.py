"""`protect`, after the fact. A program chooses its own files, so only the history can show what it has changed."""

import os
from collections.abc import Iterator

from hookline.context import HookContext
from hookline.guard import policy
from hookline.guard.context import GuardContext
from hookline.guard.model import NoWork
from hookline.history import wording
from hookline.model.answer import RuleResult
from hookline.model.change import Evidence, RecordedChange
from hookline.shell import unwrapped

_NODE = "npm npx pnpm pnpx yarn bun bunx corepack"
_LOCK_FILES = {
    "uv.lock": "uv uvx",
    "poetry.lock": "poetry",
    "pdm.lock": "pdm",
    "Pipfile.lock": "pipenv",
    "pixi.lock": "pixi",
    "conda-lock.yml": "conda-lock",
    "requirements.txt": "pip-compile uv",
    "package-lock.json": _NODE,
    "npm-shrinkwrap.json": _NODE,
    "pnpm-lock.yaml": _NODE,
    "yarn.lock": _NODE,
    "bun.lock": _NODE,
    "bun.lockb": _NODE,
    "deno.lock": "deno",
    "Cargo.lock": "cargo",
    "go.sum": "go",
    "go.mod": "go",
    "go.work.sum": "go",
    "Gemfile.lock": "bundle bundler",
    "composer.lock": "composer",
    "mix.lock": "mix",
    "pubspec.lock": "dart flutter",
    "Podfile.lock": "pod",
    "Package.resolved": "swift xcodebuild",
    "packages.lock.json": "dotnet nuget",
    "gradle.lockfile": "gradle gradlew",
    "flake.lock": "nix",
    "mise.lock": "mise",
    "Chart.lock": "helm",
    ".terraform.lock.hcl": "terraform tofu terragrunt",
}
"""Each with the package managers that keep it up to date."""


def protected_changes(context: HookContext) -> Iterator[RuleResult]:
    changed = [change for change in context.changes if context.event.after_call and _is_unannounced(change)]
    if not changed or not _has_protect(context, changed):
        return
    guard = GuardContext(context, NoWork())
    protected = [
        change
        for change in changed
        if policy.protected(change.path, guard) and not _is_own_lock_file(context, change.path)
    ]
    if protected:
        what = "changed {paths}, which is listed under `protect`"
        answer = wording.about_changes("hookline guard (protect)", what, protected, context.event.cwd)
        yield RuleResult("guard", answer, "report")


def _is_unannounced(change: RecordedChange) -> bool:
    """A path that the call names was judged before it ran. And a checkout or a pull is no edit."""
    is_file = change.before.is_file or change.after.is_file
    is_announced = change.evidence in (Evidence.NAMED, Evidence.GIT, Evidence.AFTERWARDS)
    return is_file and not is_announced and change.before.id != change.after.id


def _has_protect(context: HookContext, changed: list[RecordedChange]) -> bool:
    configs = [context.config_at(root or "/") for root in {change.root for change in changed}]
    return any(config.user.guard.protect or config.project.guard.protect for config in configs)


def _is_own_lock_file(context: HookContext, path: str) -> bool:
    managers = _LOCK_FILES.get(os.path.basename(path), "").split()
    return any(
        command.program in managers or unwrapped(command).program in managers or command.is_under(*managers)
        for command in context.analysis.commands
    )
