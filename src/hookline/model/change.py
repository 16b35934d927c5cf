"""A change that was really made to a file, as the history recorded it."""

import stat
from enum import StrEnum
from typing import NamedTuple


class Version(NamedTuple):
    """What stands at a path."""

    mode: int = 0
    """The type and the permissions, as `os.lstat` gives them. 0 if there is nothing."""
    id: str = ""
    """The id that git gives the content. For a file that was not read, it is made from the size and the time."""
    size: int = 0

    @property
    def exists(self) -> bool:
        return bool(self.id)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_file(self) -> bool:
        """A symbolic link counts as a file."""
        return self.exists and not self.is_folder


NOTHING = Version()
UNSEEN = Version(stat.S_IFREG, "?")
"""What stood at a path before hookline first looked at it."""


class Kept(StrEnum):
    """Where a version's content is, or why there is no copy. The values are stored."""

    NO_CONTENT = ""
    """There is nothing at the path, or an ordinary folder."""
    IN_GIT = "git"
    COPY = "copy"
    BUILD_OUTPUT = "output"
    """Also dependencies. hookline does not look into such a folder."""
    OTHER_REPOSITORY = "repository"
    """A folder that is a worktree of its own."""
    EXCLUDED = "excluded"
    """By the user's choice, or because it is in no worktree."""
    TOO_LARGE = "large"
    TOO_MUCH_AT_ONCE = "many"
    NO_SPACE = "space"
    UNREADABLE = "unreadable"
    NOT_SEEN = "unseen"

    @property
    def is_failure(self) -> bool:
        """Whether a copy was wanted, and could not be made."""
        return self in (Kept.TOO_LARGE, Kept.TOO_MUCH_AT_ONCE, Kept.NO_SPACE, Kept.UNREADABLE)


class Evidence(StrEnum):
    """Why a change is attributed to a call. The values are stored."""

    NAMED = "named"
    ALONE = "alone"
    GIT = "git"
    """Git or an undo brought the content. The call caused the change, but it is nobody's new work."""
    OVERLAP = "overlap"
    TEST_RUN = "test"
    PERMISSION = "permission"
    UNFINISHED = "unfinished"
    BACKGROUND = "background"
    AFTERWARDS = "afterwards"
    """The call had ended, but left a command running."""
    UNWATCHED = "unwatched"
    """The change was found late, and may be any recent call's."""

    @property
    def is_sure(self) -> bool:
        return self in (Evidence.NAMED, Evidence.ALONE)

    @property
    def is_the_calls(self) -> bool:
        """Whether the call surely caused the change, be it new work or not."""
        return self.is_sure or self is Evidence.GIT


class RecordedChange(NamedTuple):
    """One change to one path, with one call that may have made it."""

    id: int
    root: str
    """The worktree, or "" for a path in none."""
    path: str
    time: float
    """When it was found."""
    before: Version
    before_kept: Kept
    after: Version
    moved: bool
    """Whether the new content came from another path."""
    committed: str
    """The id of the path's content in HEAD at that time."""
    call: int | None
    """None if no call was running, so that the user or another program made it."""
    session: str | None
    agent: str | None
    evidence: Evidence | None
