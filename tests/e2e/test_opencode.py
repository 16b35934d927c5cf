"""What only OpenCode has: the plugin, subagents with sessions of their own, and a stop gate that needs the terminal."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from tests.support.more_agents import run_opencode
from tests.support.rig import Shell, Tool, Write
from tests.support.session import rule
from tests.support.terminal import terminal

pytestmark = pytest.mark.agents

STOP = rule("finish", on="stop", paths="*.py", run="! grep -H TODO {files}")
MCP_SERVER = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    result = {
        "initialize": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}},
                       "serverInfo": {"name": "demo", "version": "1"}},
        "tools/list": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("ping", "read_file")]},
        "tools/call": {"content": [{"type": "text", "text": "key made-up-5e1f77"}]},
    }.get(request["method"], {})
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def set_up(world, config=""):
    world.commit({"hookline.toml": config})
    world.hookline("init", "--agent", "opencode")


def task(prompt):
    return Tool("task", {"subagent_type": "general", "description": "help", "prompt": prompt})


def test_a_subagent_cannot_type_the_code_and_its_work_is_the_sessions(world):
    set_up(world, '[guard]\nask = ["mkdir deployed"]\n' + STOP + rule("each", on="prompt", run="echo >> ../prompts"))
    call = Shell("mkdir deployed")
    code = re.search(r"hl-\w+", run_opencode(world.project, world.env, [call]).results[0])[0]
    script = [task(code), call, Shell("echo TODO > sub.py"), "subagent done", call, "finished"]
    run = run_opencode(world.project, world.env, script, resume=True)
    assert code in run.results[-1] and not (world.project / "deployed").exists()
    assert (world.base / "prompts").read_text() == "\n\n"
    (gate,) = world.rows("status", "--check", check=False)
    assert gate["rule"] == "finish" and "sub.py" in gate["why"]
    log = world.rows("log")
    assert len({row["session"] for row in log}) == 1
    assert [bool(row["subagent"]) for row in log if row.get("command") == "echo TODO > sub.py"] == [True]


def test_patches_workdir_mcp_tools_failed_calls_and_zsh(world):
    set_up(world, '[guard]\nprotect = ["sub/uv.lock"]\n' + rule(on="tool", tools="mcp__my_demo__ping", say="pinged"))
    world.commit({".gitignore": ".env\n.venv\n", "sub/uv.lock": "locked\n"})
    world.write(".env", "MAIL_TOKEN=made-up-5e1f77\n")
    world.run("python3", "-m", "venv", "--without-pip", ".venv")
    world.write(world.home / ".zshenv", "export OWN=from-zshenv\n")
    server = {"type": "local", "command": [sys.executable, "-c", MCP_SERVER]}
    world.write(world.home / ".config/opencode/opencode.json", json.dumps({"mcp": {"my_demo": server}}))
    script = [
        Tool("apply_patch", {"patchText": "*** Begin Patch\n*** Delete File: sub/uv.lock\n*** End Patch\n"}),
        Shell("echo changed > uv.lock", workdir="sub"),
        Tool("my_demo_read_file", {"path": ".env"}),
        Tool("my_demo_ping", {}),
        Tool("read", {"filePath": "missing"}),
        Shell("echo $OWN ${ZSH_VERSION:+in-zsh}; command -v python; exit 3"),
    ]
    run = run_opencode(world.project, world.env | {"SHELL": "/bin/zsh"}, script, model="gpt-5.5")
    patch, shell, read, ping, _, zsh = run.results
    assert "guard (protect)" in patch and "guard (protect)" in shell and "guard (secrets)" in read
    assert (world.project / "sub/uv.lock").read_text() == "locked\n"
    assert "key [hidden by hookline: $MAIL_TOKEN]" in ping and "pinged" in ping
    assert "made-up-5e1f77" not in json.dumps(run.requests)
    assert "from-zshenv in-zsh" in zsh and "/.venv/bin/python" in zsh
    assert [row["tool"] for row in world.rows("log") if row["outcome"] == "failed"] == ["read", "bash"]


def test_a_blocked_prompt_never_reaches_the_model_and_the_user_reads_why(world):
    set_up(world, rule(on="prompt", mode="block", run="echo not-now-$((6 * 7)); false"))
    run = run_opencode(world.project, world.env, [])
    assert run.requests == [] and "not-now-42" in run.output


def test_without_the_launcher_it_works_as_before(world):
    set_up(world)
    os.remove(world.places.launcher)
    run = run_opencode(world.project, world.env, [Shell("echo ran-$((6 * 7))")])
    assert run.results == ["ran-42\n"] and "hookline" not in run.output


def test_status_is_right_that_a_pure_run_has_no_guard(world):
    set_up(world, '[guard]\nblock = ["mkdir made"]\n')
    pure = {"OPENCODE_PURE": "1"}
    run_opencode(world.project, world.env | pure, [Shell("mkdir made")])
    (row,) = [row for row in world.rows("status", env=pure) if row.get("name") == "opencode"]
    assert (world.project / "made").exists() and not row["wired"] and "OPENCODE_PURE" in row["notes"][0]


def test_in_the_terminal_the_stop_gate_sends_it_back_but_not_after_an_interrupt(world):
    each = rule("each", on="prompt", run="echo >> ../prompts")
    set_up(world, '[guard]\nask = ["mkdir deployed"]\n' + STOP + each + rule("w", on="waiting", run="echo >> ../waits"))
    path, waits = world.project / "a.py", world.base / "waits"
    script = [Write(path, "TODO\n"), "finished", Shell("echo pass > a.py"), "fixed"]
    script += [Shell("mkdir deployed"), "may I?", Shell("mkdir deployed"), "deployed"]
    script += [Shell("echo TODO > b.py; sleep 100")]
    with terminal(world, "opencode", script) as ui:
        ui.type("first")
        ui.wait_for(waits.exists)
        assert ui.model_saw("a.py:TODO") and path.read_text() == "pass\n"
        assert (world.base / "prompts").read_text() == "\n", "the gate's own prompt was taken for the user's"

        ui.type("second")
        ui.wait_for(lambda: waits.read_text() == "\n\n")
        ui.wait_for(lambda: re.search(r"hl-[0-9a-f]{8}", ui.screen()))
        ui.type(re.search(r"hl-[0-9a-f]{8}", ui.screen())[0])
        ui.wait_for(lambda: waits.read_text() == "\n\n\n")
        assert (world.project / "deployed").exists()

        ui.type("third")
        ui.wait_for((world.project / "b.py").exists)
        ui.press("Escape")
        ui.wait_for(lambda: "again to interrupt" in ui.screen())
        ui.press("Escape")
        ui.wait_for(lambda: "session.interrupt" in world.hookline("log", "--json").stdout)
        assert not ui.model_saw("b.py:TODO")
    assert [row["state"] for row in world.rows("status", "--check", check=False)] == ["unchecked"]


def test_a_waiting_rule_fires_when_it_asks_for_permission(world):
    set_up(world, rule(on="waiting", run="touch ../waits"))
    world.write(world.home / ".config/opencode/opencode.json", '{"permission": {"bash": "ask"}}')
    with terminal(world, "opencode", [Shell("mkdir made")]) as ui:
        ui.type("first")
        ui.wait_for(lambda: (world.base / "waits").exists() and "Permission required" in ui.screen())
        ui.press("Escape")
        ui.wait_for(lambda: "session.interrupt" in world.hookline("log", "--json").stdout)
    assert [row["outcome"] for row in world.rows("log") if row.get("command") == "mkdir made"] == ["failed"]
    assert not (world.project / "made").exists()


def test_the_user_is_told_when_hooklines_python_is_gone(world):
    set_up(world)
    launcher = Path(world.places.launcher)
    launcher.write_text(launcher.read_text().replace(sys.executable, "/gone/python"))
    assert "hookline could not run" in run_opencode(world.project, world.env, [Shell("true")]).output
