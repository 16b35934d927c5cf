"""Taking an undo's steps on the disk.

A file is written under the name DRAFT beside its place, and then renamed, so that it is whole at every moment. Each
step first checks that the path still holds what the plan saw there.
"""

import errno
import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

from hookline.history import reading
from hookline.history.reverting import LeftAlone, PathStep, TreePlan, obstacle_above
from hookline.history.tree import PathRecord
from hookline.history.versions import FileVersion
from hookline.system import files

DRAFT = ".hookline-undo.tmp"
_BATCH_FILES, _BATCH_BYTES = 1000, 32 << 20

ReadVersions = Callable[[Collection[FileVersion]], dict[FileVersion, bytes]]


class _NotSafe(Exception):
    pass


class Restorer:
    def __init__(self, plan: TreePlan, read: ReadVersions) -> None:
        self._plan, self._read = plan, read
        self._failed: dict[str, LeftAlone] = {}

    def run(self) -> list[LeftAlone]:
        """Returns the steps that could not be taken."""
        steps = self._plan.steps
        folders = sorted((step for step in steps if step.wanted.is_folder), key=lambda step: step.path)
        self._make_places(steps, folders)
        for batch in _batches(step for step in steps if step.writes_content and not step.source):
            contents = self._read([(step.path, step.wanted) for step in batch if step.merged is None])
            self._each(batch, partial(self._write, contents))
        self._each((step for step in steps if step.wanted.is_file and step.keeps_content), self._set_mode)
        self._each(reversed(folders), self._set_mode)
        return list(self._failed.values())

    def _make_places(self, steps: list[PathStep], folders: list[PathStep]) -> None:
        """All that must happen before contents are written: a file may stand where a folder was, or the reverse."""
        self._each((step for step in folders if step.keeps_content), self._open_folder)
        self._each((step for step in steps if step.now.version.is_file and not step.wanted.is_file), self._remove)
        self._each((step for step in folders if not step.keeps_content), self._open_folder)
        self._each((step for step in steps if step.source), self._move)
        made = [step for step in steps if step.now.version.is_folder and not step.wanted.is_folder]
        self._each(sorted(made, key=lambda step: step.path, reverse=True), self._remove_folder)

    def _each(self, steps: Iterable[PathStep], take: Callable[[PathStep], None]) -> None:
        for step in steps:
            if step.path in self._failed:
                continue
            try:
                self._check_way_to(step.path)
                take(step)
            except (OSError, _NotSafe) as error:
                reason = getattr(error, "strerror", None) or str(error)
                has_old_version = step.first.before.is_file and not step.source
                self._failed[step.path] = LeftAlone(step.path, reason, step.first.call if has_old_version else None)

    def _check_way_to(self, path: str) -> None:
        names = path[len(self._plan.root) + 1 :].lower().split("/")
        if ".git" in names or ".." in names:
            raise _NotSafe("it is one of git's own files")
        if obstacle := obstacle_above(self._plan.root, path):
            raise _NotSafe(f"{os.path.basename(obstacle)} is not a real folder any more")

    def _remove(self, step: PathStep) -> None:
        _check_unchanged(step.path, step.now)
        os.unlink(step.path)

    def _remove_folder(self, step: PathStep) -> None:
        """A folder that the call made stays if there is something else in it."""
        try:
            os.rmdir(step.path)
        except OSError as error:
            if step.wanted.exists or error.errno not in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOENT):
                raise

    def _open_folder(self, step: PathStep) -> None:
        """Its own permissions come last, since they may forbid writing in it."""
        mode = stat.S_IMODE(step.wanted.mode) | stat.S_IRWXU
        os.makedirs(step.path, mode, exist_ok=True)
        _chmod(step.path, mode)

    def _set_mode(self, step: PathStep) -> None:
        _chmod(step.path, stat.S_IMODE(step.wanted.mode))

    def _move(self, step: PathStep) -> None:
        assert step.source
        self._check_way_to(step.source.path)
        _check_unchanged(step.source.path, step.source.now)
        _check_unchanged(step.path, step.now)
        os.makedirs(os.path.dirname(step.path), exist_ok=True)
        os.replace(step.source.path, step.path)
        if not stat.S_ISLNK(step.wanted.mode):
            self._set_mode(step)

    def _write(self, contents: dict[FileVersion, bytes], step: PathStep) -> None:
        content = contents.get((step.path, step.wanted), step.merged)
        if content is None:
            raise _NotSafe("its old content cannot be read as it was on the disk")
        folder = os.path.dirname(step.path)
        os.makedirs(folder, exist_ok=True)
        draft = f"{folder}/{DRAFT}"
        files.remove(draft)
        try:
            _create(draft, content, step.wanted.mode)
            _check_unchanged(step.path, step.now if step.now.version.is_file else PathRecord())
            os.replace(draft, step.path)
        finally:
            files.remove(draft)


def _create(path: str, content: bytes, mode: int) -> None:
    if stat.S_ISLNK(mode):
        os.symlink(os.fsdecode(content), path)
        return
    with open(path, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(content)
    os.chmod(path, stat.S_IMODE(mode))


def _chmod(path: str, mode: int) -> None:
    if os.path.islink(path):
        raise _NotSafe("it has become a symbolic link")
    os.chmod(path, mode)


def _check_unchanged(path: str, record: PathRecord) -> None:
    if not record.version.exists:
        if os.path.lexists(path):
            raise _NotSafe("something else stands there now")
        return
    status = os.lstat(path)
    if record.settled and reading.stamp_of(status) == record.stamp:
        return
    # A stamp also changes when another hard link to the file is removed, so the content decides.
    ids = [reading.unread_version(status).id]
    if status.st_mode == record.version.mode and status.st_size == record.version.size and record.version.id not in ids:
        ids = reading.ids_of(reading.content_of(path, status), "sha1" if len(record.version.id) == 40 else "sha256")
    if record.version.id not in ids:
        raise _NotSafe("it changed while the undo ran")


def _batches(steps: Iterable[PathStep]) -> Iterator[list[PathStep]]:
    """So that only so much content is in memory at once."""
    batch: list[PathStep] = []
    size = 0
    for step in steps:
        batch.append(step)
        size += step.wanted.size
        if len(batch) >= _BATCH_FILES or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
