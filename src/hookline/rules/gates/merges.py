"""The commands besides `git commit` that make commits: merge, pull, rebase, cherry-pick, revert and am.

With `--continue` they commit the index, and are checked like any commit. Otherwise they write files and commit them in
one step, so no check can see the content first. This module then works out which files would get new content. A file
that only one side of a merge changed is not new: it is in a commit already.
"""

from contextlib import suppress
from typing import NamedTuple

from hookline import shell
from hookline.effects.git import GitMerge
from hookline.git import GitError, commits
from hookline.git.trial import TrialRepo
from hookline.system import files


class NewCommits(NamedTuple):
    files: set[str] | None = None
    """The absolute paths that may get new content. None if they are not known."""
    can_wait: bool = False
    """Whether `--no-commit` would let the rules check them."""


def may_commit(merge: GitMerge) -> bool:
    options = merge.options
    if merge.is_dry_run or options.has("abort", "quit", "edit-todo", "show-current-patch", "ff-only", "squash"):
        return False
    waits = options.has("no-commit") or (copies_commits(merge) and options.has("n"))
    return not waits or options.has("commit", "rebase")


def copies_commits(merge: GitMerge) -> bool:
    return merge.call.subcommand in ("cherry-pick", "revert")


def continues(merge: GitMerge) -> bool:
    if merge.call.subcommand == "am" and merge.options.has("r", "resolved"):
        return True
    return any(len(name) > 2 and "continue".startswith(name) for name in merge.options.given)


def play(trial: TrialRepo, merge: GitMerge) -> bool:
    """Make the commit of a `--continue` in the trial. Returns False for any other command."""
    if not (continues(merge) and trial.head):
        return False
    if trial.has_conflicts():
        return True  # Git refuses.
    if merge.call.subcommand == "merge" or trial.git("write-tree") != trial.read(trial.head).tree:
        trial.commit(prepared_message(trial), amend=False, only=(), cwd=trial.repo.root)
    return True


def ends_as_played(trial: TrialRepo, merge: GitMerge) -> bool:
    """Whether the trial shows the state after a `--continue`. A rebase also moves its branch at the end."""
    return merge.call.subcommand != "rebase" and not has_more_commits(trial)


def prepared_message(trial: TrialRepo) -> str:
    """What git has ready for the commit that ends a conflict."""
    if trial.invented:
        return ""
    return "\n".join(_lines(trial, "MERGE_MSG") or _lines(trial, "rebase-apply/final-commit")).strip()


def has_more_commits(trial: TrialRepo) -> bool:
    """Whether `--continue` goes on to make further commits after the one that stopped."""
    if any(_lines(trial, "rebase-merge/git-rebase-todo")) or any(_lines(trial, "sequencer/todo")[1:]):
        return True
    return _lines(trial, "rebase-apply/next") != _lines(trial, "rebase-apply/last")


def _lines(trial: TrialRepo, name: str) -> list[str]:
    """One of the files in which git keeps an unfinished operation, without its comments."""
    text = (files.read(trial.repo.git_path(name)) or b"").decode(errors="replace")
    return [line for line in text.splitlines() if not line.startswith("#")]


def made_by(trial: TrialRepo, merge: GitMerge, after_fetch: bool) -> NewCommits | None:
    """None if the command makes no commit: it only moves the branch, or it stops at a conflict."""
    subcommand, words = merge.call.subcommand, merge.options.operands
    if subcommand == "am" or merge.options.has("skip", "onto", "root") or not trial.head:
        return NewCommits()
    if copies_commits(merge):
        return _copied(trial, merge)
    other = _other_side(trial, subcommand, words)
    if not other:
        return NewCommits()
    fork = trial.fork_point(other, trial.head)
    if fork == trial.head and not merge.options.has("no-ff"):
        return None
    ours = set(trial.differences(fork, trial.head))
    if subcommand == "pull" or after_fetch or merge.options.has("i", "interactive"):
        return NewCommits(ours)
    if fork == other:
        return None
    both = ours & trial.differences(fork, other).keys()
    if subcommand == "rebase":
        return NewCommits(both)
    return None if both and _stops(trial, merge, fork, other) else NewCommits(both, can_wait=True)


def _other_side(trial: TrialRepo, subcommand: str, words: list[str]) -> str | None:
    """The one commit that HEAD is merged with or rebased on, as of the last fetch."""
    if not all(map(shell.is_literal, words)):
        return None
    if subcommand == "pull":
        words = [f"refs/remotes/{words[0]}/{branch}" for branch in words[1:]]
    if not words and trial.branch:
        words = (trial.ask("for-each-ref", "--format=%(upstream)", trial.branch) or "").split()
    return trial.commit_of("@{-1}" if words == ["-"] else words[0]) if len(words) == 1 else None


def _copied(trial: TrialRepo, merge: GitMerge) -> NewCommits | None:
    words = merge.options.operands
    named = [trial.commit_of(word) if shell.is_literal(word) and ".." not in word else None for word in words]
    if not named or None in named:
        return NewCommits(can_wait=True)
    steps = []
    for commit in filter(None, named):
        parents = trial.read(commit).parents
        if len(parents) > 1:
            return NewCommits(can_wait=True)
        parent = parents[0] if parents else commits.empty_tree(trial.repo.root)
        steps.append((commit, parent) if merge.call.subcommand == "revert" else (parent, commit))
    if _stops(trial, merge, *steps[0]):
        return None
    return NewCommits({path for step in steps for path in trial.differences(*step)}, can_wait=True)


def _stops(trial: TrialRepo, merge: GitMerge, base: str, theirs: str) -> bool:
    if merge.options.has("s", "strategy", "strategy-option"):
        return False  # It may resolve the conflict by itself.
    with suppress(GitError):  # Git before 2.38 cannot tell. The command then counts as one that commits.
        return trial.would_conflict(base, theirs)
    return False
