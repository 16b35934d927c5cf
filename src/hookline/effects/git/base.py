"""What every git operation can say about itself, and the operations that say no more than that."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from itertools import takewhile
from typing import Literal, NamedTuple

from hookline.effects.git.options import PLAIN_LISTINGS, RUN_PROGRAMS, options_of
from hookline.shell import GitCall, is_known

# Many settings name a program for git to start. These are known not to.
_PLAIN_SETTINGS = ("advice.", "alias.", "color.", "core.quotepath", "diff.renames", "i18n.", "safe.", "user.")
_CHECKING_HOOKS = {
    **dict.fromkeys(["commit", "cherry-pick", "revert"], ("pre-commit", "commit-msg")),
    **dict.fromkeys(["merge", "pull"], ("pre-merge-commit", "commit-msg")),
    **dict.fromkeys(["push", "send-pack"], ("pre-push",)),
    "rebase": ("pre-rebase",),
    "am": ("applypatch-msg", "pre-applypatch"),
}
_EXCLUSION = r":(?:/?[!^]|\([^)]*\bexclude\b)"


class Reach(Enum):
    """The most that an operation may change. The shell's redirections are not counted."""

    NOTHING = "nothing"
    REPOSITORY = "repository"
    """Refs, the index, settings or a remote, but no file of the worktree."""
    NAMED_FILES = "named files"
    """The files in its `writes`, and no others."""
    BRINGS_FILES = "brings files"
    """Any file, but only to make it match something that git holds. The result is nobody's new work."""
    UNKNOWN = "unknown"


class Pathspec(NamedTuple):
    """Words that git matches against the files that it knows, such as `'*.lock'` and `:/uv.lock`."""

    words: tuple[str, ...]
    revision: str | None = None
    """A commit whose files count too, beside those of the index."""


class GitWrite(NamedTuple):
    path: str
    """Absolute. It may be a `Glob`, or have unknown pieces."""
    kind: Literal["change", "delete"]
    recursive: bool = False
    sources: tuple[str, ...] = ()
    """What `git mv` puts there."""
    pathspec: Pathspec | None = None
    """If there is one, it selects the files, and `path` is only how it is spelled."""


