"""Cursor, as its documents describe it. Nothing here was checked against Cursor itself."""

import json

from tests.contract.cursor_player import Cursor
from tests.support.session import rule


def begin(world, config=""):
    world.commit({"hookline.toml": config})
    world.hookline("init", "--agent", "cursor")
    return Cursor(world).begin()


def from_its_own_folder(agent, event, **fields):
    """The user's hooks start there."""
    _, payload = agent.documented(event, **fields)
    done = agent.world.run("/bin/sh", "-c", agent.handler(event), stdin="\ufeff" + payload, cwd=agent.settings.parent)
    return agent.hear(done.stdout)


def test_the_project_comes_from_the_workspace(world):
    agent = begin(world, '[guard]\nprotect = ["uv.lock"]\n')
    lock = str(world.write("uv.lock", "x"))
    roots = [str(world.tmp), str(world.project)]
    for tool in ("Write", "Delete"):
        call = {"tool_name": tool, "tool_input": {"file_path": lock}, "cwd": "", "workspace_roots": roots}
        assert from_its_own_folder(agent, "preToolUse", **call).stopped


def test_a_command_is_judged_in_its_working_directory(world):
    agent = begin(world, '[guard]\nprotect = ["/api/uv.lock"]\n')
    world.write("api/uv.lock", "x")
    for folder, stopped in (("api", True), ("", False)):
        arguments = {"command": "echo y > uv.lock", "working_directory": folder}
        assert from_its_own_folder(agent, "preToolUse", tool_name="Shell", tool_input=arguments).stopped == stopped


def test_a_gate_does_not_restart_a_turn_that_the_user_stopped(world):
    agent = begin(world, rule(on="stop", paths="*.py", run="false"))
    agent.edit("a.py", "1\n")
    assert not from_its_own_folder(agent, "stop", status="aborted").stopped
    assert from_its_own_folder(agent, "stop", status="completed").stopped


def test_a_followup_is_not_a_new_turn(world):
    agent = begin(world, rule(on="stop", paths="*.py", run="false", max_blocks=1))
    agent.edit("a.py", "1\n")
    agent.send("prompt", agent.send("stop").model)
    agent.edit("a.py", "2\n")
    assert not agent.send("stop").stopped


def test_its_settings_have_the_documented_form_and_go_with_uninstall(world):
    settings = begin(world).settings
    written = json.loads(settings.read_text())
    assert written["version"] == 1 and set(written["hooks"]["stop"][0]) == {"command", "timeout", "loop_limit"}
    world.hookline("uninstall")
    assert not settings.exists()


def test_init_leaves_a_broken_file_alone(world):
    settings = world.write(world.home / ".cursor/hooks.json", "{broken")
    done = world.hookline("init", "--agent", "cursor", "--yes", check=False)
    assert done.returncode and "not valid JSON" in done.stderr and settings.read_text() == "{broken"


def test_status_says_that_it_was_not_run(world):
    begin(world)
    assert "Cursor: hookline follows its documents, and has not been run under it" in world.hookline("status").stdout


def test_a_plain_init_gives_no_file_to_a_user_without_it(world):
    world.hookline("init", "--yes")
    assert not (world.home / ".cursor").exists()
