"""What a git command does. Nothing else in hookline reads the options of git's subcommands.

`git_operation(command)` gives None if the command is not git, and otherwise a `GitOperation`. Each one has:

    call            the `GitCall`: its directory, `--git-dir` and `-c` settings
    reach           the most that it may change: see `Reach`. `reads_only` and `brings_files` are short for two values
    writes          the files that it names and writes, as absolute paths
    is_dry_run      it only prints its help, or what it would do

Its class says the rest, so callers test that: `isinstance(operation, GitPush) and operation.refspecs`. A subcommand
that is not listed here is a `GitUnknown`, whose reach is unknown.

Two things are left to the caller, because they are the same for every program: the shell's redirections, and the
files that a patch names (see `GitApply.patches_files`).

The command's words decide everything, with one exception. `git checkout WORD` restores a file or switches to a
branch, so the disk is looked at, and git is asked if WORD could be both.
"""

from hookline.effects.git.base import GitGrep, GitOperation, GitQuery, GitUnknown, GitWrite, Pathspec, Reach
from hookline.effects.git.bringing import (
    GitBringing,
    GitClean,
    GitClone,
    GitIndexToFiles,
    GitInit,
    GitMerge,
    GitOtherTree,
    GitReset,
    GitRestore,
    GitStash,
    GitSwitch,
    checkout,
)
from hookline.effects.git.files import GitAdd, GitApply, GitExport, GitMove, GitRemove, GitShow
from hookline.effects.git.refs import (
    GitBranch,
    GitCommit,
    GitConfig,
    GitFetch,
    GitNaming,
    GitPrune,
    GitPush,
    GitRecords,
    GitReflog,
    GitRewrite,
    GitTag,
    GitUpdateRef,
    Refspec,
    with_current_branch,
)
from hookline.shell import GitCall, ShellCommand, git_call

__all__ = [
    "GitAdd", "GitApply", "GitBranch", "GitBringing", "GitClean", "GitClone", "GitCommit", "GitConfig", "GitFetch",
    "GitGrep", "GitIndexToFiles", "GitInit", "GitMerge", "GitMove", "GitNaming", "GitOperation", "GitOtherTree",
    "GitPrune", "GitPush", "GitQuery", "GitRecords", "GitReflog", "GitRemove", "GitReset", "GitRestore", "GitRewrite",
    "GitShow", "GitStash", "GitSwitch", "GitTag", "GitUnknown", "GitUpdateRef", "GitWrite", "Pathspec", "Reach",
    "Refspec", "git_operation", "operation_of", "with_current_branch",
]  # fmt: skip

_SUBCOMMANDS: dict[type[GitOperation], str] = {
    GitAdd: "add stage",
    GitApply: "apply",
    GitBranch: "branch",
    GitBringing: "bisect sparse-checkout lfs",
    GitClean: "clean",
    GitClone: "clone",
    GitCommit: "commit",
    GitConfig: "config",
    GitExport: "format-patch bundle merge-file",
    GitFetch: "fetch",
    GitGrep: "grep",
    GitIndexToFiles: "read-tree checkout-index",
    GitInit: "init",
    GitMerge: "merge pull rebase cherry-pick revert am",
    GitMove: "mv",
    GitOtherTree: "worktree submodule",
    GitPrune: "gc repack prune",
    GitPush: "push send-pack",
    GitQuery: (
        "status shortlog describe rev-parse rev-list ls-files ls-tree ls-remote merge-base name-rev for-each-ref "
        "show-ref diff-tree diff-files diff-index range-diff check-ignore cherry count-objects var version help "
        "whatchanged verify-commit verify-tag archive"
    ),
    GitRecords: "remote notes",
    GitReflog: "reflog",
    GitRemove: "rm",
    GitReset: "reset",
    GitRestore: "restore",
    GitRewrite: "filter-branch filter-repo",
    GitShow: "show cat-file diff blame log",
    GitStash: "stash",
    GitSwitch: "switch",
    GitTag: "tag",
    GitUpdateRef: "update-ref",
}
_CLASSES = {subcommand: kind for kind, subcommands in _SUBCOMMANDS.items() for subcommand in subcommands.split()}


def git_operation(command: ShellCommand) -> GitOperation | None:
    call = git_call(command)
    return operation_of(call) if call else None


def operation_of(call: GitCall) -> GitOperation:
    if not call.subcommand:  # `git --version`
        return GitQuery(call)
    if call.subcommand == "checkout":
        return checkout(call)
    operation = _CLASSES.get(call.subcommand, GitUnknown)(call)
    if call.subcommand == "lfs" and operation.options.operands[:2] == ["migrate", "import"]:
        return GitRewrite(call)
    return operation
