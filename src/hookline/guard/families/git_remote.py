"""Pushes that overwrite or delete what the remote has."""

from collections.abc import Iterator
from contextlib import suppress

from hookline.effects.git import GitPush, GitSwitch, Refspec, git_operation, with_current_branch
from hookline.git import GitError, Repo, find_repo, refs
from hookline.guard.context import GuardContext
from hookline.guard.families.git_refs import RefsAtRisk
from hookline.guard.model import CannotTell, Harm, Risk
from hookline.shell import GitCall, ShellCommand
from hookline.text import some

_LONG_LIVED = ("develop", "dev", "trunk", "staging", "production", "prod", "stable", "gh-pages")
_USE_LEASE = "Push to a new branch, or use `--force-with-lease` on a branch that is not the default one."
_MIRROR = Harm(
    "git-remote.mirror",
    "ask",
    "delete or overwrite every remote branch that differs here",
    "Push the branches by name.",
)
_DELETE = Harm(
    "git-remote.delete",
    "ask",
    "delete {branches} from the remote, where others may still need it",
    "Leave that to the user, or to the merge.",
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
        if not _default_branches(push).isdisjoint(deleted):
            yield _DELETE_DEFAULT.risk(branches=some(deleted))
        elif unmerged := [name for name in deleted if not _is_spent(name, deleted, push, command, guard)]:
            yield _DELETE.risk(branches=some(unmerged))
    if updated := [refspec for refspec in refspecs if not refspec.deletes]:
        yield from _overwrites(push, updated, guard)


def _is_spent(branch: str, deleted: list[str], push: GitPush, command: ShellCommand, guard: GuardContext) -> bool:
    """Whether another branch has the work of the remote's branch, as far as this clone has seen it."""
    if branch in _LONG_LIVED or branch.startswith(("release", "refs/")):
        return False
    try:
        at_risk = RefsAtRisk(push, command, guard)
        tracking = f"refs/remotes/{push.remote}/{branch}"
        if tracking not in at_risk.existing:
            return at_risk.line.has_safely_deleted(branch)
        # The local branch of the same name does not count: the others who use the remote do not have it.
        going = [f"refs/{place}/{name}" for name in deleted for place in ("heads", f"remotes/{push.remote}")]
        return at_risk.line.has_merged(branch, going) or not at_risk.stranded(tracking, going)
    except (CannotTell, GitError):
        return False


def _overwrites(push: GitPush, refspecs: list[Refspec], guard: GuardContext) -> Iterator[Risk]:
    is_forced = push.forced or any(refspec.forced for refspec in refspecs)
    if not (is_forced or push.has_lease):
        return
    defaults = _default_branches(push)
    if not (push.all_branches or any(refspec.is_matching for refspec in refspecs)):
        try:
            defaults &= {name for refspec in refspecs for name in _destinations(refspec, push, guard)}
        except GitError:
            yield _FORCE.risk()
            return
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


def _destinations(refspec: Refspec, push: GitPush, guard: GuardContext) -> set[str]:
    """The branches that the refspec may change. Unless it has a target, git's settings can send it to another name."""
    repo = _repo_of(push.call)
    if refspec.target not in ("", "HEAD", "@") or not repo:
        return {refspec.destination}
    guard.looked_at.add("the current branch and its upstream")
    is_current = refspec.destination in ("HEAD", "@")
    branch, start = _current_branch(repo, guard) if is_current else (refspec.destination, "")
    if is_current and push.refspecs:  # `git push origin HEAD` always keeps the name.
        return {branch}
    stored = refs.settings(repo.root, r"^(push\.default|branch\..*\.merge|remote\..*\.push)$")
    settings = {**dict(stored), **push.call.settings}
    rules = [Refspec.parse(value) for key, value in stored if key == f"remote.{push.remote or 'origin'}.push"]
    if push.refspecs:
        rules = [rule for rule in rules if rule.source.removeprefix("refs/heads/") == branch]
    found = {branch, *(rule.destination for rule in rules)}
    mode = settings.get("push.default")
    if mode in ("upstream", "tracking"):
        upstream = settings.get(f"branch.{branch}.merge", start.partition("/")[2])
        found.add(upstream.removeprefix("refs/heads/"))
    if not push.refspecs and (mode == "matching" or any("*" in name for name in found)):
        found |= _default_branches(push)
    return found


def _current_branch(repo: Repo, guard: GuardContext) -> tuple[str, str]:
    """An earlier command of the line may have changed it. If that makes the branch, its start comes second."""
    switches = [earlier for earlier in map(git_operation, guard.earlier) if isinstance(earlier, GitSwitch)]
    for switch in reversed(switches):
        if (branch := switch.new_branch or switch.target) and _repo_of(switch.call) == repo:
            return branch, (switch.new_branch and switch.target) or ""
    return refs.current_branch(repo.root), ""


def _repo_of(call: GitCall) -> Repo | None:
    return find_repo(call.cwd) if call.cwd else None
