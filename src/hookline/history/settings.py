"""Which files are copied, and the limits."""

from typing import NamedTuple

from hookline.config import EffectiveConfig
from hookline.patterns import matcher

MEGABYTE = 1_000_000
MOST_BYTES_AT_ONCE = 200 * MEGABYTE
"""For one look. The first look at a worktree is the one that usually meets it."""
LEAST_BYTES_FOR_A_FILE = 10_000
"""What a small file counts for in that limit, since its cost is the time to open it."""
MOST_FILES_IN_A_NEW_FOLDER = 150_000
"""A folder with more, of which git tracks none, is left out as a whole."""


class HistorySettings(NamedTuple):
    enabled: bool
    excluded: tuple[tuple[str, ...], ...]
    """The user's patterns apart from the project's, so that a project's `!pattern` cannot undo the user's."""
    file_bytes: int
    total_bytes: int
    seconds: float

    @classmethod
    def of(cls, config: EffectiveConfig) -> "HistorySettings":
        user, project = config.user.history, config.project.history
        return cls(
            # A config that cannot be read may have switched the copies off, or excluded a path.
            enabled=user.enabled and project.enabled and not config.faults,
            excluded=tuple(patterns for patterns in (user.exclude, project.exclude) if patterns),
            file_bytes=int(user.max_file_mb * MEGABYTE),
            total_bytes=int(user.max_total_mb * MEGABYTE),
            seconds=user.retention_days * 86400,
        )

    def excludes(self, relative_path: str) -> bool:
        return not self.enabled or any(matcher(patterns)(relative_path) for patterns in self.excluded)
