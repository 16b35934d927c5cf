"""The operations that bring files into a worktree, or take them away: checkout, reset, stash, clean and the like."""

import os
import re
from collections.abc import Sequence

from hookline import git
from hookline.effects.git.base import GitOperation, GitWrite, Reach
from hookline.shell import GitCall, is_literal, names
from hookline.shell.model import unknown

_SOURCE_SUFFIXES = names(
    "py jsx ts tsx go rs rb java kt c h cpp cs php swift css html json toml yaml yml md txt lock sh"
)
# People write these after `--track` or `--recurse-submodules`, with a space where git wants `=`.
_STRAY_VALUES = ("direct", "inherit", "checkout", "on-demand")


class GitBringing(GitOperation):
    """It makes files match what git holds. `bisect` and `sparse-checkout` need no class of their own."""

    def _reach(self) -> Reach:
        return Reach.BRINGS_FILES


class GitInit(GitOperation):
    @property
    def folder(self) -> str:
        return self.call.path(self.action or ".")

    def _reach(self) -> Reach:
        return Reach.UNKNOWN


class GitClone(GitBringing):
    @property
    def folder(self) -> str:
        """The absolute path of the new clone."""
        address, *named = self.options.operands or [""]
        name = re.split("[/:]", address.rstrip("/"))[-1].removesuffix(".git")
        return self.call.path(named[0] if named else name)

    def _writes(self) -> Sequence[GitWrite]:
        return self._changed(self.options.operands[1:2])


class GitMerge(GitBringing):
    """`merge`, `pull`, `rebase`, `cherry-pick`, `revert` and `am`."""

    @property
    def leaves_changes(self) -> bool:
        """Whether it leaves its result in the worktree, and does not commit it."""
        is_pick = self.call.subcommand in ("cherry-pick", "revert")
        return self.options.has("squash", "no-commit") or (is_pick and self.options.has("n"))


class GitReset(GitBringing):
    @property
    def mode(self) -> str:
        return next((mode for mode in ("hard", "merge", "keep", "soft") if self.options.has(mode)), "mixed")

    @property
    def unstaged_paths(self) -> list[str] | None:
        """What a plain `git reset [HEAD] [PATH...]` unstages: [] is everything. None for any other form.

        The first of them may be a revision, unless it exists on disk.
        """
        if self.options.given.keys() - {"quiet"}:
            return None
        return [word for word in self.options.operands if word != "HEAD"]


class GitRestore(GitBringing):
    @property
    def paths(self) -> list[str]:
        return self.options.operands

    @property
    def source(self) -> str | None:
        """The revision that the content comes from. None is the index."""
        return self.options.value("source")

    @property
    def overwrites_files(self) -> bool:
        return self.options.has("worktree") or not self.options.has("staged", "no-worktree")

    @property
    def takes_a_side(self) -> bool:
        """Whether it settles a conflict with one side's version."""
        return self.options.has("ours", "theirs")

    @property
    def unstaged_paths(self) -> list[str] | None:
        """What a plain `git restore --staged` unstages. None for any other form."""
        return self.paths if self.options.given.keys() - {"quiet"} == {"staged"} else None

    def _reach(self) -> Reach:
        return Reach.BRINGS_FILES if self.overwrites_files else Reach.REPOSITORY

    def _writes(self) -> Sequence[GitWrite]:
        words = self.paths if self.overwrites_files else []
        return self._selected(words, "change", recursive=True, revision=self.source)


class GitSwitch(GitBringing):
    """`switch`, and `checkout` of a branch or a commit."""

    @property
    def new_branch(self) -> str | None:
        return self.options.value("create", "force-create")

    @property
    def replaces_branch(self) -> bool:
        """Whether `new_branch` takes the place of a branch that has that name already."""
        return self.options.has("force-create")

    @property
    def target(self) -> str | None:
        """What it switches to, or where `new_branch` starts."""
        return self.action or None

    @property
    def forced(self) -> bool:
        return self.options.has("force", "discard-changes")

    @property
    def only_makes_branch(self) -> bool:
        others = self.options.given.keys() - {"create", "force-create", "quiet"}
        return bool(self.new_branch) and not self.target and not others

    def _reach(self) -> Reach:
        return Reach.REPOSITORY if self.only_makes_branch else Reach.BRINGS_FILES


class GitCheckoutPaths(GitRestore):
    """`checkout` of paths, which is the older spelling of `restore`."""

    def __init__(self, call: GitCall, revision: str | None, paths: list[str]) -> None:
        super().__init__(call)
        self._revision, self._paths = revision, paths

    @property
    def paths(self) -> list[str]:
        return self._paths

    @property
    def source(self) -> str | None:
        return self._revision


def checkout(call: GitCall) -> GitSwitch | GitCheckoutPaths:
    """`git checkout` is two commands under one name."""
    switch = GitSwitch(call)
    operands, first_path = switch.options.operands, switch.options.dashes
    if first_path is None:
        if switch.action in _STRAY_VALUES:
            del operands[0]
        is_path = operands and not switch.new_branch and _is_path(operands[0], call)
        first_path = 0 if is_path or switch.options.has("ours", "theirs") else 1
    if operands[first_path:] or switch.picks_unseen:
        return GitCheckoutPaths(call, switch.target if first_path else None, operands[first_path:])
    return switch


