"""The harms that the `git` family knows."""

from hookline.guard.model import Harm

_STASH_PATHS = "Run `git stash push -- PATH` instead, which keeps a copy."
_LIST_FIRST = "List them with `git clean -n`, and remove yours by name."
_LEAVE_TO_GC = "Plain `git gc` keeps the recent ones."

# Uncommitted files
RESET_HARD = Harm(
    "git.reset-hard",
    "block",
    "discard every uncommitted change",
    "Run `git stash -u` to set changes aside, or `git reset --keep` to move the branch without losing any.",
)
RESET_MERGE = Harm(
    "git.reset-merge", "ask", "discard the staged changes in {paths}", "Use `git merge --abort`, or stash first."
)
REVERT = Harm("git.revert-paths", "ask", "discard the uncommitted changes in {paths}", _STASH_PATHS)
CLEAN = Harm("git.clean", "ask", "delete files that git cannot restore: {paths}", _LIST_FIRST)
FORCED_REMOVE = Harm(
    "git.forced-rm", "ask", "delete the uncommitted changes in {paths}", "Leave out `-f`, or use `--cached`."
)
OTHER_TREE = Harm(
    "git.other-tree", "ask", "discard work that git cannot restore: {paths}", "Commit it or move it aside first."
)
MAY_DISCARD = Harm(
    "git.may-discard",
    "ask",
    "discard uncommitted work. The guard cannot check, because {reason}",
    "Run it as a call of its own, with its paths written out.",
    verb="may",
)
OF_ONE_WORKTREE = (RESET_HARD, RESET_MERGE, REVERT, CLEAN, FORCED_REMOVE, MAY_DISCARD)
OTHERS_FILES = Harm(
    "git.others-files",
    "ask",
    "{verb} files that another live session is working on: {paths}",
    "Name your own files instead.",
)

# Stashes, branches and tags
_ONLY_THERE = "{name}, with {commits} that no other branch or tag has"
DROP_STASH = Harm(
    "git.drop-stash",
    "ask",
    "delete the only copy of the stashed changes to {paths}",
    "Leave it, or use `git stash pop`.",
)
DELETE_BRANCH = Harm("git.delete-branch", "ask", f"delete the branch {_ONLY_THERE}", "Merge or push it first.")
MOVE_BRANCH = Harm("git.move-branch", "ask", f"replace the branch {_ONLY_THERE}", "Choose another name.")
FORCED_FETCH = Harm(
    "git.forced-fetch", "ask", f"overwrite the branch {_ONLY_THERE}", "Fetch without force, then merge or rebase."
)
DELETE_TAG = Harm("git.delete-tag", "ask", f"delete the tag {_ONLY_THERE}", "Make a branch there first.")
DELETE_ANNOTATED_TAG = Harm(
    "git.delete-annotated-tag", "ask", "delete the tag {name}, with its message", "Note its commit and message first."
)
DETACHED_WORKTREE = Harm(
    "git.detached-worktree",
    "ask",
    "remove the worktree {paths}, with commits that no branch or tag has",
    "Make a branch there first.",
)
MAY_STRAND = Harm(
    "git.may-strand",
    "ask",
    "lose commits that nothing else keeps. The guard cannot check, because {reason}",
    "Run it as a call of its own, with its names written out.",
    verb="may",
)
UPDATE_REF = Harm(
    "git.update-ref",
    "ask",
    "delete or move a ref, with no check for unmerged commits",
    "Use `git branch -d` or `git reset`.",
)

# History
PRUNE = Harm("git.prune", "ask", "destroy the unreachable commits that a mistake is recovered from", _LEAVE_TO_GC)
ERASE_REFLOG = Harm("git.erase-reflog", "ask", "erase the reflog, by which lost commits are found", _LEAVE_TO_GC)
REWRITE = Harm(
    "git.rewrite", "ask", "rewrite the repository's whole history", "Try it on a fresh clone, and let the user decide."
)

SHELL_ALIAS = Harm("git.shell-alias", "ask", "run an alias that it defines itself", "Run the aliased command itself.")
