"""Commits that only a linked worktree keeps. Its HEAD and its reflog go when the worktree does."""

from hookline.effects.git import GitNaming, GitOperation, GitSwitch
from hookline.git import find_repo, merged, refs
from hookline.guard.context import GuardContext
from hookline.guard.git_line import LineSoFar
from hookline.shell import ShellCommand


def keeps_own_commits(tree: str, command: ShellCommand, guard: GuardContext) -> bool:
    """Whether its HEAD is detached, and has work that no branch or tag has by the time that the command runs."""
    repo = find_repo(tree)
    if not repo or not repo.is_linked or refs.current_branch(tree):
        return False
    line = LineSoFar(repo, command, guard)
    if line.succeeded and _names_head(line.succeeded[-1]):
        return False
    if "" in line.committed_to():
        return True
    released = line.released_refs()
    keepers = {ref: commit for ref, commit in refs.all_refs(tree).items() if ref not in released}
    head = refs.commit_of(tree, "HEAD")
    if not merged.own_commits(tree, head, keepers.values()):
        return False
    target = keepers.get(f"refs/heads/{refs.current_branch(repo.clone)}")
    return not (target and merged.changes_arrived(tree, head, target))


def _names_head(operation: GitOperation) -> bool:
    if isinstance(operation, GitSwitch):
        return operation.only_makes_branch
    return isinstance(operation, GitNaming) and operation.action == "create" and operation.start == "HEAD"
