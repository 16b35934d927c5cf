"""Reading an old version of a file, from its copy or from git."""

import sqlite3
import stat
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from hookline.git import GitError, blobs, restoring
from hookline.history import copies
from hookline.history.wording import WHY_NOT_KEPT
from hookline.model.change import Kept, Version

FileVersion = tuple[str, Version]
"""An absolute path, and a version that it had."""


def available(db: sqlite3.Connection, root: str, versions: Iterable[Version]) -> set[str]:
    """The ids of those that can still be read."""
    ids = {version.id for version in versions if _has_content_id(version)}
    found = {each for each in ids if copies.has(db, each)}
    with suppress(GitError):
        if ids - found and restoring.is_repository(root):
            found |= restoring.objects_among(root, ids - found)
    return found


def read(db: sqlite3.Connection, root: str, wanted: Collection[FileVersion]) -> dict[FileVersion, bytes]:
    """The bytes that each file had on the disk. One that cannot be read is left out."""
    found = {}
    for path, version in wanted:
        content = copies.read(db, version.id)
        if content is not None and len(content) == version.size:
            found[path, version] = content
    rest = [each for each in wanted if each not in found and _has_content_id(each[1])]
    with suppress(GitError):
        if rest and restoring.is_repository(root):
            found.update(_from_git(root, rest))
    return found


def why_missing(kept: Kept) -> str:
    """For a version that cannot be read. `kept` is what the record says of it."""
    if kept is Kept.COPY:
        return "its copy was removed for age or for room, or was forgotten"
    if kept is Kept.IN_GIT:
        return "only git had that content, and git cannot give it any more"
    return WHY_NOT_KEPT[kept]


def _has_content_id(version: Version) -> bool:
    return version.is_file and version.id.isalnum()


def _from_git(root: str, wanted: list[FileVersion]) -> Iterator[tuple[FileVersion, bytes]]:
    """Git may keep a file in another form than it had on the disk. The recorded size tells which form that was."""
    stored = dict(blobs.contents(root, {version.id for _, version in wanted}, sys.maxsize))
    converted = restoring.converted_among(root, {path[len(root) + 1 :] for path, _ in wanted})
    for path, version in wanted:
        if (blob := stored.get(version.id)) is None:
            continue
        relative, forms = path[len(root) + 1 :], [blob]
        if len(blob) != version.size:
            forms.append(blob.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
        if relative in converted and stat.S_ISREG(version.mode):
            with suppress(GitError):
                forms.insert(0, restoring.as_checked_out(root, relative, version.id))
        if fitting := [form for form in forms if len(form) == version.size]:
            yield (path, version), fitting[0]
