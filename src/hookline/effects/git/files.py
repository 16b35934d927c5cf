"""The operations that show, stage, move or write the files that they name."""

from collections.abc import Sequence

from hookline.effects.git.base import GitOperation, GitQuery, GitWrite, Reach
from hookline.effects.git.refs import split_at_colon
from hookline.shell.model import unknown


class GitShow(GitQuery):
    """`show`, `cat-file`, `diff`, `blame` and `log`, which can print what a file holds."""

    @property
    def shown_paths(self) -> list[str]:
        """The absolute paths whose content it may print. A revision cannot be told from a path, so it is here too."""
        is_summary = self.call.subcommand == "log" or self.options.has("stat", "shortstat", "numstat")
        if self.options.has("name-only", "name-status", "quiet") or (is_summary and not self.options.has("patch")):
            return []
        words = [word for word in self.options.operands if not word.startswith((":!", ":^", ":("))]
        return [self.call.path(split_at_colon(word)[1] or word) for word in words]

    @property
    def stored_paths(self) -> list[str]:
        """The absolute paths of which it prints a stored version, as for `HEAD:file`."""
        words = self.options.operands if self.call.subcommand in ("show", "cat-file") else []
        return [self.call.path(path) for word in words if (path := split_at_colon(word)[1])]


class GitAdd(GitOperation):
    @property
    def paths(self) -> list[str]:
        return self.options.operands

    @property
    def takes_all(self) -> bool:
        """Whether it stages the whole worktree if no path is given."""
        return self.options.has("all", "update")

    @property
    def takes_ignored(self) -> bool:
        return self.options.has("f", "force")

    @property
    def only_names(self) -> bool:
        """Whether the index gets the files' names without their content."""
        return self.options.has("N", "intent-to-add")

    @property
    def picks_unseen(self) -> bool:
        return super().picks_unseen or self.options.has("edit")


class GitRemove(GitOperation):
    @property
    def paths(self) -> list[str]:
        return self.options.operands

    @property
    def keeps_files(self) -> bool:
        return self.options.has("cached")

    def _reach(self) -> Reach:
        if self.keeps_files:
            return Reach.REPOSITORY
        return Reach.UNKNOWN if self.picks_unseen else Reach.NAMED_FILES

    def _writes(self) -> Sequence[GitWrite]:
        words = [] if self.keeps_files else self.paths
        return self._selected(words, "delete", self.options.has("r"))


class GitMove(GitOperation):
    def _reach(self) -> Reach:
        return Reach.NAMED_FILES

    def _writes(self) -> Sequence[GitWrite]:
        if len(self.options.operands) < 2:
            return ()
        *sources, target = map(self.call.path, self.options.operands)
        removed = [GitWrite(source, "delete", recursive=True) for source in sources]
        return [*removed, GitWrite(target, "change", recursive=True, sources=tuple(sources))]


class GitApply(GitOperation):
    @property
    def is_dry_run(self) -> bool:
        only_reports = self.options.has("check", "stat", "numstat", "summary") and not self.options.has("apply")
        return super().is_dry_run or only_reports

    @property
    def patches_files(self) -> bool:
        """Whether it writes the files that its patch names. They are not in `writes`: the caller reads the patch."""
        return self.reach is Reach.UNKNOWN

    @property
    def strip(self) -> str:
        """How many folders it takes from the front of each path in the patch."""
        return self.options.value("p") or "1"

    @property
    def folder(self) -> str:
        """What it then puts in front of each path."""
        return self.options.value("directory") or ""

    @property
    def reverses(self) -> bool:
        return self.options.has("reverse")

    def _reach(self) -> Reach:
        return Reach.REPOSITORY if self.options.has("cached") else Reach.UNKNOWN


class GitExport(GitOperation):
    """`format-patch`, `bundle` and `merge-file`, which write a file that an operand or an option names."""

    def _reach(self) -> Reach:
        return Reach.UNKNOWN

    def _writes(self) -> Sequence[GitWrite]:
        if self.options.has("stdout", "object-id"):
            return ()
        if self.call.subcommand == "bundle":
            return self._changed(self.options.operands[1:2] if self.action == "create" else [])
        if self.call.subcommand == "merge-file":
            return self._changed([self.action])
        return self._changed(f"{folder}/{unknown('patch')}" for folder in self.options.values("output-directory"))
