"""Operations on commits, refs, remotes and settings."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hookline.effects.git.base import GitOperation, GitWrite, Reach
from hookline.shell import UNKNOWN_PATTERN, Analysis

_BRANCH_PRINTERS = (
    ("branch", "--show-current"),
    ("rev-parse", "--abbrev-ref", "HEAD"),
    ("symbolic-ref", "--short", "HEAD"),
)
# Git reads almost any text as a date, and what it cannot read may mean now. So only these spellings are trusted.
_DISTANT_EXPIRY = r"(?i)|never|false|([1-9]\d*[. ]?(week|month|year)|([7-9]|[1-9]\d+)[. ]?day)s?([. ]ago)?"
_BEFORE_COLON = f"(?:{UNKNOWN_PATTERN}|[^:⟦])*"


def split_at_colon(word: str) -> tuple[str, str | None]:
    """The two sides of `a:b`. The stand-in for `$(...)` has a colon of its own, which does not count."""
    found = re.fullmatch(f"({_BEFORE_COLON}):(.*)", word, re.DOTALL)
    return (found[1], found[2]) if found else (word, None)


def with_current_branch(words: Iterable[str], analysis: Analysis, branch: str) -> tuple[str, ...]:
    """The words, with `branch` in place of each `$(git branch --show-current)` or the like."""
    for piece, printers in analysis.sources.items():
        if len(printers) == 1 and printers[0].program == "git" and printers[0].args in _BRANCH_PRINTERS:
            words = [word.replace(piece, branch) if piece in word else word for word in words]
    return tuple(words)


class Refspec(NamedTuple):
    source: str
    target: str
    """Empty if the refspec does not name one."""
    forced: bool = False

    @classmethod
    def parse(cls, word: str) -> "Refspec":
        source, target = split_at_colon(word.removeprefix("+"))
        return cls(source, target or "", word.startswith("+"))

    @property
    def deletes(self) -> bool:
        return bool(self.target) and not self.source

    @property
    def is_matching(self) -> bool:
        """Whether it is `:`, which stands for every branch that both sides have."""
        return not self.source and not self.target

    @property
    def destination(self) -> str:
        """The short name of the branch that it changes, or the full name of another kind of ref."""
        return (self.target or self.source).removeprefix("refs/heads/")


class GitCommit(GitOperation):
    @property
    def is_dry_run(self) -> bool:
        return super().is_dry_run or self.options.has("short", "porcelain")

    @property
    def paths(self) -> list[str]:
        return self.options.operands

    @property
    def takes_all(self) -> bool:
        return self.options.has("all")

    @property
    def includes_index(self) -> bool:
        """Whether what is staged goes in. With paths and no `--include`, only those paths do."""
        return not self.paths or self.options.has("include")

    @property
    def amends(self) -> bool:
        return self.options.has("amend")

    @property
    def paragraphs(self) -> list[str]:
        """The message, as given with `-m`."""
        return self.options.values("message")

    @property
    def message_file(self) -> str | None:
        return self.options.value("file")

    @property
    def message_commit(self) -> str | None:
        """The commit whose message it takes."""
        return self.options.value("reuse-message")


class GitPush(GitOperation):
    @property
    def may_write_more(self) -> bool:
        return self.options.has("dry-run") and not self.skips_hooks  # A dry run still starts the pre-push hook.

    @property
    def remote(self) -> str | None:
        """None if the settings choose it."""
        return self.action or self.options.value("repo")

    @property
    def refspecs(self) -> list[Refspec]:
        """Those among the operands. With none, the settings choose what is pushed."""
        found = [Refspec.parse(word) for word in self.options.operands[1:] if word != "tag"]
        if self.only_deletes:
            return [Refspec("", refspec.target or refspec.source) for refspec in found]
        return found

    @property
    def setting_refspecs(self) -> list[Refspec]:
        """Those that the command sets for itself, as in `git -c remote.origin.push=...`."""
        settings = self.call.settings.items()
        return [Refspec.parse(value) for key, value in settings if key.startswith("remote.") and key.endswith(".push")]

    @property
    def only_deletes(self) -> bool:
        return self.options.has("delete")

    @property
    def has_lease(self) -> bool:
        return self.options.has("force-with-lease")

    @property
    def mirrors(self) -> bool:
        setting = f"remote.{self.remote or 'origin'}.mirror".lower()
        return self.options.has("mirror") or self.call.settings.get(setting) == "true"

    @property
    def prunes(self) -> bool:
        return self.options.has("prune")

    @property
    def all_branches(self) -> bool:
        return self.mirrors or self.options.has("all", "branches")

    @property
    def all_tags(self) -> bool:
        return self.mirrors or self.options.has("tags")


class GitFetch(GitOperation):
    @property
    def refspecs(self) -> list[Refspec]:
        return [Refspec.parse(word) for word in self.options.operands[1:]]

    @property
    def overwritten_branches(self) -> list[str]:
        """The local branches that it moves even if they have commits of their own."""
        targets = [refspec.target for refspec in self.refspecs if refspec.target and (refspec.forced or self.forced)]
        return [target for target in targets if target.startswith("refs/heads/") or not target.startswith("refs/")]


class GitNaming(GitOperation):
    """`branch` and `tag`. Their `action` is "list", "create", "delete", "rename", "copy" or "configure"."""

    namespace = ""

    @property
    def name(self) -> str:
        """The name that it creates, or renames or copies to."""
        return self.options.operands[0 if self.action == "create" else -1]

    @property
    def start(self) -> str:
        """The revision that `name` will point to."""
        operands = self.options.operands
        if len(operands) < 2:
            return "HEAD"
        return operands[1 if self.action == "create" else 0]

    @property
    def deleted_refs(self) -> list[str]:
        """The full names of the refs that it deletes."""
        namespace = "refs/remotes/" if self.options.has("remotes") else self.namespace
        return [namespace + name for name in self.options.operands] if self.action == "delete" else []

    @property
    def _lists(self) -> bool:
        filters = ("list", "contains", "no-contains", "merged", "no-merged", "points-at")
        return not self.options.operands or self.options.has(*filters)

    def _reach(self) -> Reach:
        return Reach.NOTHING if self.action == "list" else Reach.REPOSITORY


class GitBranch(GitNaming):
    namespace = "refs/heads/"

    @property
    def action(self) -> str:
        if self.options.has("delete", "D"):
            return "delete"
        if self.options.has("set-upstream-to", "unset-upstream", "edit-description"):
            return "configure"
        if self._lists:
            return "list"
        if self.options.has("move", "M"):
            return "rename"
        return "copy" if self.options.has("copy", "C") else "create"

    @property
    def forced(self) -> bool:
        return self.options.has("force", "D", "M", "C")

    @property
    def is_remote_tracking(self) -> bool:
        return self.options.has("remotes")


class GitTag(GitNaming):
    namespace = "refs/tags/"

    @property
    def action(self) -> str:
        if self.options.has("delete"):
            return "delete"
        return "list" if self._lists or self.options.has("verify", "n") else "create"


class GitUpdateRef(GitOperation):
    @property
    def may_strand_commits(self) -> bool:
        """Whether it deletes a ref, or moves one that work is kept on."""
        ref = self.action
        return self.options.has("d", "stdin") or ref in ("HEAD", "refs/stash") or ref.startswith("refs/heads/")

    def _reach(self) -> Reach:
        return Reach.UNKNOWN


class GitPrune(GitOperation):
    """`gc`, `repack` and `prune`."""

    @property
    def drops_recent_commits(self) -> bool:
        """Whether unreachable commits go at once, and not after the usual weeks."""
        expiries = [value for key, value in self.call.settings.items() if key.startswith("gc.") and "expire" in key]
        expiries += self.options.values("prune", "expire", "unpack-unreachable", "cruft-expiration")
        if self.call.subcommand == "prune" and not self.options.has("expire"):
            return True
        return not all(re.fullmatch(_DISTANT_EXPIRY, expiry) for expiry in expiries)


class GitReflog(GitOperation):
    @property
    def erases(self) -> bool:
        return self.action in ("expire", "delete", "drop")

    def _reach(self) -> Reach:
        return Reach.REPOSITORY if self.erases or self.action == "write" else Reach.NOTHING


class GitRewrite(GitOperation):
    """`filter-branch`, `filter-repo` and `lfs migrate import`, which rewrite every commit."""

    @property
    def is_dry_run(self) -> bool:
        return super().is_dry_run or self.options.has("analyze", "version")

    def _reach(self) -> Reach:
        return Reach.UNKNOWN


class GitRecords(GitOperation):
    """`remote` and `notes`, which move no branch."""

    def _reach(self) -> Reach:
        return Reach.NOTHING if self.action in ("", "show", "get-url", "list") else Reach.REPOSITORY


class GitConfig(GitOperation):
    _WORDS = ("get", "list", "set", "unset", "edit", "remove-section", "rename-section")

    @property
    def action(self) -> str:
        """One of `_WORDS`, whether it is spelled as a word, as an option, or not at all."""
        if super().action in self._WORDS:
            return super().action
        if self.options.has("get-all", "get-regexp", "get-urlmatch"):
            return "get"
        if self.options.has("unset-all"):
            return "unset"
        unnamed = "set" if len(self.options.operands) > 1 else "get"
        return next((word for word in self._WORDS if self.options.has(word)), unnamed)

    @property
    def changed_setting(self) -> tuple[str, str | None] | None:
        """The key that it changes, in lower case, and the new value. The value is None if it unsets the key."""
        words = self.options.operands[1 if super().action in self._WORDS else 0 :]
        if self.action == "set" and len(words) > 1:
            return words[0].lower(), words[1]
        return (words[0].lower(), None) if self.action == "unset" and words else None

    def _reach(self) -> Reach:
        return Reach.NOTHING if self.action in ("get", "list") else Reach.REPOSITORY

    def _writes(self) -> Sequence[GitWrite]:
        return () if self.action in ("get", "list") else self._changed(self.options.values("file"))
