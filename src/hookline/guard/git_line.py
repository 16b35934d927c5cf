"""What the earlier commands of a line will have done to a repository, by the time that a later one runs.

The guard sees the repository as it is before the line starts. So each earlier command is a correction. One that makes
a loss smaller, such as `git stash`, counts only if it must have succeeded. One that may make it larger always counts.
"""

import os
from collections.abc import Iterator

from hookline.effects.commands import effects_of
from hookline.effects.git import (
    GitAdd,
    GitApply,
    GitBranch,
    GitCommit,
    GitMerge,
    GitNaming,
    GitOperation,
    GitPush,
    GitRemove,
    GitReset,
    GitRewrite,
    GitStash,
    GitSwitch,
    GitUnknown,
    GitUpdateRef,
    git_operation,
)
from hookline.effects.model import Deletion, Write
from hookline.git import Repo, find_repo, refs
from hookline.guard.context import GuardContext
from hookline.shell import ShellCommand

ANY_BRANCH = "*"


class LineSoFar:
    def __init__(self, repo: Repo, command: ShellCommand, guard: GuardContext) -> None:
        self.repo = repo
        self.commands = guard.earlier
        self.operations: list[GitOperation] = []
        """Those that may change this clone."""
        self.succeeded: list[GitOperation] = []
        """Those of them that must have succeeded, in this worktree."""
        is_first = True
        for earlier in guard.earlier:
            operation = git_operation(earlier)
            if operation and not operation.reads_only and self._may_reach(operation):
                self.operations.append(operation)
                # Nothing can keep a stash from running if it opens the line.
                is_sure = earlier.stretch == command.stretch or (is_first and isinstance(operation, GitStash))
                if is_sure and self._is_here(operation):
                    self.succeeded.append(operation)
            is_first = is_first and earlier.program == "cd"

    def _may_reach(self, operation: GitOperation) -> bool:
        cwd = operation.call.cwd
        other = find_repo(cwd) if cwd and not operation.call.git_dir else None
        return other is None or other.common_dir == self.repo.common_dir

    def _is_here(self, operation: GitOperation) -> bool:
        cwd = operation.call.cwd
        return bool(cwd and os.path.isdir(cwd) and find_repo(cwd) == self.repo)

    # Files

    def unsettling(self) -> str | None:
        """The subcommand that may leave uncommitted changes which are not there now, if there is one."""
        return next((f"git {each.call.subcommand}" for each in self.operations if _leaves_changes(each)), None)

    def changes(self) -> list[Write | Deletion]:
        return [change for command in self.commands for change in effects_of(command).changes]

    def writes(self) -> Iterator[Write]:
        """What its programs write by name. What a script chooses to write, the script can write again."""
        for command in self.commands:
            for write in effects_of(command).writes:
                if write.kind not in ("restore", "mode") and command.program != "mkdir":
                    yield write

    def saves(self, untracked: bool) -> bool:
        """Whether every changed file has been stashed or committed, or with `untracked` every such file."""
        has_staged_all = False
        for each in self.succeeded:
            if isinstance(each, GitStash) and each.takes_every_change and (each.takes_untracked or not untracked):
                return not self.drops_refs()
            if isinstance(each, GitAdd):
                everywhere = [each.call.path(word) for word in each.paths] == [self.repo.root]
                has_staged_all = not each.options.has("update") and (everywhere or (each.takes_all and not each.paths))
            is_whole_commit = isinstance(each, GitCommit) and not each.paths
            if is_whole_commit and (has_staged_all or (each.options.has("all") and not untracked)):
                return True
        return False

    # Refs

    def drops_refs(self) -> bool:
        drops_stash = any(isinstance(each, GitStash) and each.action in ("drop", "clear") for each in self.operations)
        return drops_stash or any(isinstance(each, GitNaming) and each.deleted_refs for each in self.operations)

    def prunes(self) -> bool:
        """Whether it removes the remote-tracking branches that are gone from the remote."""
        return any(each.options.has("prune") or each.action == "prune" for each in self.operations)

    def start_of(self, ref: str) -> str | None:
        """The revision from which the line makes this branch or tag."""
        for each in reversed(self.operations):
            if isinstance(each, GitSwitch) and ref == f"refs/heads/{each.new_branch}":
                return each.target or "HEAD"
            is_made = isinstance(each, GitNaming) and each.action in ("create", "rename", "copy")
            if isinstance(each, GitNaming) and is_made and ref == each.namespace + each.name:
                return each.start
        return None

    def has_merged(self, branch: str) -> bool:
        merges = [each for each in self.succeeded if each.call.subcommand == "merge"]
        return any(branch in each.options.operands for each in merges)

    def has_safely_deleted(self, branch: str) -> bool:
        """`git branch -d` refuses a branch that is neither merged nor pushed."""
        deletions = [each for each in self.succeeded if isinstance(each, GitBranch) and not each.forced]
        return any(f"refs/heads/{branch}" in each.deleted_refs for each in deletions)

    def committed_to(self) -> set[str]:
        """The branches that get new commits. ANY_BRANCH stands for one that is not known."""
        return {branch for each, branch in self._on_branches() if _makes_commits(each)}

    def released_refs(self) -> set[str]:
        """The refs that it deletes or moves, and that so may no longer keep what they keep now."""
        released: set[str] = set()
        for each, branch in self._on_branches():
            if isinstance(each, GitNaming) and each.action == "delete":
                released.update(each.deleted_refs)
            elif isinstance(each, GitBranch) and each.action == "rename":
                released.add(f"refs/heads/{branch if each.start == 'HEAD' else each.start}")
            elif isinstance(each, GitPush):
                names = [refspec.destination for refspec in each.refspecs if refspec.deletes]
                released.update(f"refs/remotes/{each.remote}/{name}" for name in names)
            elif isinstance(each, GitReset) and each.unstaged_paths != []:
                released.add(f"refs/heads/{branch}")
            elif isinstance(each, GitUpdateRef):
                released.add(each.action)
            if moved := moved_branch(each):
                released.add(f"refs/heads/{moved}")
        return released

    def _on_branches(self) -> Iterator[tuple[GitOperation, str]]:
        """Each operation, with the branch that is checked out when it runs."""
        branch = refs.current_branch(self.repo.root) if self.operations else ""
        for each in self.operations:
            is_here = self._is_here(each)
            yield each, branch if is_here else ANY_BRANCH
            if isinstance(each, GitSwitch) and is_here:
                name = each.new_branch or each.target or branch
                branch = ANY_BRANCH if name.startswith(("-", "@", "⟦")) else name


def moved_branch(operation: GitOperation) -> str | None:
    """The branch that it puts at another commit, even if that branch exists."""
    if isinstance(operation, GitSwitch):
        return operation.new_branch if operation.replaces_branch else None
    if isinstance(operation, GitBranch) and operation.forced and operation.action in ("create", "rename", "copy"):
        return operation.name
    return None


def _makes_commits(operation: GitOperation) -> bool:
    """A merge, a rebase or a cherry-pick only repeats work that is in another commit."""
    return isinstance(operation, GitCommit | GitUnknown | GitRewrite) or operation.call.subcommand == "am"


def _leaves_changes(operation: GitOperation) -> bool:
    match operation:
        case GitStash():
            return operation.action in ("pop", "apply", "branch")
        case GitMerge():
            return operation.leaves_changes
        case GitReset(mode="soft" | "mixed"):
            words = [word for word in operation.options.operands[:1] if word != "HEAD"]
            return any(not os.path.lexists(operation.call.path(word)) for word in words)
        case GitRemove():
            return operation.keeps_files
    return isinstance(operation, GitApply | GitUnknown | GitUpdateRef | GitRewrite)
