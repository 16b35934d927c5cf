"""Reading and replacing small files."""

import io
import os
import stat
from contextlib import suppress


def read(path: str) -> bytes | None:
    """The file's content, or None if there is no such file."""
    try:
        with io.FileIO(path) as file:
            return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return None


def replace(path: str, content: bytes, mode: int = 0o600) -> None:
    """Write a file so that a reader sees the old content or the new, never a part. A symlink is followed."""
    path = os.path.realpath(path)
    make_folder(os.path.dirname(path), 0o755 if mode & 0o044 else 0o700)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            os.fchmod(file.fileno(), mode)
            file.write(content)
        os.replace(draft, path)
    finally:
        remove(draft)


def open_to_append(path: str) -> io.BufferedWriter:
    """If the file is new, only its owner can read it."""
    return open(path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600))


def make_folder(path: str, mode: int = 0o700) -> None:
    """Like `os.makedirs`, but every folder that it makes gets the mode."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(path), mode)
        os.makedirs(path, mode, exist_ok=True)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def is_within(path: str, folder: str) -> bool:
    """Whether one normalised absolute path is the other, or lies under it."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_private_folder(path: str) -> bool:
    """Whether it is a folder of this user's, not a link, that no other user can open."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077
