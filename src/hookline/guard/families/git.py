"""Git commands that discard changes, stashes, branches, reflogs or history.

What is never routine is judged by its form. For the rest, the repository is looked at, and the command passes if it
would lose nothing (see `git_files` and `git_refs`). If that cannot be told, it asks. Everything passes in a throwaway
clone.
"""

import os
from collections.abc import Iterator, Sequence

from hookline.effects.git import (
    GitAdd,
    GitApply,
    GitBranch,
    GitClean,
    GitClone,
    GitCommit,
    GitFetch,
    GitIndexToFiles,
    GitOperation,
    GitOtherTree,
    GitPrune,
    GitReflog,
    GitRemove,
    GitReset,
    GitRestore,
    GitRewrite,
    GitShow,
    GitStash,
    GitSwitch,
    GitTag,
    GitUnknown,
    GitUpdateRef,
    git_operation,
)
from hookline.git import GitError, find_repo
from hookline.guard import clones
from hookline.guard.context import GuardContext
from hookline.guard.families import git_harms as harms
from hookline.guard.families.git_files import FilesAtRisk
from hookline.guard.families.git_refs import RefsAtRisk
from hookline.guard.git_line import moved_branch
from hookline.guard.model import CannotTell, Harm, Risk
from hookline.shell import GitCall, ShellCommand, is_literal


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    # A clone can fail, unlike `mkdir`. The `cd` into it then fails too.
    follows_clone = any(isinstance(git_operation(each), GitClone) for each in guard.earlier if command.fallback)
    for each in guard.in_each_directory(command, trusts_line=not follows_clone):
        operation = git_operation(each)
        if operation is None:  # It is BFG.
            yield harms.REWRITE.risk()
        elif not operation.is_dry_run:
            yield from _risks(operation, each, guard)


