"""Pushes that overwrite or delete what the remote has."""

import os
from collections.abc import Iterator

from hookline.git import find_repo
from hookline.guard.context import GuardContext
from hookline.guard.model import Risk, ask, block, some
from hookline.shell import GitCall, ShellCommand, git_call, parse_options
from hookline.system import files

_PUSH = (
    "f|force force-with-lease=? force-if-includes mirror d|delete n|dry-run prune all branches tags repo= "
    "o|push-option= receive-pack= exec= follow-tags"
)
_USE_LEASE = "Push to a new branch, or use `--force-with-lease` on a branch that is not the default one."


def check(command: ShellCommand, scene: GuardContext) -> Iterator[Risk]:
    call = git_call(command)
    if not call or call.subcommand not in ("push", "send-pack"):
        return
    options = parse_options(call.args, _PUSH)
    if options.has("dry-run", "help", "h"):
        return
    remote, *refspecs = options.operands or ["origin"]
    refspecs += (value for key, value in call.settings.items() if key.startswith("remote.") and key.endswith(".push"))
    deleted = refspecs if options.has("delete") else [spec for spec in refspecs if spec.lstrip("+")[:1] == ":" != spec]
    if options.has("mirror", "prune") or call.settings.get(f"remote.{remote}.mirror") == "true":
        yield ask("delete or overwrite every remote branch that differs here", "Push the branches by name.")
    elif deleted:
        branches = [spec.lstrip("+:").removeprefix("refs/heads/") for spec in deleted]
        stop = block if _defaults(call, remote).intersection(branches) else ask
        yield stop(f"delete {some(branches)} from the remote", "Leave that to the person, or to the merge.")
    elif (forced := options.has("force") or any(s.startswith("+") for s in refspecs)) or options.has(
        "force-with-lease"
    ):
        targets = {spec.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") for spec in refspecs or ["HEAD"]}
        targets = {_current_branch(call, scene) if target in ("HEAD", "@") else target for target in targets}
        defaults = _defaults(call, remote)
        if default := sorted(defaults if options.has("all", "branches") else defaults & targets):
            stop = block if forced else ask
            yield stop(f"overwrite the history of the default branch, {default[0]}, on the remote", _USE_LEASE)
        elif forced:
            yield ask("overwrite commits on the remote, including any that others pushed", _USE_LEASE)


def _symbolic_ref(path: str, prefix: str) -> str:
    text = os.fsdecode(files.read(path) or b"").strip()
    return text.removeprefix(f"ref: {prefix}") if text.startswith("ref: ") else ""


def _defaults(call: GitCall, remote: str) -> set[str]:
    repo = find_repo(call.cwd) if call.cwd else None
    prefix = f"refs/remotes/{remote if remote.isidentifier() else 'origin'}/"
    return {"main", "master", _symbolic_ref(f"{repo.common_dir}/{prefix}HEAD", prefix) if repo else ""} - {""}


def _current_branch(call: GitCall, scene: GuardContext) -> str:
    for earlier in reversed(scene.earlier):
        if (other := git_call(earlier)) and other.subcommand in ("checkout", "switch") and "--" not in other.args:
            options = parse_options(other.args, "b|B|c|C|create=")
            if branch := options.value("create") or next(iter(options.operands), ""):
                return branch
    repo = find_repo(call.cwd) if call.cwd else None
    return _symbolic_ref(f"{repo.git_dir}/HEAD", "refs/heads/") if repo else ""
