"""Which branch is which."""

from hookline.git.call import succeeds


def current_branch(root: str) -> str:
    """Its short name, or "" if HEAD is detached."""
    return (succeeds(root, "symbolic-ref", "-q", "HEAD") or "").removeprefix("refs/heads/")


def default_branch(root: str, remote: str) -> str:
    """The short name of the remote's default branch, or "" if this clone was never told."""
    prefix = f"refs/remotes/{remote}/"
    return (succeeds(root, "symbolic-ref", "-q", f"{prefix}HEAD") or "").removeprefix(prefix)


def has_own_commits(root: str, branch: str, replacement: str) -> bool:
    """Whether some commit would be on no branch or tag, if `branch` were moved to the revision `replacement`."""
    others = ("--not", replacement, f"--exclude={branch}", "--branches", "--remotes", "--tags", "--")
    return bool(succeeds(root, "rev-list", "-1", f"refs/heads/{branch}", *others))
