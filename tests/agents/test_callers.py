"""Other agents run Claude Code's handlers too."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookline.agents import AGENTS
from hookline.engine.callers import true_caller
from tests.contract.copilot_player import Copilot
from tests.contract.cursor_player import Cursor
from tests.support.world import PAYLOADS, Reply, captured

PROTECT = '[guard]\nprotect = ["uv.lock"]\n'


def init(world, config, *agents):
    world.commit({"hookline.toml": config})
    world.hookline("init", *(word for agent in agents for word in ("--agent", agent)))
    world.write("README.md", "unsaved\n")


def vs_code(world, event="PreToolUse", **fields):
    """As its documents give it."""
    common = {"timestamp": "2026-02-09T10:30:00.000Z", "cwd": str(world.project), "session_id": "editor"}
    return json.dumps(common | {"hook_event_name": event, "transcript_path": "/chat/editor.json"} | fields)


def vs_code_call(world, tool, **arguments):
    return world.send("claude", "PreToolUse", vs_code(world, tool_name=tool, tool_input=arguments, tool_use_id=tool))


@pytest.mark.parametrize("sender", ["claude", "copilot"])
def test_every_captured_payload_is_traced_to_its_sender(sender):
    paths = list(PAYLOADS.glob(f"{sender}/payloads/*.json"))
    found = {true_caller(AGENTS[handler], path.read_bytes()).name for path in paths for handler in ("claude", sender)}
    assert found == {sender}


def test_a_new_field_does_not_make_claude_code_a_stranger():
    payload = json.dumps(captured("claude", "PreToolUse.Bash", timestamp="2027-01-01T00:00:00Z"))
    assert true_caller(AGENTS["claude"], payload.encode()).name == "claude"


@pytest.mark.parametrize("player", [Copilot, Cursor])
def test_claude_codes_handler_answers_and_records_the_true_caller(world, player):
    init(world, PROTECT, "claude")
    agent = player(world)
    calls = [
        ("shell", "git reset --hard"),
        ("edit", str(world.project / "uv.lock")),
        ("read", str(world.write(".env", "KEY=made-up\n"))),
    ]
    for kind, subject in calls:
        _, payload = agent.payload(f"before {kind}", kind, subject)
        assert agent.hear(world.send("claude", "PreToolUse", payload, env={"CLAUDECODE": "1"}).stdout).stopped
    assert [row["agent"] for row in world.rows("log")] == [agent.name] * 3


def test_inherited_variables_do_not_decide(world):
    init(world, "", "claude")
    outer = {"COPILOT_CLI": "1", "COPILOT_PROJECT_DIR": "/", "CURSOR_VERSION": "3", "CURSOR_PROJECT_DIR": "/"}
    assert world.before_shell("git reset --hard", env=outer).decision == "block"
    assert [row["agent"] for row in world.rows("log")] == ["claude"]


@pytest.mark.parametrize("player", [Copilot, Cursor])
@pytest.mark.parametrize("workers", [1, 2])
def test_an_event_that_reaches_two_handlers_is_answered_once(world, player, workers):
    init(world, "", "claude", player.name)
    agent = player(world).begin()
    for number in range(4):
        event, payload = agent.payload("before shell", str(number), "git reset --hard")
        handlers = [agent.handler(event), world.installed_command("claude", "PreToolUse")][:: (-1) ** number]
        with ThreadPoolExecutor(workers) as pool:
            runs = [pool.submit(world.run, "/bin/sh", "-c", handler, stdin=payload) for handler in handlers]
        assert sorted(agent.hear(run.result().stdout).stopped for run in runs) == [False, True]
    assert len([row for row in world.rows("log") if row.get("command")]) == 4


def test_a_handler_that_is_installed_but_does_not_run_silences_nothing(world):
    init(world, "", "claude", "copilot")
    agent = Copilot(world)
    assert agent.send("before shell", "git reset --hard").stopped
    for _ in range(2):
        _, payload = agent.payload("before shell", "", "git reset --hard")
        assert agent.hear(world.send("claude", "PreToolUse", payload).stdout).stopped


def test_an_unknown_caller_is_judged_by_its_arguments_and_told_once(world):
    init(world, PROTECT, "claude")
    first = vs_code_call(world, "run_in_terminal", command="ls")
    assert first.decision == "pass" and "does not know the agent" in first.message and first.message in first.context
    assert vs_code_call(world, "read_file", filePath="README.md").stdout == ""

    world.write(".env", "KEY=made-up\n")
    patch = "*** Begin Patch\n*** Add File: uv.lock\n+x\n*** End Patch\n"
    harmful = [
        vs_code_call(world, "run_in_terminal", command="git reset --hard"),
        vs_code_call(world, "read_file", filePath=".env"),
        vs_code_call(world, "editFiles", files=["uv.lock"]),
        vs_code_call(world, "multi_replace_string_in_file", replacements=[{"filePath": "uv.lock"}]),
        vs_code_call(world, "apply_patch", input=patch),
    ]
    assert [(reply.decision, reply.message) for reply in harmful] == [("block", "")] * 5
    assert {row["agent"] for row in world.rows("log")} == {"unknown"}
    assert "unknown" in world.hookline("log").stdout


@pytest.mark.parametrize(
    "fields",
    [
        {"timestamp": "1", "sessionId": "s", "hookEventName": "PreToolUse", "tool_name": "run_in_terminal"},
        {"timestamp": "1", "session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "run_in_terminal"},
        {"session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "exec"},
    ],
)
def test_other_forms_of_payload_do_not_pass_either_handler(world, fields):
    init(world, "", "claude", "copilot")
    for number, handler in enumerate(
        [world.installed_command("claude", "PreToolUse"), Copilot(world).handler("PreToolUse")]
    ):
        call = {"cwd": str(world.project), "tool_input": {"command": f"git reset --hard # {number}"}}
        done = world.run("/bin/sh", "-c", handler, stdin=json.dumps(fields | call))
        assert Reply(0, done.stdout, "").decision == "block"


def test_an_unknown_caller_is_not_trusted_to_ask(world):
    init(world, '[guard]\nask = ["make deploy"]\n', "claude")
    reply = vs_code_call(world, "run_in_terminal", command="make deploy")
    assert reply.decision == "block"
    code = re.search(r"hl-\w+", reply.message)[0]
    world.send("claude", "UserPromptSubmit", vs_code(world, "UserPromptSubmit", prompt=code))
    assert vs_code_call(world, "run_in_terminal", command="make deploy").decision == "pass"


def test_only_a_new_shared_file_gets_commands_for_powershell(world):
    def handlers(name):
        hooks = json.loads((world.project / ".claude" / name).read_text())["hooks"]
        return {event: groups[0]["hooks"][0] for event, groups in hooks.items()}

    world.init("", "--shared")
    shared, local = handlers("settings.json"), handlers("settings.local.json")
    assert shared["PreToolUse"] == local["PreToolUse"] | {"powershell": "exit 0"}
    assert "does not run on Windows" in shared["SessionStart"]["powershell"]
    assert "Nothing changed" in world.hookline("init").stdout

    world.write(".claude/settings.json", (world.project / ".claude/settings.local.json").read_text())
    assert "Nothing changed" in world.hookline("init").stdout
