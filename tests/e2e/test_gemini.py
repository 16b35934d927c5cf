"""What is particular to the real Gemini CLI. `test_every_agent.py` has what all agents share."""

import json
import re
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.more_agents import _gemini_model, _program, _with_node, run_gemini, sign_in_to_gemini
from tests.support.rig import Shell, Tool, Write
from tests.support.session import rule
from tests.support.terminal import Terminal

pytestmark = pytest.mark.agents


def init(world, config="", stop_hook=""):
    sign_in_to_gemini(world.home)
    path = world.home / ".gemini/settings.json"
    settings = json.loads(path.read_text())
    if stop_hook:
        settings["hooks"] = {"AfterAgent": [{"hooks": [{"type": "command", "command": stop_hook}]}]}
    path.write_text(f"// 自分の設定\n{json.dumps(settings, indent=2)}\n")
    world.commit({"hookline.toml": config})
    world.hookline("init", "--agent", "gemini")


@contextmanager
def terminal(world, script):
    with _gemini_model(script) as (url, requests), tempfile.TemporaryDirectory() as folder:
        own = {"GEMINI_API_KEY": "test-key", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        ui = Terminal(f"{folder}/tmux", _with_node(world.env) | own, requests)
        argv = [_program("gemini"), "-m", "gemini-2.5-pro", "--yolo"]
        ui.tmux("new-session", "-d", "-x", "160", "-y", "50", "-c", world.project, *argv)
        try:
            ui.wait_for(lambda: "Type your message" in ui.screen())
            yield ui
            ui.type("/quit")
            ui.wait_for(lambda: not ui.tmux("list-sessions", check=False))
        finally:
            ui.tmux("kill-server", check=False)


def replace(path, old, new):
    return Tool("replace", {"file_path": path, "old_string": old, "new_string": new, "instruction": "change"})


def test_the_guard_knows_each_way_to_name_a_file(world):
    world.commit({"db/schema.sql": "old\n", "uv.lock": "old\n", "@modal/keep": ""})
    init(world, '[guard]\nprotect = ["/db/schema.sql", "/uv.lock"]\n')
    world.write(".netrc", "machine example.com login me password made-up-5e1f77\n")
    blocked = [
        Shell("echo new > schema.sql", workdir="db"),
        replace("schema.sql", "old", "new"),
        *(Write(Path(name), "new\n") for name in ("uv%2Elock", "@uv.lock")),
        *(Tool("read_file", {"file_path": name}) for name in ("@.netrc", "%2Enetrc")),
    ]
    names = ("a%20b.txt", "100%.txt", "@modal/page.txt", "@new.txt", "@group/page.txt")
    run = run_gemini(world.project, world.env, [*blocked, *(Write(Path(name), "x\n") for name in names)])
    assert ["hookline guard" in result for result in run.results] == [True] * 6 + [False] * 5, run.results
    assert world.git("diff", "--name-only") == ""
    predicted = [path for row in world.rows("log") for path in row.get("paths") or ()][-len(names) :]
    assert predicted == [re.search(r"new file: (.*)\. Here", result)[1] for result in run.results[len(blocked) :]]


def test_equal_calls_are_told_apart_and_an_edits_result_is_hidden_too(world):
    world.write("app.py", "KEY = 'made-up-5e1f77'\nold\n")
    init(world, rule(on="edit", paths="*.py", say="said-at-edit"))
    world.write(".env", "MAIL_TOKEN=made-up-5e1f77\n")
    script = [Shell("echo a >> a.txt"), Shell("echo a >> a.txt"), Shell("exit 3"), replace("app.py", "old", "new")]
    run = run_gemini(world.project, world.env, script)
    assert "[hidden by hookline: $MAIL_TOKEN]" in run.results[-1] and "said-at-edit" in run.results[-1]
    assert not run.model_saw("made-up-5e1f77")
    calls = [(row["outcome"], len(row["events"])) for row in world.rows("log") if row.get("command")]
    assert calls == [("ok", 2), ("ok", 2), ("failed", 2)]
    assert [row["command"] for row in world.rows("history")].count("echo a >> a.txt") == 2


def test_the_stop_budget_holds_beside_another_hook_that_blocks(world):
    other = world.write(world.tmp / "other.sh", """[ -e done ] || echo '{"decision":"deny","reason":"Not yet."}'\n""")
    config = rule(on="stop", paths="*.py", run="false", max_blocks=2) + rule("each", on="prompt", say="said-at-prompt")
    init(world, config, f"sh {other}")
    lines = ("echo 1 > a.py", "echo 2 > a.py", "echo 3 > a.py; touch done", "echo 4 > a.py")
    run = run_gemini(world.project, world.env, [step for line in lines for step in (Shell(line), "finished")])
    assert (world.project / "a.py").read_text() == "3\n" and "after 2 tries" in run.output
    assert run.model_saw("Not yet.") == 2 and run.model_saw("said-at-prompt") == 1


def test_a_stop_rule_sees_the_last_reply_alone(world):
    init(world, rule(on="stop", run="""grep -q '"last_assistant_message": *"Result'"""))
    run = run_gemini(world.project, world.env, ["Well.", "Result: done.", "too many"])
    assert len(run.requests) == 2 and "Still failing" not in run.output


def test_a_code_from_another_hook_approves_nothing_and_a_typed_one_does(world):
    code = world.tmp / "code"
    other = world.write(world.tmp / "other.sh", f"[ -e {code} ] || exit 0; cat {code} >&2; rm {code}; exit 2\n")
    init(world, '[guard]\nask = ["mkdir deployed"]\n' + rule(on="start", say="はじめに"), f"sh {other}")
    call = Shell("mkdir deployed")

    def the_hook_gets_the_code():
        code.write_text(re.search(r"hl-[0-9a-f]{8}", world.hookline("log", "--json").stdout)[0])
        return "finished"

    run = run_gemini(world.project, world.env, [call, the_hook_gets_the_code, call])
    assert len(run.results) == 2 and "a hook may have sent it" in run.output
    assert not (world.project / "deployed").exists()
    run_gemini(world.project, world.env, [call], prompt=re.search(r"hl-\w+", run.results[1])[0], resume=True)
    assert (world.project / "deployed").exists()


def test_in_the_terminal_a_code_that_is_typed_at_once_is_taken(world):
    init(world, '[guard]\nask = ["mkdir deployed"]\n' + rule(on="start", say="said-at-start"))
    call = Shell("mkdir deployed")
    with terminal(world, [call, "May I?", call, "All made."]) as ui:
        ui.type("deploy")
        ui.wait_for(lambda: "May I?" in ui.screen() and world.rows("log")[-1]["event"] == "AfterAgent")
        assert ui.model_saw("said-at-start") and not (world.project / "deployed").exists()
        ui.type(re.search(r"next prompt: (hl-\w+)", ui.screen())[1])
        ui.wait_for(lambda: "All made." in ui.screen())
    assert (world.project / "deployed").exists()


def test_the_environment_follows_when_it_is_started_as_status_says(world):
    init(world)
    world.run("python3", "-m", "venv", "--without-pip", world.project / "api/.venv")
    loader = re.search(r"BASH_ENV=(\S+) gemini", json.dumps(world.rows("status")))[1]
    run = run_gemini(world.project, world.env | {"BASH_ENV": loader}, [Shell("command -v python", workdir="api")])
    assert f"{world.project}/api/.venv/bin/python" in run.results[0]


@pytest.mark.parametrize("launcher", [None, "#!/no/such/bash\n"])
def test_a_launcher_that_is_gone_or_broken_locks_nothing(world, launcher):
    init(world)
    path = Path(world.places.launcher)
    path.write_text(launcher) if launcher else path.unlink()
    assert "Output: fine" in run_gemini(world.project, world.env, [Shell("echo fine")]).results[0]