def _is_path(word: str, call: GitCall) -> bool:
    """Git takes the word as a branch if there is one. It is asked only when the word could well be a file."""
    if word in (".", "..") or word.startswith(("./", "../", "/", ":")) or word.endswith("/") or "*" in word:
        return True
    cwd = call.cwd
    if not is_literal(word) or not cwd:
        return False
    _, dot, suffix = word.rpartition(".")
    if not (os.path.lexists(call.path(word)) or (dot and suffix in _SOURCE_SUFFIXES)):
        return False
    refs = [f"refs/heads/{word}", f"refs/tags/{word}", f"refs/remotes/*/{word}", f"refs/remotes/{word}"]
    try:
        return not git.run(cwd, "for-each-ref", "--count=1", *refs)
    except git.GitError:
        return True


class GitClean(GitBringing):
    @property
    def paths(self) -> list[str]:
        return self.options.operands or ["."]

    @property
    def forced(self) -> bool:
        """Without this, git refuses to delete anything."""
        return self.options.has("force", "interactive") or "clean.requireforce" in self.call.settings

    @property
    def takes_ignored(self) -> bool:
        return self.options.has("x", "X")

    @property
    def takes_folders(self) -> bool:
        return self.options.has("d") or bool(self.options.operands)

    @property
    def takes_repositories(self) -> bool:
        return len(self.options.values("force")) > 1

    @property
    def listing(self) -> list[str]:
        """The options with which `git ls-files` prints what it would delete."""
        options = ["--others", *(f"--exclude={pattern}" for pattern in self.options.values("exclude"))]
        if self.options.has("X"):
            options.append("--ignored")
        if not self.options.has("x"):
            options.append("--exclude-standard")
        if self.takes_ignored or not self.takes_folders:
            options.append("--directory")
        return options


class GitStash(GitBringing):
    @property
    def action(self) -> str:
        return super().action if self.options.operands and self.options.dashes != 0 else "push"

    @property
    def takes_away(self) -> bool:
        return self.action in ("push", "save")

    @property
    def paths(self) -> list[str]:
        """What it takes away. [] is everything."""
        if self.action != "push":
            return []
        return self.options.operands[0 if self.options.dashes == 0 else 1 :]

    @property
    def takes_ignored(self) -> bool:
        return self.takes_away and self.options.has("all")

    @property
    def takes_untracked(self) -> bool:
        return self.takes_away and self.options.has("all", "include-untracked")

    @property
    def takes_every_change(self) -> bool:
        """Whether no tracked file is left changed."""
        leaves_some = self.paths or self.picks_unseen or self.options.has("keep-index", "k", "staged", "S")
        return self.takes_away and not leaves_some

    @property
    def entry(self) -> str:
        """The stash that `apply`, `pop` and `drop` act on."""
        word = "".join(self.options.operands[1:2]) or "0"
        return f"stash@{{{word}}}" if word.isdecimal() else word

    def _reach(self) -> Reach:
        return Reach.NOTHING if self.action in ("list", "show") else Reach.BRINGS_FILES

    def _writes(self) -> Sequence[GitWrite]:
        return self._selected(self.paths, "change", recursive=True)


class GitOtherTree(GitBringing):
    """`worktree` and `submodule`."""

    @property
    def discards_changes(self) -> bool:
        """Whether it removes or resets the other tree even if that has uncommitted changes."""
        return self.forced and self.action in ("remove", "deinit", "update")

    @property
    def removes_worktree(self) -> bool:
        """Even without force, the worktree's ignored files and its HEAD go with it."""
        return self.call.subcommand == "worktree" and self.action == "remove"

    @property
    def new_worktree(self) -> str | None:
        """The absolute path of the worktree that it adds."""
        adds = self.call.subcommand == "worktree" and self.action == "add" and len(self.options.operands) > 1
        return self.call.path(self.options.operands[1]) if adds else None

    def _reach(self) -> Reach:
        return Reach.NOTHING if self.action in ("", "list", "status") else Reach.BRINGS_FILES

    def _writes(self) -> Sequence[GitWrite]:
        place = 1 if self.call.subcommand == "worktree" else 2  # A submodule's address comes before its folder.
        return self._changed(self.options.operands[place : place + 1] if self.action == "add" else [])


class GitIndexToFiles(GitOperation):
    """`read-tree` and `checkout-index`."""

    @property
    def discards_changes(self) -> bool:
        if self.call.subcommand == "read-tree":
            return self.options.has("reset") and self.options.has("u")
        return self.forced and not self.options.has("prefix")

    def _writes(self) -> Sequence[GitWrite]:
        words = self.options.operands if self.call.subcommand == "checkout-index" else []
        prefix = self.options.value("prefix")
        return self._changed([prefix + word for word in words or [unknown("file")]] if prefix else words)

    def _reach(self) -> Reach:
        return Reach.UNKNOWN
