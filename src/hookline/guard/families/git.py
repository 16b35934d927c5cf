"""Git commands that discard changes, stashes, branches, reflogs or history.

Most are judged by their form. The repository is looked at to let a session take back its own work, and to see whether
a command would sweep up another session's.
"""

import os
from collections.abc import Iterator, Sequence

from hookline.effects.git import (
    GitAdd,
    GitApply,
    GitBranch,
    GitClean,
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
from hookline.git import GitError, find_repo, refs
from hookline.git.restorable import State, unsaved
from hookline.guard.context import GuardContext
from hookline.guard.families import git_harms as harms
from hookline.guard.model import Risk
from hookline.shell import GitCall, ShellCommand, is_literal

_MOST_SEPARATE_PATHS = 24  # Each costs a `git status`, so more are asked about as the folder that holds them all.


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    operation = git_operation(command)
    if operation is None:  # It is BFG.
        yield harms.REWRITE.risk()
    elif not operation.is_dry_run:
        if risk := _by_form(operation) or _by_repository(operation, guard):
            yield risk
        elif _is_disguised_checkout(command, operation):
            yield harms.OVERWRITE.risk()


def _by_form(operation: GitOperation) -> Risk | None:
    match operation:
        case GitReset(mode="hard"):
            return harms.RESET_HARD.risk()
        case GitReset(mode="merge"):
            return harms.RESET_MERGE.risk()
        case GitSwitch(forced=True):
            return harms.FORCED_SWITCH.risk()
        case GitStash(action="drop"):
            return harms.DROP_STASH.risk(which="a stash")
        case GitStash(action="clear"):
            return harms.DROP_STASH.risk(which="every stash")
        case GitTag(action="delete"):
            return harms.DELETE_TAG.risk()
        case GitUpdateRef(may_strand_commits=True):
            return harms.UPDATE_REF.risk()
        case GitFetch(overwritten_branches=[branch, *_]):
            return harms.FORCED_FETCH.risk(branch=branch)
        case GitPrune(drops_recent_commits=True):
            return harms.PRUNE.risk()
        case GitReflog(erases=True):
            return harms.ERASE_REFLOG.risk()
        case GitOtherTree(discards_changes=True):
            return harms.OTHER_TREE.risk()
        case GitIndexToFiles(discards_changes=True):
            return harms.OVERWRITE.risk()
        case GitRewrite():
            return harms.REWRITE.risk()
        case GitUnknown(is_shell_alias=True):
            return harms.SHELL_ALIAS.risk()
    return None


def _by_repository(operation: GitOperation, guard: GuardContext) -> Risk | None:
    match operation:
        case GitRestore():
            return _restore(operation, guard)
        case GitSwitch():
            return _switch(operation, guard)
        case GitClean(forced=True):
            return _clean(operation, guard)
        case GitRemove(forced=True, keeps_files=False):
            return _remove(operation, guard)
        case GitBranch(forced=True, is_remote_tracking=False):
            return _branch(operation)
        case GitStash(takes_away=True):
            return _sweep(operation.call, operation.paths, "take away", guard)
        case GitAdd() if operation.paths or operation.takes_all:
            return _sweep(operation.call, [word for word in operation.paths if word != ":/"], "stage", guard)
        case GitCommit(takes_all=True):
            return _sweep(operation.call, [], "commit", guard)
    return None


def _restore(restore: GitRestore, guard: GuardContext) -> Risk | None:
    words = restore.paths
    if not restore.overwrites_files or not (words or restore.picks_unseen):
        return None
    if restore.takes_a_side and words and "." not in words:
        return None
    if restore.source in (None, "HEAD") and _is_own_work(restore.call, words, ["changed"], guard):
        return None
    if not words or words == ["."]:
        return harms.REVERT_TREE.risk()
    return harms.REVERT.risk(map(restore.call.path, words))


def _switch(switch: GitSwitch, guard: GuardContext) -> Risk | None:
    if switch.call.subcommand == "checkout" and switch.target and _is_list_of_files(switch.target, guard):
        return harms.REVERT_TREE.risk()
    if switch.new_branch and switch.replaces_branch:
        return _replaced_branch(switch.call, switch.new_branch, switch.target or "HEAD")
    return None


def _is_list_of_files(word: str, guard: GuardContext) -> bool:
    """Whether the word comes from a command that prints paths, as in `git checkout $(git diff --name-only)`."""
    pending = guard.feeders(word)
    while pending:
        feeder = pending.pop()
        operation = git_operation(feeder)
        if operation.lists_files if operation else feeder.program == "find":
            return True
        pending += feeder.fed_by
    return False


def _clean(clean: GitClean, guard: GuardContext) -> Risk | None:
    states: list[State] = ["untracked", "ignored"] if clean.takes_ignored else ["untracked"]
    if _is_own_work(clean.call, clean.paths, states, guard):
        return None
    return (harms.CLEAN_IGNORED if clean.takes_ignored else harms.CLEAN).risk(map(clean.call.path, clean.paths))


def _remove(remove: GitRemove, guard: GuardContext) -> Risk | None:
    if _is_own_work(remove.call, remove.paths, ["changed"], guard):
        return None
    return harms.FORCED_REMOVE.risk(map(remove.call.path, remove.paths))


def _branch(branch: GitBranch) -> Risk | None:
    if branch.action == "delete":
        return harms.DELETE_BRANCH.risk()
    if branch.action == "create":
        return harms.MOVE_BRANCH.risk()
    if branch.action in ("rename", "copy"):
        return _replaced_branch(branch.call, branch.name, branch.start)
    return None


def _replaced_branch(call: GitCall, branch: str, start: str) -> Risk | None:
    """`checkout -B` and `branch -M` are how scripts make a branch, so they pass unless commits would be lost."""
    repo = find_repo(call.cwd) if call.cwd else None
    if not repo or not is_literal(branch + start) or start.startswith("-"):
        return None
    return harms.REPLACE_BRANCH.risk(branch=branch) if refs.has_own_commits(repo.root, branch, start) else None


def _is_own_work(call: GitCall, words: Sequence[str], states: Sequence[State], guard: GuardContext) -> bool:
    """Whether there are unsaved files of these kinds under the paths, and this session made all of them."""
    repo = find_repo(call.cwd) if call.cwd and not (call.git_dir or call.work_tree) else None
    if not repo or not all(map(_is_plain_path, words)) or any(map(_moves_files, guard.earlier)):
        return False
    try:
        found = unsaved(repo, [os.path.realpath(call.path(word)) for word in words], ignored="ignored" in states)
    except GitError:
        return False
    lost = [item.folder or item.path for item in found if item.state in states]
    if len(lost) > _MOST_SEPARATE_PATHS:
        lost = [os.path.commonpath(lost)]
    return bool(lost) and guard.work.made_only(lost)


def _is_plain_path(word: str) -> bool:
    """Git expands these characters itself, even when the shell does not."""
    return is_literal(word) and set(word).isdisjoint("*?[:")


def _moves_files(command: ShellCommand) -> bool:
    """After such a command, what is on disk now says nothing about what would be lost."""
    operation = git_operation(command)
    return not operation.reads_only if operation else command.program == "mv"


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


def _is_disguised_checkout(command: ShellCommand, operation: GitOperation) -> bool:
    """`git diff | git apply -R` and `git show HEAD:file > file` discard changes just as a checkout does."""
    if isinstance(operation, GitApply) and operation.reverses and operation.patches_files:
        feeders = filter(None, map(git_operation, command.fed_by))
        return any(feeder.call.subcommand in ("diff", "stash") for feeder in feeders)
    if isinstance(operation, GitShow):
        targets = [redirection.target for redirection in command.redirections if redirection.writes]
        return any(target in operation.stored_paths and os.path.exists(target) for target in targets)
    return False
