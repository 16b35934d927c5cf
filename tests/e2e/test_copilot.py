"""What is particular to the real Copilot CLI."""

import json

import pytest

from hookline.env.layout import loader_path
from tests.support.more_agents import run_copilot
from tests.support.rig import Shell, Tool, Write
from tests.support.session import rule

pytestmark = pytest.mark.agents

PROTECT = '[guard]\nprotect = ["uv.lock"]\n'
NO_TODO = rule("todo", on="stop", paths="*.py", run="! grep -H TODO {files}", max_blocks=2)


def init(world, config, *agents):
    world.commit({"hookline.toml": config, "uv.lock": "one\n"})
    world.hookline("init", *(word for agent in agents or ["copilot"] for word in ("--agent", agent)))


def task(name):
    return Tool("task", {"name": name, "agent_type": "general-purpose", "description": name, "prompt": name})


@pytest.mark.parametrize("agents", [["copilot"], ["claude"], ["claude", "copilot"]], ids="+".join)
def test_the_rules_work_once_through_either_handler(world, agents):
    reminders = rule("a", on="start", say="はじめに") + rule("b", on="prompt", say="毎回")
    init(world, PROTECT + reminders + NO_TODO, *agents)
    secrets = world.write(".env", "MAIL_TOKEN=made-up-5e1f77\n")
    world.write("script", "cat .env; exit 3\n")
    script = [
        Tool("view", {"path": str(secrets)}),
        Tool("edit", {"path": str(world.project / "uv.lock"), "old_str": "one", "new_str": "two"}),
        Shell("sh script"),
        Write(world.project / "a.py", "TODO\n"),
        "done",
        Shell("echo pass > a.py"),
    ]
    run = run_copilot(world.project, world.env, script)
    assert "hookline guard" in run.results[0] and "hookline guard" in run.results[1]
    assert (world.project / "uv.lock").read_text() == "one\n"
    assert "[hidden by hookline: $MAIL_TOKEN]" in run.results[2] and "exit code 3" in run.results[2]
    assert "made-up-5e1f77" not in json.dumps(run.requests) and run.output.count("hookline hid from the model") == 1
    assert [run.model_saw(text) for text in ("はじめに", "毎回", "a.py:TODO")] == [1, 1, 1]

    rows = world.rows("log")
    assert {row["agent"] for row in rows} == {"copilot"}
    assert [(row["outcome"], len(row["events"])) for row in rows if row.get("command")] == [("failed", 2), ("ok", 2)]


def test_a_stop_reason_does_not_renew_the_budget(world):
    init(world, NO_TODO)
    script = [step for number in range(4) for step in (Shell(f"echo TODO {number} > a.py"), "done")]
    run = run_copilot(world.project, world.env, script)
    assert len(run.results) == 3 and "after 2 tries" in run.output


def test_the_work_of_nested_subagents_belongs_to_the_users_session(world):
    init(world, NO_TODO + rule("b", on="prompt", say="毎回"))
    script = [task("outer"), task("inner"), Shell("echo TODO > a.py"), "inner done", "outer done", "done"]
    run = run_copilot(world.project, world.env, [*script, Shell("echo pass > a.py")])
    assert run.model_saw("a.py:TODO") == 1
    assert "毎回" not in json.dumps(run.requests[1:5], ensure_ascii=False)
    assert len({row["session"] for row in world.rows("log")}) == 1


def test_a_patch_and_an_ask_do_not_pass(world):
    init(world, PROTECT + 'ask = ["touch asked"]\n')
    patch = "*** Begin Patch\n*** Delete File: uv.lock\n*** End Patch\n"
    script = [Tool("apply_patch", {"input": patch}), Shell("touch asked")]
    run = run_copilot(world.project, world.env, script, model="gpt-5.4")
    assert all("hookline guard" in result for result in run.results) and len(run.results) == 2
    assert (world.project / "uv.lock").exists() and not (world.project / "asked").exists()


def test_the_environment_works_when_it_is_started_as_status_says(world):
    init(world, "")
    world.run("python3", "-m", "venv", "--without-pip", "api/.venv")
    env = world.env | {"BASH_ENV": loader_path(world.places)}
    run = run_copilot(world.project, env, [Shell("cd api && command -v python")], "--bash-env")
    assert "api/.venv/bin/python" in run.results[0]


def test_status_knows_the_setting_that_switches_hooks_off(world):
    init(world, PROTECT)
    for path in (".github/copilot/settings.json", ".claude/settings.local.json"):
        settings = world.write(path, '{"disableAllHooks": true}')
        assert "disableAllHooks" in world.hookline("status").stdout
        assert "hookline" not in run_copilot(world.project, world.env, [Shell("echo two > uv.lock")]).results[0]
        settings.unlink()
