"""A look with a watcher finds what a scan would. The engine runs in this process, so that faults can be put in."""

import errno
import os
import random
import shutil
from collections import OrderedDict
from pathlib import Path
from unittest import mock

import pytest
from inotify_simple import INotify

from hookline.engine import Request, respond
from hookline.history import changes, watchers
from hookline.history.compare import Comparison
from hookline.history.store import store_beside
from hookline.history.tree import Tree
from hookline.model.change import Evidence
from hookline.storage import Journal
from hookline.system.watching import inotify, recursive
from tests.support.session import Session
from tests.support.world import Reply

WATCHERS = {"inotify": lambda root, _: inotify.InotifyWatcher(root), "recursive": recursive.RecursiveWatcher}
only_inotify = pytest.mark.parametrize("project", ["inotify"], indirect=True)


@pytest.fixture(params=WATCHERS)
def project(request, world, monkeypatch):
    world.init()
    world.commit(dict.fromkeys(("a", "dir/b", "dir/deep/c"), "0\n"))
    journal = Journal(world.places.journal)

    def send(agent, event, payload, **_):
        output = respond(Request(agent, event, os.urandom(8).hex(), world.env, payload.encode()), world.places, journal)
        return Reply(output.status, output.text, "")

    world.send = send
    monkeypatch.setattr(watchers, "_enabled", True)
    monkeypatch.setattr(watchers, "_watches", OrderedDict())
    monkeypatch.setattr(watchers, "watcher_for", WATCHERS[request.param])
    with mock.patch.dict(os.environ, world.env, clear=True):
        yield world
    for watch in watchers._watches.values():
        watch.give_up()
    journal.close()
    store(world).close()


@pytest.fixture
def session(project):
    session = Session(project)
    session.script("true")
    return session


@pytest.fixture
def scans(monkeypatch):
    """The root of each worktree that is gone through as a whole."""
    found, everything = [], Comparison.everything

    def counted(self, quiet=False):
        found.append(self.tree.root)
        everything(self, quiet)

    monkeypatch.setattr(Comparison, "everything", counted)
    return found


def store(world):
    return store_beside(world.places.journal)


def is_watched(world):
    return watchers.existing(store(world).path, str(world.project)).is_working


def evidence(world, name):
    """The session and the evidence of each recorded change of the file."""
    with store(world).transaction() as db:
        found = changes.of_path(Tree.find(db, str(world.project)), f"{world.project}/{name}")
    return [(change.session, change.evidence) for change in found]


def assert_record_is_true(world):
    names = [str(path.relative_to(world.project)) for path in world.project.rglob("*") if path.is_file()]
    names = [name for name in names if not name.startswith(".git/")]
    on_disk = dict(zip(names, world.git("hash-object", "--", *names).split(), strict=True))
    with store(world).transaction() as db:
        tree = Tree.find(db, str(world.project))
        recorded = {
            tree.relative(path): each.version.id for path, each in tree.below(tree.root) if each.version.is_file
        }
    assert recorded == on_disk


def watched_folders(world):
    """According to the kernel. The folders of git and of the agent are left out."""
    descriptor = watchers.existing(store(world).path, str(world.project))._watcher._inotify.fileno()
    lines = Path(f"/proc/self/fdinfo/{descriptor}").read_text().splitlines()
    inodes = [int(line.split()[2].removeprefix("ino:"), 16) for line in lines if line.startswith("inotify")]
    names = {path.stat().st_ino: os.path.relpath(path, world.project) for path in world.base.rglob("*/")}
    return {names[inode] for inode in inodes if not names[inode].startswith((".git", ".claude"))}


@pytest.mark.parametrize(
    "change",
    [
        "mv dir new; mv new/deep new/other",
        "mv dir old; cp -r old dir",
        "rm -r dir; mkdir -p dir/deep; echo 1 > dir/deep/c",
        "mkdir -p x/deep; echo 1 > x/deep/c; mv dir y; mv x dir; mv y x",
        "mv dir ../away; echo 1 > ../away/deep/c; mv ../away dir",
        "rm -r dir; echo 1 > dir; rm a; mkdir a; echo 1 > a/b",
    ],
)
def test_folders_are_followed_without_a_scan(project, session, scans, change):
    session.script(change)
    assert_record_is_true(project)
    session.script("find . -name .git -prune -o -name '[bc]' -type f -print | while read f; do echo 2 >> $f; done")
    assert_record_is_true(project)
    assert not scans
    session.stop()
    assert is_watched(project)


@only_inotify
def test_random_changes_are_followed_without_a_scan(project, session, scans):
    chance = random.Random(13)
    steps = ("mkdir -p {}/{}", "mv -T {} {}", "cp -rT {} {}", "rm -rf {}", "echo {n} > {}/f", "echo {n} > {}")
    places = ("dir", "dir/deep", "x", "x/deep", "x/y", "z")
    for n in range(40):
        session.script(";".join(chance.choice(steps).format(*chance.sample(places, 2), n=n) for _ in range(5)))
        assert_record_is_true(project)
    assert not scans


@only_inotify
@pytest.mark.parametrize(
    "change",
    [
        "echo build/ > .gitignore",
        "git init -q build",
        "touch build/pyvenv.cfg",
        "mv build node_modules",
        "mv build ../away",
    ],
)
def test_a_folder_that_becomes_left_out_gives_its_watches_back(project, session, change):
    session.script("mkdir -p build/x/y dir/node_modules/x")
    assert watched_folders(project) == {".", "dir", "dir/deep", "build", "build/x", "build/x/y"}
    session.script(change)
    assert watched_folders(project) == {".", "dir", "dir/deep"}


