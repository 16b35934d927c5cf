"""What the file system says about a file."""

import os
import stat
import struct
import sys
import time
from collections.abc import Iterable
from hashlib import sha1

from hookline.git import blobs

ABSENT, FOLDER, UNKNOWN = "", "folder", "?"
_MOST_HASHED = 4 << 20


def fingerprint(path: str) -> str:
    """A name for the file's content. A large file goes by its size and time.

    It is the same in every repository, so it needs no git. To compare it with a blob, see `blob_fingerprints`.
    """
    try:
        status = os.lstat(path)
        if stat.S_ISDIR(status.st_mode):
            return FOLDER
        if stat.S_ISLNK(status.st_mode):
            content = os.readlink(os.fsencode(path))
        elif stat.S_ISREG(status.st_mode) and status.st_size <= _MOST_HASHED:
            with open(path, "rb", buffering=0) as file:
                content = file.readall()
        else:
            return f"{status.st_size}@{status.st_mtime_ns}"
    except (FileNotFoundError, NotADirectoryError):
        return ABSENT
    except (OSError, ValueError):
        return UNKNOWN
    return _digest(content)


def _digest(content: bytes) -> str:
    return sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def blob_fingerprints(root: str, ids: Iterable[str]) -> dict[str, str]:
    """For each blob's id: the fingerprint of a file with that content. The id "" stands for no file.

    In a SHA-1 repository the id is already the fingerprint. In any other, git is asked for the content.
    """
    found = {blob: blob for blob in ids}
    length = len(_digest(b""))
    if others := [blob for blob in found if blob and len(blob) != length]:
        found.update((blob, _digest(content)) for blob, content in blobs.contents(root, others, _MOST_HASHED))
    return found


def written_at(path: str, since: float) -> float | None:
    """When the content came to be here, or None if there is no such file.

    `cp -p`, `tar` and `mv` keep an old modification time, and `chmod` moves the change time alone.
    """
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_mtime if since <= status.st_mtime <= status.st_ctime else status.st_ctime


def born_at(path: str) -> float | None:
    """When the file was created, where the system knows."""
    if sys.platform != "linux":
        return getattr(os.lstat(path), "st_birthtime", None)
    import ctypes

    here, no_follow, birth = -100, 0x100, 0x800
    statx, found = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(256)
    if (
        not statx
        or statx(here, os.fsencode(path), no_follow, birth, found)
        or not struct.unpack_from("I", found)[0] & birth
    ):
        return None
    seconds, nanoseconds = struct.unpack_from("qI", found, 80)
    return float(seconds + nanoseconds / 1e9)


def file_clock(own_folder: str) -> float:
    """Now, by the clock that stamps files. It lags `time.time()`, so a write after that may seem to come before it."""
    earliest = time.time() - 0.01
    try:
        os.stat(own_folder)  # Recent kernels then stamp it exactly, and no later file any earlier.
        os.utime(own_folder)
        return max(earliest, os.stat(own_folder).st_ctime)
    except OSError:
        return earliest
