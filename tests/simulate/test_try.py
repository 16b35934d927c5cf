import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.doctor.setups import group, inline, settings, write

GUARD = 'if grep -q "rm -"; then echo "消さないで" >&2; exit 2; fi'


def put(world, files):
    write(world.project, world.home, files)


def test_it_runs_the_hooks_and_never_the_command(world, agent):
    put(world, inline("PreToolUse Bash", GUARD, agent))
    [row] = world.rows("try", "bash", "rm -f README.md")
    assert (row["agent"], row["decision"], row["model"]) == (agent, "block", "消さないで")
    assert "No hook matches" in world.hookline("try", "stop").stdout
    assert "The model sees    nothing" in world.hookline("try", "bash", "touch made").stdout
    assert not (world.project / "made").exists()


def test_expect_makes_it_a_test(world):
    put(world, inline("PreToolUse Bash", GUARD.replace("exit 2", "exit 1")))
    done = world.hookline("try", "bash", "rm -r x", "--expect", "block", check=False)
    assert done.returncode == 1 and "Expected block, but Claude Code would pass" in done.stderr
    assert "a failure, and not a block" in done.stdout


def test_one_reply_can_mean_two_things(world):
    own = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": "Sure?"}
    command = f"echo '{json.dumps({'hookSpecificOutput': own})}'"
    put(world, inline("PreToolUse Edit|Write", command) | inline("PreToolUse Edit|Write", command, "codex"))
    assert {row["agent"]: row["decision"] for row in world.rows("try", "edit", "a.py")} == {
        "claude": "ask",
        "codex": "pass",
    }


def test_each_agent_runs_a_hook_in_its_own_directory_and_environment(world, agent):
    put(world, inline("UserPromptSubmit", 'echo "$PWD|$CLAUDE_PROJECT_DIR|$HOOKLINE_TRY"', agent) | {"sub/a": ""})
    [row] = world.rows("try", "prompt", "hi", "--cwd", "sub", env={"CLAUDE_PROJECT_DIR": "/elsewhere"})
    expected = {"claude": f"{world.project}/sub|{world.project}|1", "codex": f"{world.project}||1"}
    assert row["model"] == expected[agent]


def test_a_payload_comes_from_a_name_a_file_or_stdin(world):
    put(world, inline("SessionEnd clear", "cat >&2"))
    [row] = world.rows("try", "SessionEnd", "clear", "--set", "extra.count=3")
    assert json.loads(row["hooks"][0]["stderr"])["extra"] == {"count": 3}
    world.write("saved.json", "\ufeff" + json.dumps(row["payload"]))
    assert world.rows("try", "saved.json")[0]["payload"]["extra"] == {"count": 3}
    assert world.rows("try", "-", stdin=json.dumps(row["payload"] | {"reason": "other"}))[0]["hooks"] == []


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["PreTooluse"], 'Did you mean "PreToolUse"'),
        (["bash"], "hookline try bash COMMAND"),
        (["README.md"], "README.md is not JSON"),
        (["Notification", "--agent", "codex"], 'Codex has no event "Notification"'),
    ],
)
def test_a_mistake_is_named(world, args, message):
    assert message in world.hookline("try", *args, check=False).stderr


def test_a_hook_that_times_out_lets_the_call_through_unless_it_fails_closed(world):
    for option, decision in (("continue", "pass"), ("block", "block")):
        put(world, inline("PreToolUse", "sleep 30; exit 2", timeout=0.2, onFailure=option))
        [row] = world.rows("try", "bash", "ls")
        assert (row["decision"], row["hooks"][0]["timed_out"]) == (decision, True)


def test_a_skipped_file_is_pointed_out(world):
    put(world, settings({"PreToolUse": [group(GUARD), group(timeout="5")]}))
    [row] = world.rows("try", "bash", "rm -r x")
    assert row["decision"] == "pass" and "is skipped" in row["notices"][0]


def test_an_http_handler_is_called(world):
    class Server(BaseHTTPRequestHandler):
        def do_POST(self):
            prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["prompt"]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"decision": "block", "reason": f"No {prompt}"}).encode())

    with HTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        put(world, inline("UserPromptSubmit", type="http", url=f"http://127.0.0.1:{server.server_port}"))
        [row] = world.rows("try", "prompt", "deploys")
    assert (row["decision"], row["person"], row["model"]) == ("block", "No deploys", "")


def test_hooklines_own_hook_answers_and_leaves_no_mark(world):
    world.init('[guard]\nblock = ["npm publish"]\n')
    rows = world.rows("try", "bash", "npm publish")
    assert [(row["decision"], row["problems"]) for row in rows] == [("block", [])] * 2
    assert "npm publish" not in world.hookline("log", "--json", check=False).stdout


@pytest.mark.parametrize(
    ("args", "cause"),
    [(("start", "resumed"), '"resume"'), (("stop", "--after"), "--after goes with"), (("a.json",), '"Stop"')],
)
def test_an_event_that_no_agent_sends_cannot_pass(world, args, cause):
    world.write("a.json", '{"hook_event_name": "Stopp"}')
    done = world.hookline("try", *args, "--expect", "pass", check=False)
    assert done.returncode and cause in done.stderr