def _risks(operation: GitOperation, command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    risks = [_by_form(operation), _sweeping(operation, guard)]
    for look, unsure in ((_lost_files, harms.MAY_DISCARD), (_lost_refs, harms.MAY_STRAND)):
        try:
            risks.append(look(operation, command, guard))
        except (CannotTell, GitError) as reason:
            if not clones.cannot_start(operation.call, command, guard):
                risks.append(unsure.risk(reason=str(reason)))
    for risk in filter(None, risks):
        only_files = risk.harm in harms.OF_ONE_WORKTREE and not isinstance(operation, GitOtherTree)
        if not clones.is_throwaway(operation.call, command, guard, only_files):
            yield risk


def _by_form(operation: GitOperation) -> Risk | None:
    match operation:
        case GitReset(mode="hard"):
            return harms.RESET_HARD.risk()
        case GitUpdateRef(may_strand_commits=True):
            return harms.UPDATE_REF.risk()
        case GitPrune(drops_recent_commits=True):
            return harms.PRUNE.risk()
        case GitReflog(erases=True):
            return harms.ERASE_REFLOG.risk()
        case GitRewrite():
            return harms.REWRITE.risk()
        case GitUnknown(is_shell_alias=True):
            return harms.SHELL_ALIAS.risk()
    return None


def _lost_files(operation: GitOperation, command: ShellCommand, guard: GuardContext) -> Risk | None:
    def files() -> FilesAtRisk:
        return FilesAtRisk(operation, command, guard)

    match operation:
        case GitRestore(overwrites_files=True) if operation.paths or operation.picks_unseen:
            return _if_any(harms.REVERT, files().restored(operation))
        case GitSwitch(forced=True):
            return _if_any(harms.REVERT, files().overwritten(source=operation.target))
        case GitSwitch(target=str(word)) if _is_list_of_files(word, guard):
            return _if_any(harms.REVERT, files().overwritten())
        case GitReset(mode="merge"):
            return _if_any(harms.RESET_MERGE, files().unstaged_by_merge_reset())
        case GitIndexToFiles(discards_changes=True):
            source = operation.action if operation.call.subcommand == "read-tree" else None
            return _if_any(harms.REVERT, files().overwritten(source=source))
        case GitClean(forced=True):
            return _if_any(harms.CLEAN, files().cleaned(operation))
        case GitRemove(forced=True, keeps_files=False):
            return _if_any(harms.FORCED_REMOVE, files().removed(operation))
        case GitOtherTree(discards_changes=True) | GitOtherTree(removes_worktree=True):
            return _if_any(harms.OTHER_TREE, files().in_other_tree(operation))
    if (words := _disguised_checkout(command, operation)) is not None:
        return _if_any(harms.REVERT, files().overwritten(words))
    return None


def _lost_refs(operation: GitOperation, command: ShellCommand, guard: GuardContext) -> Risk | None:
    def refs() -> RefsAtRisk:
        return RefsAtRisk(operation, command, guard)

    match operation:
        case GitStash(action="drop" | "clear"):
            return _if_any(harms.DROP_STASH, refs().only_in_stash(operation))
        case GitBranch(action="delete", forced=True, is_remote_tracking=False):
            deleted = [ref for ref in operation.deleted_refs if not _is_list_of_merged(ref, guard)]
            return _stranding(harms.DELETE_BRANCH, deleted, refs())
        case GitTag(action="delete"):
            at_risk = refs()
            if annotated := [ref for ref in operation.deleted_refs if at_risk.has_message(ref)]:
                return harms.DELETE_ANNOTATED_TAG.risk(name=annotated[0].removeprefix("refs/tags/"))
            return _stranding(harms.DELETE_TAG, operation.deleted_refs, at_risk)
        case GitOtherTree(removes_worktree=True):
            return _if_any(harms.DETACHED_WORKTREE, FilesAtRisk(operation, command, guard).with_own_commits(operation))
        case GitFetch(overwritten_branches=[_, *_] as branches):
            return _stranding(harms.FORCED_FETCH, [_full_name(name) for name in branches], refs())
        case GitSwitch() | GitBranch() if branch := moved_branch(operation):
            start = operation.start if isinstance(operation, GitBranch) else operation.target or "HEAD"
            return _stranding(harms.MOVE_BRANCH, [_full_name(branch)], refs(), start)
    return None


def _full_name(branch: str) -> str:
    if "*" in branch:
        raise CannotTell("the branches are not known before it runs")
    return f"refs/heads/{branch.removeprefix('refs/heads/')}"


def _if_any(harm: Harm, paths: list[str]) -> Risk | None:
    return harm.risk(paths) if paths else None


def _stranding(harm: Harm, going: list[str], refs: RefsAtRisk, new_place: str | None = None) -> Risk | None:
    for ref in going:
        if count := refs.stranded(ref, going, new_place):
            return harm.risk(name=ref.split("/", 2)[-1], commits="1 commit" if count == 1 else f"{count} commits")
    return None


def _sweeping(operation: GitOperation, guard: GuardContext) -> Risk | None:
    match operation:
        case GitStash(takes_away=True):
            return _sweep(operation.call, operation.paths, "take away", guard)
        case GitAdd() if operation.paths or operation.takes_all:
            return _sweep(operation.call, [word for word in operation.paths if word != ":/"], "stage", guard)
        case GitCommit(takes_all=True):
            return _sweep(operation.call, [], "commit", guard)
    return None


def _sources_of(word: str, guard: GuardContext) -> Iterator[ShellCommand]:
    """The commands whose output stands in the word, and those that pipe into them."""
    pending = guard.feeders(word)
    while pending:
        feeder = pending.pop()
        yield feeder
        pending += feeder.fed_by


def _is_list_of_merged(word: str, guard: GuardContext) -> bool:
    """As in `git branch --merged | xargs git branch -D`."""
    operations = filter(None, map(git_operation, _sources_of(word, guard)))
    return any(isinstance(each, GitBranch) and each.options.has("merged") for each in operations)


def _is_list_of_files(word: str, guard: GuardContext) -> bool:
    """Whether the word comes from a command that prints paths, as in `git checkout $(git diff --name-only)`."""
    for feeder in _sources_of(word, guard):
        operation = git_operation(feeder)
        if operation.lists_files if operation else feeder.program == "find":
            return True
    return False


def _sweep(call: GitCall, words: Sequence[str], verb: str, guard: GuardContext) -> Risk | None:
    """The objection to acting on whole folders, or with no words on the worktree, where another session has files."""
    repo = find_repo(call.cwd) if call.cwd else None
    paths = [call.path(word) for word in words]
    if not repo or not all(map(is_literal, paths)):
        return None
    folders = [os.path.realpath(path) for path in paths if os.path.isdir(path)]
    if words and not folders:
        return None  # A file that is named is meant.
    theirs = guard.work.others_files(repo.root, folders)
    return harms.OTHERS_FILES.risk(theirs, verb=verb) if theirs else None


def _disguised_checkout(command: ShellCommand, operation: GitOperation) -> list[str] | None:
    """The paths that `git show HEAD:file > file` reverts, or [] for `git diff | git apply -R`, which may revert any."""
    if isinstance(operation, GitApply) and operation.reverses and operation.patches_files:
        feeders = filter(None, map(git_operation, command.fed_by))
        return [] if any(feeder.call.subcommand in ("diff", "stash") for feeder in feeders) else None
    if isinstance(operation, GitShow):
        targets = [redirection.target for redirection in command.redirections if redirection.writes]
        return [target for target in targets if target in operation.stored_paths and os.path.exists(target)] or None
    return None
