"""What every git operation can say about itself, and the operations that say no more than that."""

from collections.abc import Sequence
from enum import Enum
from typing import Literal, NamedTuple

from hookline.effects.git.options import options_of
from hookline.shell import GitCall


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


class GitWrite(NamedTuple):
    path: str
    """Absolute. It may be a `Glob`, or have unknown pieces."""
    kind: Literal["change", "delete"]
    recursive: bool = False
    sources: tuple[str, ...] = ()
    """What `git mv` puts there."""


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
        return Reach.NOTHING if self.is_dry_run else self._reach()

    @property
    def reads_only(self) -> bool:
        return self.reach is Reach.NOTHING

    @property
    def brings_files(self) -> bool:
        return self.reach is Reach.BRINGS_FILES

    @property
    def writes(self) -> Sequence[GitWrite]:
        """The files that it names and writes. `reach` says whether it may write others."""
        return () if self.is_dry_run else self._writes()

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
        """Whether what it prints is the names of files."""
        return self.call.subcommand in ("ls-files", "status") or self.options.has("name-only")

    @property
    def forced(self) -> bool:
        return self.options.has("force")

    @property
    def picks_unseen(self) -> bool:
        """Whether a dialogue or a file chooses what it acts on, so that the command line does not tell."""
        return self.options.has("patch", "interactive", "pathspec-from-file")

    @property
    def runs_hooks(self) -> bool:
        """Whether the repository's own hooks can refuse it."""
        return False

    @property
    def skips_hooks(self) -> bool:
        return self.runs_hooks and (self.options.has("no-verify") or "core.hookspath" in self.call.settings)

    def _reach(self) -> Reach:
        return Reach.REPOSITORY

    def _writes(self) -> Sequence[GitWrite]:
        return ()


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
        return Reach.NAMED_FILES if self._writes() else Reach.NOTHING

    def _writes(self) -> Sequence[GitWrite]:
        return [GitWrite(self.call.path(word), "change") for word in self.options.values("output") if word != "-"]