def test_a_folder_that_is_no_longer_ignored_is_watched(project, session):
    session.script("echo build/ > .gitignore; mkdir build")
    session.script("rm .gitignore")
    session.script("echo 1 > build/notes")
    assert evidence(project, "build/notes") == [(session.id, Evidence.ALONE)]


@pytest.mark.parametrize(
    "replace",
    ['mv "$here" old; cp -a old "$here"', 'cp -a "$here" new; rm -rf "$here"; mkdir "$here"; cp -a new/. "$here"'],
)
def test_a_replaced_root_is_watched_anew(project, session, replace):
    project.run("bash", "-ec", f"here=$PWD; cd ..; {replace}")
    session.script("echo 1 > dir/b")
    assert evidence(project, "dir/b") == [(session.id, Evidence.ALONE)]
    assert is_watched(project)


def test_a_flood_is_scanned_and_watching_goes_on(project, session, scans):
    end = session.begin("./build.sh")
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
        os.utime(project.project / "a")
        os.utime(project.project / "dir/b")
    project.write("dir/deep/c", "after the flood")
    end()
    session.script("echo 1 > dir/deep/c")
    assert evidence(project, "dir/deep/c") == [(session.id, Evidence.ALONE)] * 2
    assert len(scans) == 1


def test_a_failed_transaction_loses_no_event(project, session):
    project.write("dir/b", "the user's")
    with mock.patch.object(changes, "add", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        assert "No space left" in session.ask("./build.sh").message
    session.edit("a", "1")
    session.script("true")
    assert evidence(project, "dir/b") == [(None, None)]
    assert is_watched(project)


def test_a_write_is_found_under_each_name_of_a_file(project, session):
    session.script("ln a dir/same")
    session.script("echo 1 >> dir/same")
    assert evidence(project, "a") == [(session.id, Evidence.ALONE)]


@pytest.mark.parametrize("is_linked", [False, True])
def test_head_branches_tags_and_stashes_are_followed(project, is_linked):
    root = project.worktree() if is_linked else project.project
    session = Session(project, cwd=root)
    for command in (
        "git branch new/folder/one",
        "git branch new/folder/two",
        "git branch -D new/folder/one",
        "git tag v1; git pack-refs --all",
        "git tag -d v1",
        "for n in 1 2; do echo $n > a; git stash; done",
        "git stash drop 'stash@{1}'",
        "git switch -c new/folder/three",
        "git commit --allow-empty -m 1",
        "git switch --detach HEAD^",
        "git commit --allow-empty -m 2",
    ):
        session.script(command)
        refs = project.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags").split()
        refs += project.git("stash", "list", "--format=refs/stash/%H").split()
        with store(project).transaction() as db:
            tree = Tree.find(db, str(root))
            recorded = [name.decode() for (name,) in db.execute("SELECT name FROM refs WHERE tree = ?", [tree.id])]
        assert (tree.head, sorted(recorded)) == (project.git("rev-parse", "HEAD", cwd=root), sorted(refs)), command


def lose_events(world):
    assert watchers.existing(store(world).path, str(world.project))._watcher.changed()


@pytest.mark.parametrize("check", ["stop", "prompt"])
def test_drill_a_lost_event_is_found_as_unsure_and_ends_the_watcher(project, session, check):
    end = session.begin("./build.sh")
    project.commit({"committed": "1"})
    project.write("dir/b", "1")
    lose_events(project)
    end()
    assert evidence(project, "dir/b") == []
    other = Session(project, "codex", start=False)
    other.begin("./serve.sh")

    getattr(session, check)()
    assert set(evidence(project, "dir/b")) == {(session.id, Evidence.UNWATCHED), (other.id, Evidence.UNWATCHED)}
    with store(project).transaction() as db:
        assert Tree.find(db, str(project.project)).head == project.git("rev-parse", "HEAD")
    session.script("echo 1 > a")
    assert_record_is_true(project)
    assert not is_watched(project)


def test_a_change_during_the_check_was_not_missed(project, session):
    everything = Comparison.everything

    def with_writes(self, quiet=False):
        project.write("a", "before the scan reads it")
        everything(self, quiet)
        project.write("dir/b", "after the scan has read it")

    with mock.patch.object(Comparison, "everything", with_writes):
        session.stop()
    session.script("true")
    assert evidence(project, "a") == evidence(project, "dir/b") == [(None, None)]
    assert is_watched(project)


def test_drill_the_resident_finds_a_write_that_has_no_event(world):
    world.init()
    world.commit({"a": "0\n"})
    os.link(world.project / "a", world.tmp / "same")
    world.warm()
    session = Session(world)
    session.script("echo 1 >> $TMPDIR/same")
    session.stop()
    assert session.owners() == {"a": "unsure"}
    session.script("echo 2 >> $TMPDIR/same")
    assert session.owners() == {"a": "mine"}


@only_inotify
@pytest.mark.parametrize("whose", ["our share", "the system's"])
def test_drill_at_the_limit_of_watches_looks_scan(project, whose, monkeypatch):
    if whose == "our share":
        monkeypatch.setattr(inotify, "LIMIT", str(project.write(project.tmp / "limit", "100\n")))
    session = Session(project)
    session.script("true")
    assert is_watched(project)
    if whose == "the system's":
        monkeypatch.setattr(INotify, "add_watch", mock.Mock(side_effect=OSError(errno.ENOSPC, "No space left")))

    session.script("for n in {1..30}; do mkdir $n; echo $n > $n/file; done")
    assert not is_watched(project) and not inotify._open
    shutil.rmtree(project.project / "29")
    session.script("echo more >> 30/file")
    assert_record_is_true(project)
    assert evidence(project, "30/file") == [(session.id, Evidence.ALONE)] * 2
