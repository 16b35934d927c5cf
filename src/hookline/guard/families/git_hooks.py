"""Ways to get past a repository's own git hooks. They pass where there is no hook to get past."""

from collections.abc import Iterator, Sequence

from hookline.effects.commands import effects_of
from hookline.effects.git import GitConfig, GitOperation, git_operation
from hookline.git import GitError, hook_files
from hookline.guard import clones
from hookline.guard.context import GuardContext
from hookline.guard.model import CannotTell, Harm, Risk
from hookline.shell import GitCall, ShellCommand
from hookline.text import some

_FIX_IT = "Let the hooks run, and fix what they report."
SKIPS = Harm("git-hooks.skip", "ask", "skip the repository's git hooks, and so its checks: {hooks}", _FIX_IT)
DISABLES = Harm("git-hooks.disable", "ask", "switch off the repository's git hooks: {hooks}", _FIX_IT)
MAY_SKIP = Harm(
    "git-hooks.may-skip", "ask", "get past git hooks. The guard cannot check, because {reason}", _FIX_IT, verb="may"
)
_EVERY_HOOK = (
    *("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-merge-commit", "post-merge", "pre-push"),
    *("pre-rebase", "post-rewrite", "post-checkout", "applypatch-msg", "pre-applypatch", "reference-transaction"),
)
_INSTALLERS = ("pre-commit", "prek", "lefthook", "husky", "overcommit", "simple-git-hooks")
# The variables by which the usual hook managers are told to do nothing. None means any value.
_SWITCHES = {
    "HUSKY": ("0",),
    "HUSKY_SKIP_HOOKS": ("1", "true"),
    "LEFTHOOK": ("0", "false"),
    "OVERCOMMIT_DISABLE": ("1",),
    "SKIP_SIMPLE_GIT_HOOKS": ("1",),
    "LEFTHOOK_EXCLUDE": None,
    "SKIP": None,
}


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    for each in guard.in_each_directory(command):
        yield from _risks(each, guard)


def _risks(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    operation = git_operation(command)
    if operation and operation.is_dry_run:
        return
    call = operation.call if operation else GitCall("", (), command.directory, None, None, {})
    harm = SKIPS if operation and operation.runs_hooks else DISABLES
    risk = None
    try:
        if hooks := _bypassed(operation, call, command, guard):
            risk = harm.risk(hooks=some(sorted(hooks)))
    except (CannotTell, GitError, OSError) as reason:
        if not clones.cannot_start(call, command, guard):
            risk = MAY_SKIP.risk(reason=str(reason))
    if risk and (_is_for_every_repository(operation) or not clones.is_throwaway(call, command, guard)):
        yield risk


def _bypassed(operation: GitOperation | None, call: GitCall, command: ShellCommand, guard: GuardContext) -> set[str]:
    """The names of the hooks that would not run."""

    def hooks(events: Sequence[str]) -> tuple[set[str], set[str]]:
        """Those in the folder, and those in the settings."""
        guard.looked_at.add("the repository's git hooks")
        repo = clones.repository_of(call, command)
        if _is_for_every_repository(operation):
            raise CannotTell("the setting applies to every repository")
        if any(map(_installs_hooks, guard.earlier)):
            raise CannotTell("the line may install a hook first")
        return hook_files.in_folder(repo).intersection(events), hook_files.in_settings(repo, events)

    if operation is None:  # It is a hook manager.
        return hooks(_EVERY_HOOK)[0] if command.args[:1] == ("uninstall",) else set()
    if isinstance(operation, GitConfig):
        events: Sequence[str] = _EVERY_HOOK
        settings = _changed_settings(operation)
    elif operation.runs_hooks:
        events, settings = operation.checking_hooks, dict(call.settings)
        if operation.options.has("no-verify") or _switches_manager_off(command):
            return set.union(*hooks(events))
    else:
        return set()
    names = _switched_off(settings)
    if not names and "core.hookspath" not in settings:
        return set()
    in_folder, in_settings = hooks(events)
    return (in_folder if "core.hookspath" in settings else set()) | (in_settings & names)


def _changed_settings(config: GitConfig) -> dict[str, str]:
    if config.action in ("remove-section", "rename-section"):
        return {f"{section.lower()}.event": "" for section in config.options.operands}
    setting = config.changed_setting
    return {setting[0]: setting[1] or ""} if setting else {}


def _switched_off(settings: dict[str, str]) -> set[str]:
    """The hooks that these settings disable, or give another event or command."""
    names = set()
    for key, value in settings.items():
        name, _, field = key.removeprefix("hook.").rpartition(".")
        if key.startswith("hook.") and not (field == "enabled" and value.lower() in ("true", "yes", "on", "1")):
            names.add(name)
    return names


def _is_for_every_repository(operation: GitOperation | None) -> bool:
    return isinstance(operation, GitConfig) and operation.options.has("global", "system")


def _installs_hooks(command: ShellCommand) -> bool:
    effects = effects_of(command)
    if isinstance(effects.git, GitConfig):
        return any(key.startswith(("hook.", "core.hookspath")) for key in _changed_settings(effects.git))
    is_installer = command.program in _INSTALLERS and "run" not in command.args
    return is_installer or any("/.git/hooks" in write.path or "/.husky" in write.path for write in effects.writes)


def _switches_manager_off(command: ShellCommand) -> bool:
    for name, off_values in _SWITCHES.items():
        value = command.assignments.get(name)
        if value and (off_values is None or value in off_values):
            return True
    return False
