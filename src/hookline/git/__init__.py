"""Every question to git.

Git can keep its refs, its index and its objects in several formats, so hookline asks git and does not read them. The
one exception is `repo.py`, which finds the repository on every hook call and must not start a process for that.
"""

from hookline.git.call import GitError, run, succeeds
from hookline.git.repo import Repo, find_by_git_dir, find_repo
from hookline.git.status import StatusEntry, status

__all__ = ["GitError", "Repo", "StatusEntry", "find_by_git_dir", "find_repo", "run", "status", "succeeds"]
