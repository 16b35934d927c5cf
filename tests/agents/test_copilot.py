import json
import os

import pytest

from hookline.agents import AGENTS
from hookline.agents.base import BadPayload
from hookline.model.answer import Answer
from hookline.model.event import EventKind
from tests.contract.copilot_player import Copilot, read_lines
from tests.support.session import rule
from tests.support.world import captured

COPILOT = AGENTS["copilot"]
PROJECT = "/home/user/project"


def read(name, **fields):
    return COPILOT.parse(name.partition(".")[0], json.dumps(captured("copilot", name, **fields)).encode(), {})


def begin(world, config=""):
    world.commit({"hookline.toml": config})
    world.hookline("init", "--agent", "copilot")
    return Copilot(world).begin()


def test_each_tool_has_its_neutral_form():
    assert read("PreToolUse.Bash").command == "echo hi"
    assert read("PreToolUse.Bash", tool_input={"command": "serve", "mode": "async"}).call.background
    assert read("PreToolUse.Edit").edits == read("PreToolUse.Write").edits == (f"{PROJECT}/a.txt",)
    assert read("PreToolUse.Edit.apply_patch").edits == (f"{PROJECT}/b.txt",)
    assert read("PreToolUse.Read").reads == (f"{PROJECT}/sub/keep",)
    assert read("PreToolUse.Grep").reads == (PROJECT,)
    assert read("PreToolUse.Grep", tool_input={"pattern": "x", "paths": "src"}).reads == (f"{PROJECT}/src",)
    assert read("PreToolUse.demo-ping").call.mcp_tool == "ping"


@pytest.mark.parametrize("tool", ["Bash", "Edit", "Read"])
def test_a_call_without_its_subject_is_a_bad_payload(tool):
    with pytest.raises(BadPayload):
        read(f"PreToolUse.{tool}", tool_input={"renamed": "x"})


def test_a_failure_is_read_from_the_event_or_the_exit_status():
    assert read("PostToolUse.Bash.failed").failed and read("PostToolUseFailure.Read").failed
    assert not read("PostToolUse.Bash").failed


def test_a_subagent_neither_types_a_prompt_nor_ends_the_turn():
    for name in ("UserPromptSubmit", "Stop"):
        event = read(f"{name}.in-subagent")
        assert (event.kind, event.prompt, event.session) == (EventKind.OTHER, None, read(name).session)
    assert read("PreToolUse.Bash.in-subagent").session == read("SubagentStart").session == read("Stop").session


def test_a_message_is_a_short_line_before_the_answer():
    output = COPILOT.render(read("PreToolUse.Bash"), Answer("block", "だめ", message="é\n" * 9000))
    message, answer = read_lines(output.text)
    assert message.startswith("é\né") and len(output.text.splitlines()[0]) < 16_000
    assert (output.status, answer) == (0, {"permissionDecision": "deny", "permissionDecisionReason": "だめ"})


def test_an_objection_after_a_call_leaves_its_result_alone():
    output = COPILOT.render(read("PostToolUse.Write"), Answer("block", "lint failed"))
    assert json.loads(output.text) == {"additionalContext": "lint failed"}


def test_a_search_is_judged_by_all_of_its_paths(world):
    agent = begin(world)
    world.write(".env", "KEY=made-up\n")
    for paths, stopped in ((["README.md", ".env"], True), (["README.md", "hookline.toml"], False)):
        arguments = {"pattern": "KEY", "paths": paths, "output_mode": "content"}
        assert agent.send_raw(*agent.captured("PreToolUse.Grep", tool_input=arguments)).stopped == stopped


def test_a_subagents_prompt_does_not_renew_the_stop_budget(world):
    agent = begin(world, rule(on="stop", paths="*.py", run="false", max_blocks=1))
    agent.edit("a.py", "1\n")
    assert agent.send("stop").stopped
    agent.send_raw(*agent.captured("UserPromptSubmit.in-subagent", session_id="sub", parent_agent_id=agent.session))
    agent.edit("a.py", "2\n")
    assert not agent.send("stop").stopped


def test_it_is_silent_where_init_has_not_run(world):
    begin(world)
    world.git("init", "-q", other := world.base / "other")
    assert Copilot(world, other).begin().send("before shell", "git reset --hard") == (False, "", "")
    assert world.rows("log", cwd=other) == []


@pytest.mark.parametrize("damage", ["no python", "no launcher", "failing launcher"])
def test_a_broken_hookline_locks_no_project(world, damage):
    agent = begin(world)
    world.close()
    world.env["HOOKLINE_RESIDENT"] = "0"
    with open(world.places.launcher) as file:
        script = file.read()
    if damage == "no launcher":
        os.remove(world.places.launcher)
    else:
        broken = script.replace("hl_python=", "hl_python=/gone") if damage == "no python" else "#!/bin/sh\nexit 1\n"
        world.write(world.places.launcher, broken)
    heard = agent.send("before shell", "ls")  # The player also demands exit status 0.
    assert not heard.stopped and ("could not run" in heard.user) == (damage == "no python")


def test_status_names_what_is_missing_and_what_switches_hooks_off(world):
    def row():
        return next(row for row in world.rows("status") if row.get("name") == "copilot")

    begin(world)
    settings = world.write(".github/copilot/settings.json", '{\n// "disableAllHooks": true\n}')
    assert row()["wired"] and "--bash-env" in " ".join(row()["notes"])
    world.write(settings, '{"disableAllHooks": true}')
    assert not row()["wired"] and "disableAllHooks" in row()["notes"][0]


def test_a_plain_init_sets_it_up_only_for_a_user_who_has_it(world):
    world.hookline("init", "--yes")
    assert not (world.home / ".copilot").exists()
    world.hookline("uninstall")
    (world.home / ".copilot").mkdir()
    world.hookline("init", "--yes")
    assert Copilot(world).settings.exists()
