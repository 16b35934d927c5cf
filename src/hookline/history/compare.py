"""Comparing a worktree with its record. This brings the record up to date, copies what is new, and lists the changes.

There are two passes. The first goes through folders and stamps, and opens no file. The second reads the files whose
stamps differ, the most valuable first, because one look may copy only so much.
"""

import os
import stat
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from hookline.git.contents import git_has_exactly
from hookline.history import copies, reading
from hookline.history.settings import LEAST_BYTES_FOR_A_FILE, MOST_BYTES_AT_ONCE, HistorySettings
from hookline.history.skipping import Skipping
from hookline.history.tree import LOOSE, PathRecord, Tree
from hookline.model.change import NOTHING, Kept, Version
from hookline.system import programs

_WORTH_ASKING_GIT = 300 * LEAST_BYTES_FOR_A_FILE


class Difference(NamedTuple):
    path: str
    before: Version
    before_kept: Kept
    after: Version
    committed: str = ""


class _Unread(NamedTuple):
    size: int
    quiet: bool
    """It is new to the record, but not to the disk. So finding it is no change."""
    is_tracked: bool


class Comparison:
    def __init__(self, tree: Tree, settings: HistorySettings, store_path: str) -> None:
        self.tree = tree
        self.differences: list[Difference] = []
        self.failures: list[tuple[str, Kept]] = []
        """The files of which a copy was wanted, and could not be made."""
        self.on_enter: Callable[[str], None] = lambda folder: None
        self._settings, self._store_path = settings, store_path
        self._skipping = Skipping(tree, store_path)
        self._began = self._last_sign = time.time()
        self._followed = tree.followed()
        self._budget = MOST_BYTES_AT_ONCE
        self._unread: dict[str, _Unread] = {}
        self._undecided: dict[str, bool] = {}
        """The paths that are build output if git ignores them, each with its `quiet`."""

    @property
    def waiting_paths(self) -> Iterable[str]:
        """The files that the second pass will read."""
        return self._unread

    def everything(self, quiet: bool = False) -> None:
        if os.path.isdir(self.tree.root):
            self._folder(self.tree.root, quiet)
        else:
            self._drop_below(self.tree.root, quiet)

    def paths(self, paths: Iterable[str]) -> None:
        """Compare these, and all that is beneath them. A file among them is read even if its stamp is the same."""
        for path in paths:
            if self.tree.root == LOOSE:
                self._loose(path)
            elif path == self.tree.root:
                self.everything()
            elif self._followed.get(path):
                self._entry(path, quiet=False)
            elif start := self._first_step_to(path):
                self._entry(start, quiet=False)

    def reconsider(self) -> None:
        """Ask again what is build output. The answer changes with .gitignore, and with what is committed."""
        left_out = [path for path, record in self.tree.without_copy() if record.kept is Kept.BUILD_OUTPUT]
        entered = [path for path in self.tree.entered_folders() if self._skipping.may_be_output(path, True)]
        self._undecided = dict.fromkeys((*left_out, *entered), False) | self._undecided

    def finish(self) -> None:
        """Do what the first pass has left: ask git its questions, and read the files."""
        self._check_followed()
        self._second_pass()
        if self.tree.root != LOOSE and any(each.path.endswith("/.gitignore") for each in self.differences):
            self.reconsider()
            self._second_pass()

    def _check_followed(self) -> None:
        for path, is_pinned in self._followed.items():
            record = self.tree.get(path)
            try:
                status = reading.status_of(path)
            except OSError:
                continue
            if not record or not record.version.is_file or record.kept is Kept.BUILD_OUTPUT:
                if is_pinned and status and stat.S_ISREG(status.st_mode):
                    self._entry(path, quiet=True)
            elif not (status and record.settled and record.stamp == reading.stamp_of(status)):
                self.paths([path])

    def _second_pass(self) -> None:
        while self._undecided:
            undecided, self._undecided = self._undecided, {}
            output = self._skipping.output_among(list(undecided))
            for path, quiet in undecided.items():
                self._entry(path, quiet, is_output=path in output)
        self._ask_git_what_is_clean()
        # A folder with thousands of new files holds data. The user's own work is more likely to stand alone.
        crowd = Counter(map(os.path.dirname, self._unread))
        for path in sorted(self._unread, key=lambda path: (crowd[os.path.dirname(path)], self._unread[path].size)):
            self._read(path, self._unread[path].quiet)
        self._unread.clear()

    def _ask_git_what_is_clean(self) -> None:
        """When that is quicker than reading the tracked files, as at the first look or after a large checkout."""
        tracked = {path: each.size for path, each in self._unread.items() if each.is_tracked}
        cost = sum(max(size, LEAST_BYTES_FOR_A_FILE) for size in tracked.values())
        if cost < min(_WORTH_ASKING_GIT, self._settings.file_bytes):
            return
        time.sleep(reading.SETTLING_SECONDS)
        asked_at = time.time()
        for path in git_has_exactly(self.tree.root, tracked):
            self._show_life()
            with suppress(OSError):
                status, old = os.lstat(path), self.tree.get(path)
                if old and reading.is_settled(status, asked_at):
                    version, stamp = Version(status.st_mode, old.committed, status.st_size), reading.stamp_of(status)
                    quiet = self._unread.pop(path).quiet or (old.settled and old.stamp == stamp)
                    self._put(path, old, PathRecord(version, Kept.IN_GIT, stamp, True, old.committed), quiet)

    def _first_step_to(self, path: str) -> str | None:
        """The path itself, or the outermost folder above it that is not as recorded. None inside `.git`."""
        step = self.tree.root
        *folders, name = self.tree.relative(path).split("/")
        for folder in folders:
            if folder == ".git":
                return step if step != self.tree.root else None
            step = f"{step}/{folder}"
            record = self.tree.get(step)
            if not (record and record.is_entered) or os.path.islink(step) or not os.path.isdir(step):
                return step
        if name == ".git":  # The folder has become a repository, or is none any more.
            return step if step != self.tree.root else None
        return path

    def _folder(self, folder: str, quiet: bool) -> None:
        self._show_life()
        self.on_enter(folder)
        known = self.tree.stamps_in(folder)
        try:
            with os.scandir(os.fsencode(folder)) as found:
                entries = [entry for entry in found if entry.name != b".git"]
        except OSError:
            return  # It cannot be read, or it went away just now. What is recorded of it stays.
        for entry in entries:
            stamp = known.pop(entry.name, None)
            if stamp is None or stamp != _stamp_now(entry):
                self._entry(os.fsdecode(entry.path), quiet)
        for name in known:
            self._entry(f"{folder}/{os.fsdecode(name)}", quiet)

    def _entry(self, path: str, quiet: bool, is_output: bool | None = None) -> None:
        """`is_output` is git's answer for a path that had to wait for one."""
        try:
            status = reading.status_of(path)
        except OSError:
            return  # A folder above it cannot be entered, so nothing is known about it.
        old = self.tree.get(path) or PathRecord()
        is_folder = bool(status and stat.S_ISDIR(status.st_mode))
        if old.is_entered and not is_folder:
            self._drop_below(path, quiet)
        if not status:
            self._put(path, old, PathRecord(committed=old.committed), quiet)
            return
        is_pinned = self._followed.get(path) and not is_folder
        left_out = Kept.NO_CONTENT if is_pinned else self._skipping.reason(path, is_folder, old, is_output)
        if left_out is None:
            self._undecided[path] = quiet
        elif is_folder:
            self._subfolder(path, status, old, left_out, quiet)
        elif left_out:
            self._put(path, old, _unread_record(status, left_out, old, time.time()), quiet=True)
        else:
            self._unread[path] = _Unread(status.st_size, quiet or old.kept is Kept.BUILD_OUTPUT, bool(old.committed))

    def _subfolder(self, path: str, status: os.stat_result, old: PathRecord, left_out: Kept, quiet: bool) -> None:
        self._put(path, old, PathRecord(Version(status.st_mode, "folder"), left_out, committed=old.committed), quiet)
        if left_out.is_failure and old.kept is not left_out:
            self.failures.append((path, left_out))
        if not left_out:
            was_left_out = old.version.is_folder and not old.is_entered
            self._folder(path, quiet or was_left_out)
        elif old.is_entered:
            self._leave(path, quiet)
        elif left_out is Kept.BUILD_OUTPUT and not old.version.exists and os.path.isfile(f"{path}/.env"):
            self.tree.follow(f"{path}/.env", pinned=True)
            self._unread[f"{path}/.env"] = _Unread(0, quiet=True, is_tracked=False)

    def _leave(self, folder: str, quiet: bool) -> None:
        """The folder is no longer looked into. A file that was lost as it became a repository is still a change."""
        for path, old in self.tree.below(folder):
            self._put(path, old, PathRecord(committed=old.committed), quiet=True)
            with suppress(OSError):
                status = reading.status_of(path)
                is_same = status is not None and (old.version.is_folder or _holds(path, status, old, self.tree.hash))
                if not (quiet or is_same or old.kept is Kept.BUILD_OUTPUT):
                    after = reading.unread_version(status) if status else NOTHING
                    self.differences.append(Difference(path, old.version, old.kept, after, old.committed))

    def _drop_below(self, folder: str, quiet: bool) -> None:
        for path, old in self.tree.below(folder):
            self._put(path, old, PathRecord(committed=old.committed), quiet)

    def _loose(self, path: str) -> None:
        try:
            status = reading.status_of(path)
        except OSError:
            return
        old = self.tree.get(path)
        if status and not stat.S_ISDIR(status.st_mode):
            self._unread[path] = _Unread(status.st_size, quiet=old is None, is_tracked=False)
        else:
            version = Version(status.st_mode, "folder") if status else NOTHING
            self.tree.put(path, old or PathRecord())
            self._put(path, old or PathRecord(), PathRecord(version), quiet=old is None)

    def _read(self, path: str, quiet: bool) -> None:
        self._show_life()
        old = self.tree.get(path) or PathRecord()
        try:
            status = reading.status_of(path)
        except OSError:
            return
        if not status or stat.S_ISDIR(status.st_mode):
            # It was replaced during this look. The next look finds what stands there now.
            self._put(path, old, PathRecord(committed=old.committed), quiet)
            return
        new = self._record_for(path, status, old)
        is_untouched = old.stamp == new.stamp and (old.settled or "~" in (old.version.id[:1], new.version.id[:1]))
        if is_untouched and new.kept.is_failure and old.kept is Kept.COPY:
            return  # The copy from before still holds.
        if new.kept.is_failure:
            self.failures.append((path, new.kept))
        self._put(path, old, new, quiet or is_untouched)

    def _record_for(self, path: str, status: os.stat_result, old: PathRecord) -> PathRecord:
        now = time.time()
        unchanged = old.settled and old.stamp == reading.stamp_of(status)
        if unchanged and old.version.id == old.committed:
            return old._replace(kept=Kept.IN_GIT)
        if unchanged and old.kept is Kept.COPY:
            return old
        excluded = self.tree.root == LOOSE or self._settings.excludes(self.tree.relative(path))
        cost = max(status.st_size, LEAST_BYTES_FOR_A_FILE)
        if status.st_size > self._settings.file_bytes or cost > self._budget:
            failure = Kept.TOO_LARGE if status.st_size > self._settings.file_bytes else Kept.TOO_MUCH_AT_ONCE
            return _unread_record(status, Kept.EXCLUDED if excluded else failure, old, now)
        try:
            content = reading.content_of(path, status)
        except OSError:
            return _unread_record(status, Kept.EXCLUDED if excluded else Kept.UNREADABLE, old, now)
        content_id, kept = self._keep(content, old, excluded)
        if kept is not Kept.IN_GIT:
            self._budget -= cost
        # A write through another hard link, or to a database that is mapped into memory, sends no event.
        if kept is Kept.COPY and (status.st_nlink > 1 or b"\0" in content[:4096]) and path not in self._followed:
            self.tree.follow(path, pinned=False)
        version = Version(status.st_mode, content_id, len(content))
        return PathRecord(version, kept, reading.stamp_of(status), reading.is_settled(status, now), old.committed)

    def _keep(self, content: bytes, old: PathRecord, excluded: bool) -> tuple[str, Kept]:
        """The content's id, and where the content now is."""
        ids = reading.ids_of(content, self.tree.hash)
        if old.committed in ids:
            return old.committed, Kept.IN_GIT
        if excluded:
            return ids[0], Kept.EXCLUDED
        room = copies.Room(self._settings.total_bytes, self.tree.id, self._began)
        fits = copies.add(self.tree.db, self._store_path, ids[0], content, room)
        return ids[0], Kept.COPY if fits else Kept.NO_SPACE

    def _put(self, path: str, old: PathRecord, new: PathRecord, quiet: bool) -> None:
        if new == old and new.version.exists:
            return
        self.tree.put(path, new)
        if old.kept is Kept.COPY and (new.kept, new.version.id) != (Kept.COPY, old.version.id):
            copies.release(self.tree.db, old.version.id)
        is_output_file = old.kept is Kept.BUILD_OUTPUT and old.version.is_file
        if new.version != old.version and not quiet and not is_output_file:
            self.differences.append(Difference(path, old.version, old.kept, new.version, new.committed))

    def _show_life(self) -> None:
        if time.time() - self._last_sign > 1:
            self._last_sign = time.time()
            programs.keep_waiting()


def _holds(path: str, status: os.stat_result, record: PathRecord, algorithm: str) -> bool:
    """Whether the file is still as recorded."""
    if reading.stamp_of(status) == record.stamp:
        return True
    if (status.st_mode, status.st_size) != (record.version.mode, record.version.size) or record.kept.is_failure:
        return False
    return record.version.id in reading.ids_of(reading.content_of(path, status), algorithm)


def _stamp_now(entry: os.DirEntry[bytes]) -> int | None:
    try:
        return reading.stamp_of(entry.stat(follow_symlinks=False))
    except OSError:
        return None


def _unread_record(status: os.stat_result, kept: Kept, old: PathRecord, now: float) -> PathRecord:
    stamp, settled = reading.stamp_of(status), reading.is_settled(status, now)
    return PathRecord(reading.unread_version(status), kept, stamp, settled, old.committed)