class GitOperation:
    """A subclass gives names to what one subcommand's options mean."""

    def __init__(self, call: GitCall) -> None:
        self.call = call
        self.options = options_of(call)

    @property
    def is_dry_run(self) -> bool:
        """Whether it only prints its help, or what it would do. Its other properties still describe the real run."""
        return self.options.has("dry-run", "help")

    @property
    def reach(self) -> Reach:
        reach = Reach.NOTHING if self.is_dry_run else self._reach()
        return Reach.NAMED_FILES if reach in (Reach.NOTHING, Reach.REPOSITORY) and self.writes else reach

    @property
    def may_write_more(self) -> bool:
        """Whether files may be written that `reach` and `writes` do not show: by a pattern, or by another program."""
        if any(write.pathspec for write in self.writes):
            return True
        if not self.reads_only:
            return False
        settings = [key for key, value in self.call.settings.items() if value not in ("", "cat", "false")]
        has_program = self.options.has(*RUN_PROGRAMS) or not all(key.startswith(_PLAIN_SETTINGS) for key in settings)
        before_paths = takewhile(lambda arg: arg != "--", self.call.args)
        may_hide_option = any(not is_known(arg.lstrip("-")[:1]) for arg in before_paths)
        return has_program or may_hide_option

    @property
    def reads_only(self) -> bool:
        return self.reach is Reach.NOTHING

    @property
    def brings_files(self) -> bool:
        return self.reach is Reach.BRINGS_FILES

    @property
    def writes(self) -> Sequence[GitWrite]:
        """The files that it names and writes. `reach` says whether it may write others."""
        outputs = self._changed(word for word in self.options.values("output") if word != "-")
        return outputs if self.is_dry_run else [*self._writes(), *outputs]

    @property
    def action(self) -> str:
        """The first operand, such as `remove` in `git worktree remove`."""
        return self.options.operands[0] if self.options.operands else ""

    @property
    def flags(self) -> list[str]:
        """Its options without its operands, spelled so that git can be given them again."""
        words = []
        for name, values in self.options.given.items():
            flag = f"-{name}" if len(name) == 1 else f"--{name}"
            joint = "" if len(name) == 1 else "="
            words += [f"{flag}{joint}{value}" if value else flag for value in values]
        return words

    @property
    def lists_files(self) -> bool:
        """Whether what it prints holds the names of files. `status` and some options add more to each name."""
        return self.call.subcommand in ("ls-files", "status") or self.options.has("name-only")

    @property
    def plain_listing(self) -> list[str] | None:
        """If it lists only names, and is safe to run: the arguments that print them, each with a NUL after it."""
        allowed = PLAIN_LISTINGS.get(self.call.subcommand)
        if not (self.lists_files and allowed and allowed.issuperset(self.options.given)):
            return None
        return [self.call.subcommand, "-z", *self.call.args] if all(map(is_known, self.call.args)) else None

    @property
    def forced(self) -> bool:
        return self.options.has("force")

    @property
    def picks_unseen(self) -> bool:
        """Whether a dialogue or a file chooses what it acts on, so that the command line does not tell."""
        return self.options.has("patch", "interactive", "pathspec-from-file")

    @property
    def checking_hooks(self) -> Sequence[str]:
        """The hooks of the repository that can refuse it, and that `--no-verify` skips."""
        return _CHECKING_HOOKS.get(self.call.subcommand, ())

    @property
    def runs_hooks(self) -> bool:
        return bool(self.checking_hooks)

    @property
    def skips_hooks(self) -> bool:
        return self.runs_hooks and (self.options.has("no-verify") or "core.hookspath" in self.call.settings)

    def _reach(self) -> Reach:
        return Reach.REPOSITORY

    def _writes(self) -> Sequence[GitWrite]:
        return ()

    def _changed(self, words: Iterable[str]) -> list[GitWrite]:
        return [GitWrite(self.call.path(word), "change") for word in words if word]

    def _selected(
        self, words: Sequence[str], kind: Literal["change", "delete"], recursive: bool, revision: str | None = None
    ) -> list[GitWrite]:
        """The writes for operands that are pathspecs."""
        exclusions = [word for word in words if re.match(_EXCLUSION, word)]
        included = [word for word in words if word and word not in exclusions]
        if exclusions and not included:
            included = ["."]
        writes = []
        for word in included:
            is_pattern = exclusions or re.search(r"^:|[*?[\\]", word)
            pathspec = Pathspec((word, *exclusions), revision) if is_pattern else None
            writes.append(GitWrite(self.call.path(word), kind, recursive, pathspec=pathspec))
        return writes


class GitUnknown(GitOperation):
    """An alias, an extension, a rare subcommand, or one whose name the line does not spell out. It may do anything."""

    @property
    def is_dry_run(self) -> bool:
        return False  # Nothing says that it understands the option.

    @property
    def is_shell_alias(self) -> bool:
        return self.call.subcommand.startswith("!")

    def _reach(self) -> Reach:
        return Reach.UNKNOWN


class GitQuery(GitOperation):
    """`status`, `rev-parse` and the other subcommands that only print."""

    @property
    def is_dry_run(self) -> bool:
        return False  # `-h` has other meanings here.

    def _reach(self) -> Reach:
        return Reach.NOTHING


class GitGrep(GitQuery):
    """The options that it shares with `grep` have the same names, so that `effects.search` reads both alike."""

    @property
    def paths(self) -> list[str]:
        return self.options.operands[0 if self.options.has("regexp", "file") else 1 :]

    @property
    def lists_files(self) -> bool:
        return self.options.has("files-with-matches", "files-without-match")

    @property
    def sees_ignored(self) -> bool:
        return self.options.has("no-index", "no-exclude-standard")
