"""The harms that the `git` family knows."""

from hookline.guard.model import Harm

_STASH_FIRST = "Run `git stash -u` instead, which keeps a copy."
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
RESET_MERGE = Harm("git.reset-merge", "ask", "discard the staged changes", "Use `git merge --abort`, or stash first.")
FORCED_SWITCH = Harm("git.forced-switch", "ask", "discard every uncommitted change", _STASH_FIRST)
REVERT = Harm("git.revert-paths", "ask", "discard the uncommitted changes in {paths}", _STASH_PATHS)
REVERT_TREE = Harm("git.revert-tree", "ask", "discard the uncommitted changes in the working tree", _STASH_PATHS)
OVERWRITE = Harm("git.overwrite", "ask", "overwrite the working tree, and so discard uncommitted changes", _STASH_FIRST)
CLEAN = Harm("git.clean", "ask", "delete untracked files, which git cannot restore", _LIST_FIRST)
CLEAN_IGNORED = Harm(
    "git.clean-ignored",
    "ask",
    "delete untracked and ignored files, such as .env, which git cannot restore",
    _LIST_FIRST,
)
FORCED_REMOVE = Harm(
    "git.forced-rm", "ask", "delete files along with their uncommitted changes", "Leave out `-f`, or use `--cached`."
)
OTHER_TREE = Harm(
    "git.other-tree",
    "ask",
    "discard the uncommitted changes in that tree",
    "Leave out `--force`: git then refuses to lose any.",
)
OTHERS_FILES = Harm(
    "git.others-files",
    "ask",
    "{verb} files that another live session is working on: {paths}",
    "Name your own files instead.",
)

# Stashes, branches and tags
DROP_STASH = Harm(
    "git.drop-stash", "ask", "delete {which}, with the changes that only it holds", "Leave it, or use `git stash pop`."
)
DELETE_BRANCH = Harm(
    "git.delete-branch",
    "ask",
    "delete a branch even if it is unmerged",
    "Use `git branch -d`, which refuses to lose commits.",
)
MOVE_BRANCH = Harm(
    "git.move-branch", "ask", "move a branch away from its commits", "Make a new branch, or note the old commit first."
)
REPLACE_BRANCH = Harm(
    "git.replace-branch", "ask", "replace {branch}, which has commits that no other branch has", "Choose another name."
)
FORCED_FETCH = Harm(
    "git.forced-fetch", "ask", "overwrite the local branch {branch}", "Fetch without force, then merge or rebase."
)
DELETE_TAG = Harm("git.delete-tag", "ask", "delete a tag", "Note its commit first.")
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
