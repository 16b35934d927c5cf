"""What a session may take back, as the record of its real calls shows it."""

import pytest

from tests.support.session import Session


@pytest.fixture
def session(world):
    world.init()
    world.commit({"src/util.py": "1\n", ".gitignore": "build/\n.env\n"})
    return Session(world)


def decisions(session, *commands):
    return [session.ask(command).decision for command in commands]


def test_what_it_delivered_in_an_earlier_turn_is_the_users(session):
    session.edit("src/util.py", "2\n")
    session.edit("probe/try.py", "1\n")
    session.edit(".env", "PORT=1\n")
    lines = ["git checkout -- src/util.py", "git restore .", "rm -r probe", "git clean -fd", "rm .env"]
    assert decisions(session, *lines) == ["pass"] * 5
    session.stop()
    session.prompt()
    assert decisions(session, *lines) == ["ask"] * 5
    session.edit("src/util.py", "3\n")
    assert decisions(session, lines[0]) == ["ask"]


@pytest.mark.parametrize("folder", ["out", "build", "$TMPDIR/aside"])
def test_files_are_followed_from_one_call_to_the_next(world, session, folder):
    world.write("photos/a.png", "only copy")
    session.shell(f"mkdir {folder} && mv photos/* {folder}/")
    assert "a.png" in session.ask(f"rm -r {folder}").reason


def test_output_that_it_made_may_go(session):
    session.script("mkdir out && echo 1 > out/bundle.js")
    assert decisions(session, "rm -r out") == ["pass"]


@pytest.mark.parametrize("folder", ["trial", "scratch/trial", "../trial"])
def test_a_clone_that_it_made_in_this_turn_is_its_own(world, session, folder):
    world.git("clone", "-q", ".", f"{folder}-of-the-user")
    session.shell(f"git clone -q . {folder}")
    lines = [f"git -C {folder} reset --hard", f"rm -rf {folder}"]
    assert decisions(session, *lines) == ["pass", "pass"]
    assert decisions(session, *(line.replace("trial", "trial-of-the-user") for line in lines)) == ["block", "ask"]
    session.stop()
    session.prompt()
    assert decisions(session, *lines) == ["block", "ask"]


def test_a_file_that_it_moved_aside_is_still_the_users(world, session):
    world.write(".env", "PORT=1\n")
    session.shell("mv .env .env.bak")
    assert decisions(session, "rm .env.bak") == ["ask"]
