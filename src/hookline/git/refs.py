"""Which branch is which. A question that git cannot answer raises GitError, and is never answered with "no"."""

from hookline.git.call import run

_KEEPERS = ("refs/heads", "refs/remotes", "refs/tags")


def current_branch(root: str) -> str:
    """Its short name, or "" if HEAD is detached."""
    return _target_of(root, "HEAD").removeprefix("refs/heads/")


def default_branch(root: str, remote: str) -> str:
    """The short name of the remote's default branch, or "" if this clone was never told."""
    prefix = f"refs/remotes/{remote}/"
    return _target_of(root, f"{prefix}HEAD").removeprefix(prefix)


def _target_of(root: str, name: str) -> str:
    return run(root, "symbolic-ref", "-q", name, also_fine=1).removesuffix("\n")


def commit_of(root: str, revision: str) -> str:
    """The id of the commit, or "" if the revision names none."""
    return run(root, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", also_fine=1).strip()


def all_refs(root: str) -> dict[str, str]:
    """Each branch, remote-tracking branch and tag by its full name, with the id of its object."""
    fields = "--format=%(refname) %(objectname) %(symref)"
    rows = [line.split(" ") for line in run(root, "for-each-ref", fields, *_KEEPERS).split("\n") if line]
    return {name: target for name, target, alias_of in rows if not alias_of}


def settings(root: str, pattern: str) -> list[tuple[str, str]]:
    """Each key that matches the regular expression, with its value. A later value of a key overrides an earlier one."""
    entries = run(root, "config", "-z", "--get-regexp", pattern, also_fine=1).split("\0")[:-1]
    return [(key, value) for key, _, value in (entry.partition("\n") for entry in entries)]
