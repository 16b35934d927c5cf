"""A script that a rule starts, and that this branch never had.

The trusted rules stay active on an old branch and in a new worktree, but their scripts do not come along. The model
cannot fix that. Every other missing script is an ordinary failure, so that deleting one is no way past a gate.
"""

import os
import re

from hookline import git
from hookline.config.scripts import scripts_of
from hookline.context import HookContext
from hookline.history import changes
from hookline.history.store import store_beside
from hookline.rules.matching import RuleMatch
from hookline.system import files


def absent_script(context: HookContext, match: RuleMatch) -> str | None:
    """Its path, relative to the worktree's root. Git is asked only when a script is missing."""
    for path in scripts_of(match.rule.run, match.directory, match.root, context.places.home):
        if os.path.lexists(path) or not files.is_within(path, match.root) or _is_optional(path, match.rule.run):
            continue
        repo, name = git.find_repo(match.root), os.path.relpath(path, match.root)
        if repo and _is_only_elsewhere(repo, name) and not _session_deleted(context, path):
            return name
    return None


def _is_optional(path: str, command: str) -> bool:
    """As in `if [ -x check.sh ]; then ./check.sh; fi`."""
    return bool(re.search(rf"(\[|\btest) +(! +)?-[efrsx] +\S*{re.escape(os.path.basename(path))}", command))


def _is_only_elsewhere(repo: git.Repo, name: str) -> bool:
    """Whether another branch, a stash or another worktree has the file, and this branch's history does not."""

    def was_in(revision: str) -> bool:
        return bool(git.succeeds(repo.root, "rev-list", "-1", "--full-history", revision, "--", f":(literal){name}"))

    # An ignored program is installed or built, and the model can do that.
    if was_in("HEAD") or git.succeeds(repo.root, "check-ignore", "--", f"./{name}"):
        return False
    return any(os.path.lexists(f"{root}/{name}") for root in repo.list_worktrees()) or was_in("--all")


def _session_deleted(context: HookContext, path: str) -> bool:
    store = store_beside(context.journal.path)
    if not store.exists:
        return False
    with store.transaction() as db:
        work = changes.of_session(db, context.event.session, 0)
    return any(change.path == path and not change.after.exists for change in work)
