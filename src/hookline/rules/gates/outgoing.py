"""Which commits a push or a pull request would carry."""

from collections.abc import Iterator
from typing import NamedTuple

from hookline.effects.git import GitPush, Refspec
from hookline.git import commits
from hookline.git.trial import TrialRepo

_DEFAULT_BRANCHES = ("HEAD", "main", "master", "trunk", "develop")


class Delivery(NamedTuple):
    """What one commit would add, or one pushed branch."""

    base: str
    head: str


def pushed(trial: TrialRepo, push: GitPush) -> Iterator[Delivery | None]:
    """Each refspec, against what the remote is known to have. None for one that names no commit."""
    remote = push.remote or _default_remote(trial)
    for source, target, _ in _refspecs(trial, push, remote):
        if not source or "*" in source:
            continue  # A deletion carries nothing, and what a pattern matches is in the list too.
        head = trial.commit_of(source)
        branch = (target or trial.full_name(source) or source).removeprefix("refs/heads/")
        yield _to_branch(trial, remote, branch, head) if head else None


def _to_branch(trial: TrialRepo, remote: str, branch: str, head: str) -> Delivery:
    on_remote = trial.refs.get(f"refs/remotes/{remote}/{branch}")
    default = _default_branch(trial, remote, branch)
    delivery = _since(trial, on_remote or default, head)
    # After a rebase, the commits that it brought in are the default branch's, and the remote has them.
    if on_remote and delivery.base != on_remote and default and branch not in _DEFAULT_BRANCHES:
        rebased = _since(trial, default, head)
        if trial.ask("merge-base", "--is-ancestor", delivery.base, rebased.base) is not None:
            return rebased
    return delivery


def requested(trial: TrialRepo, source: str, target: str) -> Iterator[Delivery]:
    """A pull request carries all that its target lacks."""
    remote, source = _default_remote(trial), source.rpartition(":")[2] or "HEAD"
    if head := trial.commit_of(source) or trial.commit_of(f"{remote}/{source}"):
        named = trial.refs.get(f"refs/remotes/{remote}/{target}") or trial.refs.get(f"refs/heads/{target}")
        own = (trial.full_name(source) or "").removeprefix("refs/heads/")
        yield _since(trial, named or _default_branch(trial, remote, own), head)


def _refspecs(trial: TrialRepo, push: GitPush, remote: str) -> list[Refspec]:
    """Those that are given or configured, and one for each ref that they or the options stand for."""
    given = push.refspecs
    if not (given or push.all_branches or push.all_tags):
        given = push.setting_refspecs + _configured_refspecs(trial, remote)
    branches = [ref for ref in trial.refs if ref.startswith("refs/heads/")]
    implied = []
    if push.all_branches or any("*" in refspec.source for refspec in given):
        implied = branches
    elif any(refspec.is_matching for refspec in given):
        implied = [ref for ref in branches if ref.replace("heads", f"remotes/{remote}", 1) in trial.refs]
    if push.all_tags:
        implied += _unpushed_tags(trial)
    return given + [Refspec(ref, "") for ref in implied]


def _configured_refspecs(trial: TrialRepo, remote: str) -> list[Refspec]:
    if words := (trial.ask("config", "--get-all", f"remote.{remote}.push") or "").split():
        return [Refspec.parse(word) for word in words]
    mode = trial.ask("config", "push.default")
    if mode == "matching":
        return [Refspec.parse(":")]
    upstream = _branch_setting(trial, "merge") if mode in ("upstream", "tracking") else None
    return [Refspec("HEAD", upstream or "")]


def _unpushed_tags(trial: TrialRepo) -> list[str]:
    unpushed = set((trial.ask("rev-list", "--tags", trial.head, "--not", "--remotes") or "").split())
    tags = [ref for ref in trial.refs if ref.startswith("refs/tags/")] if unpushed else []
    return [ref for ref in tags if trial.commit_of(ref) in unpushed]


def _default_remote(trial: TrialRepo) -> str:
    chosen = _branch_setting(trial, "pushRemote") or trial.ask("config", "remote.pushDefault")
    return chosen or _branch_setting(trial, "remote") or "origin"


def _branch_setting(trial: TrialRepo, key: str) -> str | None:
    branch = trial.branch.removeprefix("refs/heads/")
    return trial.ask("config", f"branch.{branch}.{key}") if branch else None


def _default_branch(trial: TrialRepo, remote: str, pushed: str) -> str | None:
    """What a new branch is compared with. Where the remote's own is not known, origin's or the local one."""
    places = [f"remotes/{remote}", *(() if pushed in _DEFAULT_BRANCHES else ("remotes/origin", "heads"))]
    refs = [f"refs/{place}/{name}" for place in places for name in _DEFAULT_BRANCHES]
    return next((trial.refs[ref] for ref in refs if ref in trial.refs), None)


def _since(trial: TrialRepo, has: str | None, head: str) -> Delivery:
    base = trial.ask("merge-base", has, head) if has else None
    return Delivery(base or commits.empty_tree(trial.repo.root), head)
