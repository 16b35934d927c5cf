"""Both watchers. The one for macOS and Windows runs here on whatever watchdog uses on this system."""

import mmap
import os
import shutil
from pathlib import Path

import pytest
from watchdog.events import EventsLostEvent

from hookline.system.watching import CannotWatch, inotify, mounts, recursive
from hookline.system.watching.inotify import InotifyWatcher
from hookline.system.watching.recursive import RecursiveWatcher


@pytest.fixture
def root(tmp_path):
    root = tmp_path.resolve() / "my 案件"
    for folder in (".git", "src/deep", "node_modules"):
        (root / folder).mkdir(parents=True)
    for name in ("a", "src/b", "src/deep/c"):
        (root / name).write_text("old")
    return root


@pytest.fixture
def start(root):
    started = []

    def start(kind):
        started.append(InotifyWatcher(str(root)) if kind == "inotify" else RecursiveWatcher(str(root), f"{root}/.git"))
        for folder in (root, root / "src", root / "src/deep"):
            started[-1].watch(str(folder))
        return started[-1]

    yield start
    for watcher in started:
        watcher.close()


@pytest.fixture(params=["inotify", "recursive"])
def watcher(request, start):
    return start(request.param)


def changed(watcher, root):
    return {os.path.relpath(path, root) for path in watcher.changed()}


def test_each_kind_of_change_is_reported_once_and_reading_is_none(watcher, root):
    odd_name = os.fsdecode(b"\xff\n")
    for name in ("a", "メモ 1", odd_name):
        (root / name).write_text("new")
    (root / "src/b").chmod(0o755)
    (root / "src/deep/c").rename(root / "src/d")
    (root / "link").symlink_to("a")
    assert changed(watcher, root) == {"a", "メモ 1", odd_name, "src/b", "src/deep/c", "src/d", "link"}
    (root / "a").read_text()
    os.listdir(root / "src")
    assert changed(watcher, root) == set()
    assert os.listdir(root / ".git") == []


def test_only_watched_folders_are_reported(watcher, root):
    watcher.unwatch({f"{root}/src"})
    for name in ("node_modules/x", "src/b", "src/deep/c", "a"):
        (root / name).write_text("new")
    assert changed(watcher, root) == {"a"}


def test_a_moved_folder_is_reported_at_both_places_and_then_at_the_new_one(watcher, root):
    (root / "src").rename(root / "lib")
    assert changed(watcher, root) >= {"src", "lib"}
    watcher.watch(f"{root}/lib/deep")
    (root / "lib/deep/c").write_text("new")
    assert changed(watcher, root) == {"lib/deep/c"}


def test_a_folder_that_has_left_is_no_longer_reported(watcher, root):
    (root / "src").rename(root.parent / "away")
    assert "src" in changed(watcher, root)
    (root.parent / "away/deep/c").write_text("new")
    assert changed(watcher, root) == set()


def test_a_folder_that_is_made_again_can_be_watched_again(watcher, root):
    shutil.rmtree(root / "src")
    (root / "src").mkdir()
    assert "src" in changed(watcher, root)
    watcher.watch(f"{root}/src")
    (root / "src/new").write_text("new")
    assert changed(watcher, root) == {"src/new"}


def test_a_write_through_mmap_is_reported_when_the_file_is_closed(watcher, root):
    with open(root / "a", "r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
        memory[:3] = b"new"
    assert changed(watcher, root) == {"a"}


def test_a_deleted_root_is_a_loss(watcher, root):
    shutil.rmtree(root)
    assert watcher.changed() is None


def test_a_flood_is_a_loss(watcher, root):
    queue = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    for _ in range(queue // 2 + 1):  # Equal events in a row would count as one.
        os.utime(root / "a")
        os.utime(root / "src/b")
    assert watcher.changed() is None


def test_all_watchers_together_take_a_quarter_of_the_watches(start, root, tmp_path, monkeypatch):
    (tmp_path / "limit").write_text("20\n")
    monkeypatch.setattr(inotify, "LIMIT", str(tmp_path / "limit"))
    first = start("inotify")
    second = InotifyWatcher(str(root))
    second.watch(str(root))
    second.watch(f"{root}/src")
    with pytest.raises(CannotWatch):
        second.watch(f"{root}/src/deep")
    second.close()
    first.close()
    start("inotify")


@pytest.mark.parametrize("kind", ["nfs4", "cifs", "9p", "drvfs", "virtiofs", "fuse.sshfs", "vboxsf"])
def test_a_mount_that_others_write_to_is_not_watched(kind, start, root, tmp_path, monkeypatch):
    place = str(root).replace(" ", "\\040")
    (tmp_path / "mounts").write_text(
        f"a / {kind} rw 0 0\nb {place} ext4 rw 0 0\nc {place}/node_modules {kind} rw 0 0\n"
    )
    monkeypatch.setattr(mounts, "TABLE", str(tmp_path / "mounts"))
    watcher = start("inotify")
    for folder in (root / "node_modules", tmp_path):
        with pytest.raises(CannotWatch):
            watcher.watch(str(folder))


def test_a_marker_needs_a_git_directory_inside_the_root(root):
    with pytest.raises(CannotWatch):
        RecursiveWatcher(f"{root}/src", f"{root}/.git")


def test_a_marker_that_does_not_arrive_is_a_loss(start, monkeypatch):
    watcher = start("recursive")
    monkeypatch.setattr(recursive, "MARKER_SECONDS", 0.05)
    monkeypatch.setattr(RecursiveWatcher, "dispatch", lambda self, event: None)
    assert watcher.changed() is None
    with pytest.raises(CannotWatch):
        start("recursive")


def test_the_systems_own_warning_is_a_loss(start, root):
    watcher = start("recursive")
    watcher.dispatch(EventsLostEvent(str(root), is_directory=True))
    assert watcher.changed() is None
