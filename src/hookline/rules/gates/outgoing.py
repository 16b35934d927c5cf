"""Which commits a push or a pull request would carry."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from hookline.effects.git import GitPush, Refspec
from hookline.git import commits
from hookline.git.trial import TrialRepo

_DEFAULT_BRANCHES = ("HEAD", "main", "master", "trunk", "develop")


class Delivery(NamedTuple):
    """What one commit would add, or one pushed branch."""

    base: str
    head: str
    destination: str = ""
    """The remote and its branch."""
    merged: str = ""
    """A commit that a merge brought in after the base. What only that side changed is not checked again."""
    only: frozenset[str] | None = None
    """The absolute paths that its own commits change, if it builds on several branches that the remote has."""


def committed(trial: TrialRepo, head_before: str) -> Delivery:
    """The commit that the trial has just made."""
    parents = trial.read(trial.head).parents
    merged = parents[1] if len(parents) > 1 and parents[0] == head_before else ""
    return Delivery(head_before or commits.empty_tree(trial.repo.root), trial.head, merged=merged)


def changes(trial: TrialRepo, delivery: Delivery) -> dict[str, str]:
    """Each file that it carries, as in `TrialRepo.differences`."""
    changed = trial.differences(delivery.base, delivery.head)
    if delivery.only is not None:
        changed = {path: how for path, how in changed.items() if path in delivery.only}
    if not delivery.merged:
        return changed
    fork = trial.fork_point(delivery.merged, delivery.base)
    own = trial.differences(fork, delivery.base) | trial.differences(delivery.merged, delivery.head)
    return {path: how for path, how in changed.items() if path in own}


def pushed(trial: TrialRepo, push: GitPush) -> Iterator[Delivery | None]:
    """Each refspec that would change the remote, as far as is known. None for one that names no commit."""
    remote = push.remote or _default_remote(trial)
    for source, target, _ in _refspecs(trial, push, remote):
        if not source or "*" in source:
            continue  # A deletion carries nothing, and what a pattern matches is in the list too.
        head = trial.commit_of(source)
        branch = (target or trial.full_name(source) or source).removeprefix("refs/heads/")
        if not head:
            yield None
        elif head != trial.refs.get(f"refs/remotes/{remote}/{branch}"):
            delivery = _to_branch(trial, remote, branch, head)
            # What goes into the default branch is checked as a whole, like a pull request.
            yield delivery if _is_default(trial, remote, branch) else _without_published(trial, remote, delivery)


def _is_default(trial: TrialRepo, remote: str, branch: str) -> bool:
    if branch in _DEFAULT_BRANCHES:
        return True
    return trial.ask("symbolic-ref", "-q", f"refs/remotes/{remote}/HEAD") == f"refs/remotes/{remote}/{branch}"


def _without_published(trial: TrialRepo, remote: str, delivery: Delivery) -> Delivery:
    """Leave out the commits that the remote has on any branch, such as the one that this branch is stacked on."""
    root, known = trial.repo.root, [commit for commit in (delivery.base, delivery.merged) if commit]
    listing = trial.ask("rev-list", "--boundary", delivery.head, "--not", f"--remotes={remote}", *known, "--") or ""
    new = [word for word in listing.split() if not word.startswith("-")]
    if not new:
        return delivery._replace(base=delivery.head, merged="")
    starts = [word[1:] for word in listing.split() if word.startswith("-")]
    if len(starts) > 1:
        starts = (trial.ask("merge-base", "--independent", *starts) or "").split()
    if set(starts) <= set(known):
        return delivery
    if len(starts) == 1:
        return delivery._replace(base=starts[0], merged="")
    return delivery._replace(only=frozenset(f"{root}/{path}" for path in commits.changed_by(root, new, trial.env)))


def _to_branch(trial: TrialRepo, remote: str, branch: str, head: str) -> Delivery:
    on_remote = trial.refs.get(f"refs/remotes/{remote}/{branch}")
    default = _default_branch(trial, remote, branch)
    delivery = Delivery(trial.fork_point(on_remote or default, head), head, f"{remote}/{branch}")
    if not (on_remote and default) or branch in _DEFAULT_BRANCHES:
        return delivery
    # What a merge or a rebase brought in from the default branch is on the remote already.
    shared = trial.ask("merge-base", default, head)
    if not shared or trial.fork_point(shared, on_remote) == shared:
        return delivery
    return delivery._replace(merged=shared) if delivery.base == on_remote else delivery._replace(base=shared)


def requested(
    trial: TrialRepo, source: str, target: str, pushed_before: Mapping[str, str] | None
) -> Iterator[Delivery | None]:
    """A pull request carries all that its target lacks. None if its branch is not known here.

    `pushed_before` has the remote branches that the line has moved. It is None if the local branch is what counts.
    """
    remote, source = _default_remote(trial), source.rpartition(":")[2] or "HEAD"
    head = trial.commit_of(source) or trial.commit_of(f"{remote}/{source}")
    if pushed_before is not None and source != "HEAD":
        head = pushed_before.get(f"{remote}/{source}") or trial.refs.get(f"refs/remotes/{remote}/{source}") or head
    named = trial.refs.get(f"refs/remotes/{remote}/{target}") or trial.refs.get(f"refs/heads/{target}")
    own = (trial.full_name(source) or source).removeprefix("refs/heads/")
    has = named or _default_branch(trial, remote, own)
    yield Delivery(trial.fork_point(has, head), head, f"{remote}/{own}") if head else None


def _refspecs(trial: TrialRepo, push: GitPush, remote: str) -> list[Refspec]:
    """Those that are given or configured, and one for each ref that they or the options stand for."""
    given = push.refspecs
    if not (given or push.all_branches or push.all_tags):
        given = push.setting_refspecs + _configured_refspecs(trial, push, remote)
    patterns = [refspec.source for refspec in given if "*" in refspec.source]
    if push.all_branches:
        patterns.append("refs/heads/*")
    if push.all_tags:
        patterns.append("refs/tags/*")
    implied = _refs_like(trial, patterns) if patterns else []
    if any(refspec.is_matching for refspec in given):
        branches = _refs_like(trial, ["refs/heads/*"])
        implied += [ref for ref in branches if ref.replace("heads", f"remotes/{remote}", 1) in trial.refs]
    return given + [Refspec(ref, "") for ref in implied]


def _refs_like(trial: TrialRepo, patterns: list[str]) -> list[str]:
    """The refs that match. A tag is left out if a remote has its commit already."""
    found = [ref for ref in trial.refs if any(fnmatchcase(ref, pattern) for pattern in patterns)]
    tags = [ref for ref in found if ref.startswith("refs/tags/")]
    return [ref for ref in found if not ref.startswith("refs/tags/")] + (_unpushed(trial, tags) if tags else [])


def _configured_refspecs(trial: TrialRepo, push: GitPush, remote: str) -> list[Refspec]:
    if words := (trial.ask("config", "--get-all", f"remote.{remote}.push") or "").split():
        return [Refspec.parse(word) for word in words]
    mode = push.call.settings.get("push.default") or trial.ask("config", "push.default")
    if mode == "matching":
        return [Refspec.parse(":")]
    upstream = _branch_setting(trial, "merge") if mode in ("upstream", "tracking") else None
    return [Refspec("HEAD", upstream or "")]


def _unpushed(trial: TrialRepo, tags: list[str]) -> list[str]:
    unpushed = set(
        (trial.ask("rev-list", "--tags", "--branches", *trial.invented, "--not", "--remotes", "--") or "").split()
    )
    return [ref for ref in tags if trial.commit_of(ref) in unpushed] if unpushed else []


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
