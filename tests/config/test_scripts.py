"""The trusted rules go to every branch, but their scripts do not."""

import pytest

from hookline.config.scripts import scripts_of
from tests.support.session import Session, rule


@pytest.mark.parametrize(
    ("run", "scripts"),
    [
        ("./x {files}", ["/r/web/x"]),
        ("bash -eo pipefail s/x", ["/r/web/s/x"]),
        (". ./x.sh && cd .. && uv run python t/x.py", ["/r/web/x.sh", "/r/t/x.py"]),
        ('"$HOOKLINE_ROOT"/x', ["/r/x"]),
        ("sh -c 'ruff check x.py'; python -m a.b; $OTHER/x", []),
    ],
)
def test_the_scripts_of_a_command(run, scripts):
    assert list(scripts_of(run, "/r/web", "/r", "/h")) == scripts


def with_script(world, run="sh check.sh", on="stop"):
    world.git("branch", "old")
    world.commit({"check.sh": "exit 1\n"})
    world.init(rule(on=on, run=run))


def stop_outcomes(world):
    return [row["outcome"] for row in world.rows("log") if row["event"] == "Stop"]


@pytest.mark.parametrize("run", ["sh check.sh", "./check.sh | cat"])
def test_on_an_old_branch_the_user_is_told_and_it_is_no_pass(world, agent, run):
    with_script(world, run)
    session = Session(world, agent)
    session.shell("git switch old")
    session.edit("a.py", "x")
    reply = session.stop()
    assert reply.decision == "pass" and "could not run: this branch does not have check.sh" in reply.message
    assert stop_outcomes(world) == ["error"]


def test_a_commit_on_an_old_branch_is_put_to_the_user(world):
    with_script(world, on="commit")
    world.git("switch", "old")
    world.write("a.py", "x")
    reply = Session(world).ask("git add a.py && git commit -m x")
    assert reply.decision == "ask" and "does not have check.sh" in reply.reason


def test_a_new_worktree_lacks_an_uncommitted_script(world):
    world.init()
    world.write("check.sh", "exit 1\n")
    world.write("hookline.toml", rule(on="stop", run="sh check.sh"))
    world.hookline("trust")
    session = Session(world, cwd=world.worktree())
    session.edit("a.py", "x")
    assert "does not have check.sh" in session.stop().message


@pytest.mark.parametrize("command", ["rm check.sh", "mv check.sh x", "git rm -q check.sh && git commit -qm x"])
def test_deleting_the_script_is_no_way_past_the_gate(world, command):
    with_script(world)
    world.worktree()
    session = Session(world)
    session.edit("a.py", "x")
    session.script(command)
    assert session.stop().decision == "block"


def test_nor_is_deleting_an_uncommitted_script(world):
    with_script(world)
    world.git("switch", "old")
    world.write("check.sh", "exit 1\n")
    session = Session(world)
    session.edit("a.py", "x")
    session.script("rm check.sh")
    assert session.stop().decision == "block"


@pytest.mark.parametrize(
    ("run", "outcome"),
    [
        ("if [ -f check.sh ]; then sh check.sh; fi", "pass"),
        ("echo true > check.sh && sh check.sh", "pass"),
        ("false && ./never-built", "block"),
        ("deps/lint", "block"),
    ],
)
def test_other_missing_programs_are_the_commands_own_business(world, run, outcome):
    world.commit({".gitignore": "deps/\n"})
    world.write("deps/lint", "")
    with_script(world, run)
    world.git("worktree", "add", tree := world.base / "old", "old")
    session = Session(world, cwd=tree)
    session.edit("a.py", "x")
    session.stop()
    assert stop_outcomes(world) == [outcome]
