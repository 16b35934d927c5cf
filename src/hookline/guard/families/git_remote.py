"""Pushes that overwrite or delete what the remote has."""

from collections.abc import Iterator
from contextlib import suppress

from hookline.effects.git import GitPush, GitSwitch, Refspec, git_operation, with_current_branch
from hookline.git import GitError, Repo, find_repo, refs
from hookline.guard.context import GuardContext
from hookline.guard.model import Harm, Risk
from hookline.shell import GitCall, ShellCommand
from hookline.text import some

_USE_LEASE = "Push to a new branch, or use `--force-with-lease` on a branch that is not the default one."
_MIRROR = Harm(
    "git-remote.mirror",
    "ask",
    "delete or overwrite every remote branch that differs here",
    "Push the branches by name.",
)
_DELETE = Harm(
    "git-remote.delete", "ask", "delete {branches} from the remote", "Leave that to the user, or to the merge."
)
_DELETE_DEFAULT = _DELETE._replace(id="git-remote.delete-default", decision="block")
_FORCE = Harm(
    "git-remote.force", "ask", "overwrite commits on the remote, including any that others pushed", _USE_LEASE
)
_FORCE_DEFAULT = Harm(
    "git-remote.force-default",
    "block",
    "overwrite the history of the default branch, {branch}, on the remote",
    _USE_LEASE,
)
_LEASE_DEFAULT = _FORCE_DEFAULT._replace(id="git-remote.lease-default", decision="ask")


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    push = git_operation(command)
    if not isinstance(push, GitPush) or push.is_dry_run:
        return
    push = GitPush(push.call._replace(args=with_current_branch(push.call.args, guard.context.analysis, "HEAD")))
    if push.mirrors or push.prunes:
        yield _MIRROR.risk()
        return
    refspecs = [*push.refspecs, *push.setting_refspecs] or [Refspec("HEAD", "")]
    if deleted := [refspec.destination for refspec in refspecs if refspec.deletes]:
        harm = _DELETE if _default_branches(push).isdisjoint(deleted) else _DELETE_DEFAULT
        yield harm.risk(branches=some(deleted))
    if updated := [refspec for refspec in refspecs if not refspec.deletes]:
        yield from _overwrites(push, updated, guard)


def _overwrites(push: GitPush, refspecs: list[Refspec], guard: GuardContext) -> Iterator[Risk]:
    is_forced = push.forced or any(refspec.forced for refspec in refspecs)
    if not (is_forced or push.has_lease):
        return
    defaults = _default_branches(push)
    if not (push.all_branches or any(refspec.is_matching for refspec in refspecs)):
        defaults &= {_destination(refspec, push.call, guard) for refspec in refspecs}
    if defaults:
        yield (_FORCE_DEFAULT if is_forced else _LEASE_DEFAULT).risk(branch=min(defaults))
    elif is_forced:
        yield _FORCE.risk()


def _default_branches(push: GitPush) -> set[str]:
    names = {"main", "master"}
    if repo := _repo_of(push.call):
        with suppress(GitError):  # The usual names still count.
            # The remote may be a URL, or one that was never fetched from.
            own = refs.default_branch(repo.root, push.remote) if push.remote and push.remote != "origin" else ""
            names.add(own or refs.default_branch(repo.root, "origin"))
    return names - {""}


def _destination(refspec: Refspec, call: GitCall, guard: GuardContext) -> str:
    """The branch that the refspec changes. For HEAD, an earlier command of the line may have changed that."""
    if refspec.destination not in ("HEAD", "@"):
        return refspec.destination
    repo = _repo_of(call)
    switches = [earlier for earlier in map(git_operation, guard.earlier) if isinstance(earlier, GitSwitch)]
    for switch in reversed(switches):
        if (branch := switch.new_branch or switch.target) and _repo_of(switch.call) == repo:
            return branch
    try:
        return refs.current_branch(repo.root) if repo else ""
    except GitError:
        return ""


def _repo_of(call: GitCall) -> Repo | None:
    return find_repo(call.cwd) if call.cwd else None
