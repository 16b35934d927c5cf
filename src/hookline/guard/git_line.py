"""What the earlier commands of a line will have done to a repository, by the time that a later one runs.

The guard sees the repository as it is before the line starts. So each earlier command is a correction. One that makes
a loss smaller, such as `git stash`, counts only if it must have succeeded. One that may make it larger always counts.
"""

import os
from collections.abc import Collection, Iterator

from hookline.effects.commands import effects_of
from hookline.effects.git import (
    GitAdd,
    GitApply,
    GitBranch,
    GitCommit,
    GitMerge,
    GitMove,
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
from hookline.git import Repo, contents, find_repo, refs
from hookline.guard.context import GuardContext
from hookline.shell import ShellCommand, is_literal

ANY_BRANCH = "*"


class LineSoFar:
    def __init__(self, repo: Repo, command: ShellCommand, guard: GuardContext) -> None:
        self.repo = repo
        self.commands = guard.earlier
        self.operations: list[GitOperation] = []
        """Those that may change this clone."""
        self.succeeded: list[GitOperation] = []
        """Those of them that must have succeeded, in this worktree."""
        for earlier in guard.earlier:
            operation = git_operation(earlier)
            if operation and not operation.reads_only and self._may_reach(operation):
                self.operations.append(operation)
                if earlier.stretch == command.stretch and _worktree_of(operation) == repo:
                    self.succeeded.append(operation)

    def _may_reach(self, operation: GitOperation) -> bool:
        cwd = operation.call.cwd
        other = find_repo(cwd) if cwd and not operation.call.git_dir else None
        return other is None or other.common_dir == self.repo.common_dir

    # Files

    def unsettling(self, but_stashes: bool = False) -> str | None:
        """The subcommand that may leave uncommitted changes which are not there now, if there is one."""
        operations = [each for each in self.operations if not (but_stashes and isinstance(each, GitStash))]
        return next((f"git {each.call.subcommand}" for each in operations if _leaves_changes(each)), None)

    def unstashed(self) -> list[str]:
        """The real paths of the files that it may take out of a stash, which then no longer keeps them."""
        stashing = [each for each in self.operations if isinstance(each, GitStash)]
        if not any(map(_leaves_changes, stashing)) or all(each.action == "apply" for each in stashing):
            return []
        root = self.repo.root
        if len(stashing) == 1 and is_literal(stashing[0].entry) and stashing[0].action == "pop":
            stashes = [*filter(None, [refs.commit_of(root, stashing[0].entry)])]
        else:  # The stashes get other numbers on the way.
            stashes = all_stashes(root)
        return [f"{root}/{path}" for stash in stashes for path in stashed_files(root, stash)]

    def staging(self) -> list[GitAdd | GitMove]:
        """What may give the index new paths that are not committed or stashed afterwards."""
        found: list[GitAdd | GitMove] = []
        for each in self.operations:
            if isinstance(each, GitAdd | GitMove):
                found.append(each)
            elif each in self.succeeded and _saves_index(each) and not self.drops_refs():
                found = [add for add in found if isinstance(add, GitAdd) and add.only_names]
        return found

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
                takes_new_files = not each.options.has("update") and not each.only_names
                has_staged_all = takes_new_files and (everywhere or (each.takes_all and not each.paths))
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

    def has_merged(self, branch: str, going: Collection[str] = ()) -> bool:
        """Whether it has committed the branch's work to another branch that stays. The refs in `going` do not."""
        steps = list(self._on_branches())
        for index, (each, into) in enumerate(steps):
            if each in self.succeeded and each.call.subcommand == "merge" and branch in each.options.operands:
                later = steps[index + 1 :]
                has_grown = any(_makes_commits(step) and name in (branch, ANY_BRANCH) for step, name in later)
                is_committed = not _leaves_changes(each) or self._opens_with_commit([step for step, _ in later])
                if is_committed and not has_grown and into != branch and self._stays(into, going):
                    return True
        return False

    def _opens_with_commit(self, operations: list[GitOperation]) -> bool:
        first = next((each for each in operations if not isinstance(each, GitAdd)), None)
        return isinstance(first, GitCommit) and first.includes_index and first in self.succeeded

    def _stays(self, branch: str, going: Collection[str]) -> bool:
        """Whether it is a branch, and not a tag or a commit, and keeps its commits."""
        ref = f"refs/heads/{branch}"
        if not {ref, f"refs/heads/{ANY_BRANCH}"}.isdisjoint((*going, *self.released_refs())):
            return False
        # Git makes the branch when it is told to switch to one that only the remote has.
        exists = not {ref, f"refs/remotes/origin/{branch}"}.isdisjoint(refs.all_refs(self.repo.root))
        return exists or self.start_of(ref) is not None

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
        """Each operation, with the branch that is checked out when it runs. That is "" if HEAD is detached."""
        branches: dict[Repo, str] = {}
        for each in self.operations:
            tree = _worktree_of(each)
            if not tree:
                yield each, ANY_BRANCH
                continue
            if tree not in branches:
                branches[tree] = refs.current_branch(tree.root)
            yield each, branches[tree]
            if isinstance(each, GitSwitch):
                name = "" if each.options.has("detach") else each.new_branch or each.target or branches[tree]
                branches[tree] = ANY_BRANCH if name.startswith(("-", "@", "⟦")) else name


def all_stashes(root: str) -> list[str]:
    return [ref.id for ref in contents.local_refs(root) if ref.name.startswith(contents.STASH)]


def stashed_files(root: str, stash: str) -> dict[str, str]:
    """The id of each file's content, by its relative path."""
    stashed = {path: content for path, content in contents.files_changed(root, f"{stash}^", stash) if content}
    if untracked := refs.commit_of(root, f"{stash}^3"):
        stashed.update(contents.files_in(root, untracked))
    return stashed


def _worktree_of(operation: GitOperation) -> Repo | None:
    call = operation.call
    return find_repo(call.cwd) if call.cwd and not call.git_dir and os.path.isdir(call.cwd) else None


def _saves_index(operation: GitOperation) -> bool:
    if isinstance(operation, GitStash):
        return operation.takes_every_change
    return isinstance(operation, GitCommit) and operation.includes_index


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
