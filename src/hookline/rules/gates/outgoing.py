"""Which commits a push or a pull request would carry."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hookline.git import commits
from hookline.git.trial import TrialRepo
from hookline.shell import Options

_DEFAULT_BRANCHES = ("HEAD", "main", "master", "trunk", "develop")


class Delivery(NamedTuple):
    """What one commit would add, or one pushed branch."""

    base: str
    head: str


def pushed(trial: TrialRepo, options: Options) -> Iterator[Delivery | None]:
    """Each refspec, against what the remote is known to have. None for one that names no commit."""
    remote = next(iter(options.operands), None) or options.value("repo") or _default_remote(trial)
    for refspec in _refspecs(trial, options, remote):
        source, _, target = refspec.removeprefix("+").partition(":")
        if not source:
            continue
        head = trial.commit_of(source)
        if not head and "*" not in source:
            yield None
        elif head:
            name = (target or trial.full_name(source) or source).removeprefix("refs/heads/")
            has, default = trial.refs.get(f"refs/remotes/{remote}/{name}"), _default_branch(trial, remote, name)
            delivery = _since(trial, has or default, head)
            # After a rebase, the commits that it brought in are the default branch's, and the remote has them.
            if has and delivery.base != has and default and name not in _DEFAULT_BRANCHES:
                rebased = _since(trial, default, head)
                if trial.ask("merge-base", "--is-ancestor", delivery.base, rebased.base) is not None:
                    delivery = rebased
            yield delivery


def requested(trial: TrialRepo, source: str, target: str) -> Iterator[Delivery]:
    """A pull request carries all that its target lacks."""
    remote, source = _default_remote(trial), source.rpartition(":")[2] or "HEAD"
    if head := trial.commit_of(source) or trial.commit_of(f"{remote}/{source}"):
        named = trial.refs.get(f"refs/remotes/{remote}/{target}") or trial.refs.get(f"refs/heads/{target}")
        own = (trial.full_name(source) or "").removeprefix("refs/heads/")
        yield _since(trial, named or _default_branch(trial, remote, own), head)


def _refspecs(trial: TrialRepo, options: Options, remote: str) -> Sequence[str]:
    found = [word for word in options.operands[1:] if word != "tag"]
    if not found and not options.has("all", "branches", "mirror", "tags"):
        configured = (trial.ask("config", "--get-all", f"remote.{remote}.push") or "").split()
        mode = trial.ask("config", "push.default")
        upstream = _branch_setting(trial, "merge") if mode in ("upstream", "tracking") else None
        found = configured or [":" if mode == "matching" else f"HEAD:{upstream}" if upstream else "HEAD"]
    branches = [ref for ref in trial.refs if ref.startswith("refs/heads/")]
    if options.has("all", "branches", "mirror") or any("*" in word for word in found):
        found += branches
    elif ":" in found:
        found += [ref for ref in branches if ref.replace("heads", f"remotes/{remote}", 1) in trial.refs]
    if options.has("tags", "mirror"):
        unpushed = trial.ask("rev-list", "--tags", trial.head, "--not", "--remotes") or ""
        tags = [ref for ref in trial.refs if ref.startswith("refs/tags/")] if unpushed else []
        found += [ref for ref in tags if (trial.commit_of(ref) or "-") in unpushed]
    return found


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
