"""Files that a simpler record would lose."""

import os
import re

import pytest

from tests.history.inside import copied
from tests.support.session import Session


def undo(world, *args):
    return world.hookline("undo", *args, check=False)


def content(world, name):
    return (world.project / name).read_bytes()


@pytest.mark.parametrize(
    ("attribute", "text"),
    [("filter=strip", b"code\noutput: 42\n"), ("text=auto", b"one\r\ntwo\n"), ("text eol=crlf", b"one\r\ntwo\r\n")],
)
def test_a_file_that_git_calls_clean_comes_back_byte_for_byte(world, attribute, text):
    world.git("config", "filter.strip.clean", "sed /^output/d")
    world.commit({f"many/{number}": "x" for number in range(400)} | {".gitattributes": f"book {attribute}\n"})
    world.commit({"book": text})
    world.init()
    Session(world).script("rm book")
    assert undo(world).returncode == 0 and content(world, "book") == text


def test_a_write_through_another_hard_link_is_copied_before_the_next_call(world, mode):
    world.init()
    mode()
    os.link(world.write("notes", "old"), world.tmp / "link")
    session = Session(world)
    session.script("true")
    (world.tmp / "link").write_text("newer")
    session.script("rm notes")
    assert undo(world).returncode == 0 and content(world, "notes") == b"newer"


def test_a_folder_that_is_replaced_by_a_clone_can_be_restored(world, mode):
    world.init()
    mode()
    world.write("lib/notes.md", "mine")
    assert "lib/notes.md" in Session(world).script("rm -rf lib; git clone -q . lib").message
    undo(world)
    assert content(world, "lib/notes.md") == b"mine"


def test_a_new_repository_around_existing_files_is_no_change_to_them(world, mode):
    world.init()
    mode()
    world.write("lib/notes.md", "mine")
    assert Session(world).script("git init -q lib").stdout == "" and world.rows("history") == []


def test_hand_written_and_secret_files_among_build_output_are_kept(world, mode):
    world.commit({".gitignore": "bin/\nbuild/\nout/\n"})
    world.init()
    mode()
    for name in ("build/.env", "build/app.o", "out/results.csv"):
        world.write(name, f"in {name}")
    session = Session(world)
    session.edit("bin/my.sh", "by hand")
    session.shell("echo typed > bin/other.sh")
    assert b"typed\n" in copied(world)
    session.prompt()
    session.shell("rm out/results.csv")
    assert "build/.env" in session.script("rm -rf bin build").message
    undo(world, "--turn")
    assert [content(world, name) for name in ("bin/my.sh", "build/.env")] == [b"by hand", b"in build/.env"]
    assert content(world, "out/results.csv") == b"in out/results.csv" and b"in build/app.o" not in copied(world)


def test_a_calls_output_does_not_push_out_what_it_deleted(world):
    world.write(world.places.user_config, "[history]\nmax_total_mb = 5\n")
    world.init()
    world.write("notes", "mine")
    session = Session(world)
    session.script("rm notes; for n in 1 2 3 4 5 6; do head -c 1000000 /dev/urandom > big$n; done")
    session.script("head -c 1000000 /dev/urandom > big1")
    undo(world, "notes")
    assert content(world, "notes") == b"mine"


def test_a_linked_worktree_inside_is_copied_but_its_changes_are_not_the_calls(world, mode):
    world.commit({".gitignore": ".worktrees/\n"})
    world.init()
    mode()
    world.git("worktree", "add", "-q", ".worktrees/a")
    session = Session(world)
    end = session.begin("./x.sh")
    world.write(".worktrees/a/wip", "the user's")
    assert end().stdout == "" and world.rows("history", cwd=".worktrees/a") == []
    told = session.script("rm -rf .worktrees").message
    assert ".worktrees/a/wip" in told
    undo(world, "--id", re.search(r"--id (\d+)", told)[1])
    assert content(world, ".worktrees/a/wip") == b"the user's"


def test_after_an_unfinished_call_plain_undo_restores_but_removes_nothing(world):
    world.init()
    world.write("notes", "mine")
    session = Session(world)
    session.begin("make deploy")
    (world.project / "notes").unlink()
    world.write("essay.md", "the user's")
    told = session.prompt().message
    assert "notes" in told and "may have been the user" in told
    done = undo(world)
    assert done.returncode == 1 and "--id" in done.stdout + done.stderr
    assert (content(world, "notes"), content(world, "essay.md")) == (b"mine", b"the user's")


def test_an_unsure_loss_is_told_as_unsure(world):
    world.init()
    world.write("dev.db", "rows")
    end = Session(world).begin("npm test")
    (world.project / "dev.db").unlink()
    assert "while this call ran, something deleted" in end().context


def test_what_tools_remove_in_their_ordinary_work_is_not_told(world, mode):
    world.commit({".gitignore": "dist/*\nreports/\n", "dist/.gitkeep": ""})
    world.init()
    mode()
    for name in ("dist/app.js", "reports/junit.xml", "dev.db-wal"):
        world.write(name, f"in {name}")
    assert Session(world).script("rm dist/app.js reports/junit.xml dev.db-wal").stdout == ""
    assert b"in dist/app.js" not in copied(world)
