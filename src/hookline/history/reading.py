"""Reading one file from the disk: its stamp, its content, and the id that git would give that content."""

import hashlib
import os
import stat
import time

from hookline.model.change import Version

SETTLING_SECONDS = 0.03
"""Longer than one tick of the clock that stamps files, on a file system with fine times."""


def status_of(path: str) -> os.stat_result | None:
    """None unless there is a file, a folder or a symbolic link. A pipe, a socket or a device has no content to keep."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status if stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK) else None


def stamp_of(status: os.stat_result) -> int:
    return hash((status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def is_settled(status: os.stat_result, moment: float) -> bool:
    """Whether the file was last written so long before the moment that any later write gives it another time."""
    has_fine_times = status.st_ctime_ns % 1_000_000_000 != 0
    return status.st_ctime < moment - (SETTLING_SECONDS if has_fine_times else 2.5)


def unread_version(status: os.stat_result) -> Version:
    """Its id changes with each write, and stays the same when the file is moved."""
    return Version(status.st_mode, f"~{status.st_size}-{status.st_mtime_ns}-{status.st_ino}", status.st_size)


def content_of(path: str, status: os.stat_result) -> bytes:
    """For a symbolic link, where it points. A file that has grown since `status` is read only a little further."""
    if stat.S_ISLNK(status.st_mode):
        return os.readlink(os.fsencode(path))
    # The path may have become a link or a pipe meanwhile.
    with open(path, "rb", opener=lambda path, flags: os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)) as file:
        return file.read(status.st_size + 1) or b""


def content_id(content: bytes, algorithm: str) -> str:
    digest = hashlib.new(algorithm, b"blob %d\0" % len(content), usedforsecurity=False)
    digest.update(content)
    return digest.hexdigest()


def ids_of(content: bytes, algorithm: str) -> list[str]:
    """Its own id and, if every line ends in CRLF, the id of the same text with LF: git may have it in that form."""
    ids = [content_id(content, algorithm)]
    if 0 < content.count(b"\r\n") == content.count(b"\n"):
        ids.append(content_id(content.replace(b"\r\n", b"\n"), algorithm))
    return ids


def fingerprint(path: str) -> str:
    """A text that changes when the file's content does."""
    try:
        status = status_of(path)
        if not status or stat.S_ISDIR(status.st_mode):
            return ""
        is_large = status.st_size > 4 << 20
        return unread_version(status).id if is_large else content_id(content_of(path, status), "sha1")
    except OSError:
        return f"unreadable at {time.time()}"
