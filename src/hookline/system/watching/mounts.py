"""Which of Linux's mounts report every write.

The kernel reports only the writes that go through it. A network drive, a virtual machine's shared folder or a FUSE
mount accepts a watch, and then says nothing when the other side writes. There are many such types, so the list here is
of the good ones.
"""

import os
import re

from hookline.system import files
from hookline.system.watching.base import upwards

TABLE = "/proc/self/mounts"
_LOCAL = b"""
    bcachefs btrfs ecryptfs exfat ext2 ext3 ext4 f2fs jfs nilfs2 ntfs3 overlay ramfs reiserfs tmpfs vfat xfs zfs
""".split()


class Mounts:
    def __init__(self) -> None:
        rows = (line.split(b" ") for line in (files.read(TABLE) or b"").split(b"\n") if line)
        # A later mount hides an earlier one at the same place.
        self._types = {_unescaped(place): kind for _, place, kind, *_ in rows}

    def reports_writes(self, folder: str) -> bool:
        return next((self._types[each] in _LOCAL for each in upwards(folder) if each in self._types), False)


def _unescaped(place: bytes) -> str:
    """The table writes a space as a backslash and three octal digits."""
    return os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda found: bytes([int(found[1], 8)]), place))
