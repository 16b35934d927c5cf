"""Ways to get past a repository's own git hooks."""

from collections.abc import Iterator

from hookline.effects.git import GitConfig, git_operation
from hookline.guard.context import GuardContext
from hookline.guard.model import Harm, Risk
from hookline.shell import ShellCommand

_FIX_IT = "Let the hooks run, and fix what they report."
_SKIPS = Harm("git-hooks.skip", "ask", "skip the repository's git hooks, and so its checks", _FIX_IT).risk()
DISABLES = Harm("git-hooks.disable", "ask", "switch off the repository's git hooks", _FIX_IT).risk()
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
    operation = git_operation(command)
    if operation is None:  # It is a hook manager.
        if command.args[:1] == ("uninstall",):
            yield DISABLES
    elif operation.is_dry_run:
        return
    elif isinstance(operation, GitConfig):
        if (setting := operation.changed_setting) and setting[0] == "core.hookspath":
            yield DISABLES
    elif operation.skips_hooks or (operation.runs_hooks and _switches_manager_off(command)):
        yield _SKIPS


def _switches_manager_off(command: ShellCommand) -> bool:
    for name, off_values in _SWITCHES.items():
        value = command.assignments.get(name)
        if value and (off_values is None or value in off_values):
            return True
    return False
