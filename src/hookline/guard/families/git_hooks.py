"""Ways round a repository's own git hooks."""

from collections.abc import Iterator

from hookline.guard.context import GuardContext
from hookline.guard.families.git import COMMIT_OPTIONS
from hookline.guard.model import Risk, ask
from hookline.shell import ShellCommand, git_call, names, parse_options

_FIX_IT = "Let the hooks run, and fix what they report."
SKIPS = ask("skip the repository's git hooks, and so its checks", _FIX_IT)
DISABLES = ask("switch off the repository's git hooks", _FIX_IT)
_RUN_HOOKS = names("commit push merge rebase am pull cherry-pick revert")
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


def check(command: ShellCommand, scene: GuardContext) -> Iterator[Risk]:
    call = git_call(command)
    if call is None:
        if command.args[:1] == ("uninstall",):
            yield DISABLES
    elif call.subcommand == "config":
        options = parse_options(call.args, "f|file= type= default=")
        words = [word.lower() for word in options.operands]
        is_read = options.has("get", "get-all") or "get" in words[:1]
        is_unset = options.has("unset", "unset-all") or "unset" in words[:1]
        if "core.hookspath" in (words if is_unset else words[:-1]) and not is_read:
            yield DISABLES
    elif call.subcommand in _RUN_HOOKS:
        is_commit = call.subcommand == "commit"
        options = parse_options(call.args, f"verify {COMMIT_OPTIONS if is_commit else 'm= o= n|dry-run'}")
        is_switched_off = any(
            (value := command.assignments.get(name)) and (values is None or value in values)
            for name, values in _SWITCHES.items()
        )
        skips = options.has("no-verify") or (is_commit and options.has("n")) or "core.hookspath" in call.settings
        if (skips or is_switched_off) and not (options.has("dry-run") and (is_commit or call.subcommand == "push")):
            yield SKIPS
