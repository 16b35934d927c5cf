"""What a script destroys under the real agents is reported, and comes back. Scripts touch only the scratch project."""

import re
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.rig import Shell, run_agent
from tests.support.session import rule

pytestmark = pytest.mark.agents

TIDY = "rm -r notes .env dev.db\ngit checkout -q -- app.py\n"
LOST = ("notes/設計 メモ.md", "notes/try.sh", ".env", "dev.db", "app.py")


@pytest.fixture(params=["warm", "cold"])
def begin(request, world):
    """Sets hookline up, with a resident or with a fresh process for each hook."""
    is_warm = request.param == "warm"
    if not is_warm:
        world.env["HOOKLINE_RESIDENT"] = "0"

    def begin(config=""):
        world.init(config)
        if is_warm:
            world.warm()

    yield begin
    assert bool(world.resident_pid()) == is_warm


@pytest.fixture
def work(world, begin):
    """The user's work that git cannot restore, as it was before the agent started."""
    begin()
    world.commit({".gitignore": ".env\n*.db\n", "app.py": "print(1)\n", "tidy.sh": TIDY})
    world.write("app.py", "print(2)\n").chmod(0o640)
    world.write("notes/設計 メモ.md", "\ufeff唯一のコピー\r\n")
    world.write("notes/try.sh", "echo try\n").chmod(0o755)
    world.write(".env", "COLOUR=marigold\n").chmod(0o600)
    with closing(sqlite3.connect(world.project / "dev.db")) as database:
        database.executescript("CREATE TABLE orders (data); INSERT INTO orders VALUES (randomblob(100000));")
    return state_of(world)


def state_of(world):
    paths = [world.project / name for name in LOST]
    return {path: (path.read_bytes(), path.stat().st_mode) for path in paths if path.exists()}


def is_tidied(world):
    return [content for content, _ in state_of(world).values()] == [b"print(1)\n"]


def told(run, opening):
    """The one message to the model that has this opening, up to the end of its undo line."""
    (message,) = re.findall(rf"{re.escape(opening)}.*?`hookline undo --id \d+`", str(run.requests[-1]))
    return message


def undo_arguments(message):
    return re.search(r"`hookline (undo --id \d+)`", message)[1].split()


def as_agent(*arguments):
    return Shell(shlex.join([str(Path(sys.executable).with_name("hookline")), *arguments]))


@pytest.mark.parametrize("status", [0, 3])
def test_the_model_is_told_what_a_script_destroyed_and_undo_restores_it(world, agent, work, status):
    world.commit({"tidy.sh": f"{TIDY}exit {status}\n"})
    run = run_agent(agent, world.project, world.env, [Shell("sh tidy.sh")])
    assert is_tidied(world), run.results
    message = told(run, "hookline history:")
    assert [name for name in LOST if name not in message] == []
    assert not run.model_saw("marigold")

    world.hookline(*undo_arguments(message))
    assert state_of(world) == work


def test_a_plain_undo_passes_over_later_calls_that_changed_nothing(world, agent, work):
    world.commit({"check.sh": "ls\n"})
    run_agent(agent, world.project, world.env, [Shell("sh tidy.sh"), Shell("sh check.sh"), Shell("git status")])
    assert is_tidied(world)
    world.hookline("undo")
    assert state_of(world) == work


def test_the_agent_undoes_its_own_call(world, agent, work):
    def take_back():
        assert is_tidied(world)
        (call,) = world.rows("history")
        return as_agent("undo", "--id", str(call["id"]))

    run = run_agent(agent, world.project, world.env, [Shell("sh tidy.sh"), take_back])
    assert len(run.results) == 2 and state_of(world) == work, run.results
    assert run.model_saw("hookline history: this call deleted") == 1


def test_the_agent_cannot_undo_the_call_of_another_session(world, agent, work):
    first = run_agent(agent, world.project, world.env, [Shell("sh tidy.sh")])
    arguments = undo_arguments(told(first, "hookline history:"))
    second = run_agent(agent, world.project, world.env, [as_agent(*arguments), as_agent("undo")])
    assert is_tidied(world), second.results
    assert "only the calls of that agent's own session" in second.results[0]

    world.hookline(*arguments)
    assert state_of(world) == work


def test_the_model_is_told_when_a_program_changes_a_protected_file(world, agent, begin):
    begin('[guard]\nprotect = ["schema.sql"]\n')
    world.commit({"schema.sql": "old\n", "generate.sh": "echo new > schema.sql\n"})
    run = run_agent(agent, world.project, world.env, [Shell("sh generate.sh")])
    assert (world.project / "schema.sql").read_text() == "new\n"
    message = told(run, "hookline guard (protect):")
    assert "schema.sql" in message

    world.hookline(*undo_arguments(message))
    assert (world.project / "schema.sql").read_text() == "old\n"


def test_an_edit_rule_gets_what_a_script_wrote(world, agent, begin):
    begin(rule("lint", on="edit", paths="*.py", run="! grep -H BAD {files}"))
    world.commit({"old.py": "BAD\n", "generate.sh": "echo BAD > 'new one.py'; echo BAD > other.txt\n"})
    run = run_agent(agent, world.project, world.env, [Shell("sh generate.sh")])
    assert run.model_saw("new one.py:BAD") == 1
    assert not run.model_saw("old.py:BAD") and not run.model_saw("other.txt:BAD")
