"""Every call to git, and the little that is quicker to read from its files."""

from hookline.git.call import GitError, run, succeeds
from hookline.git.repo import Repo, find_repo
from hookline.git.status import Change, status

__all__ = ["Change", "GitError", "Repo", "find_repo", "run", "status", "succeeds"]
