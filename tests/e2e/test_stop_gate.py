"""No unchecked change gets past a stop in silence, under the real agents."""

import re

import pytest

from tests.support.rig import Shell, Write, run_agent, run_codex
from tests.support.session import Session, open_gates, rule
from tests.support.terminal import terminal

pytestmark = pytest.mark.agents

TESTS = rule("tests", on="stop", paths="src/**", run="! grep -r BAD src tests")
FAILURE = "src/a.py:BAD"


@pytest.fixture
def project(world):
    world.commit({"src/a.py": "good\n", "tests/test_a.py": "good\n"})
    world.init(TESTS)
    return world


def stops(world):
    return [row for row in world.rows("log", "--limit", "0") if row["event"] == "Stop"]


def outcomes(world):
    return [row["outcome"] for row in stops(world)]


@pytest.mark.parametrize("how", ["message", "escape"])
def test_a_turn_that_the_user_breaks_into_is_still_checked(project, agent, how):
    wait = Shell("touch ../waiting; for i in $(seq 600); do [ -e ../go-on ] && break; sleep 0.1; done")
    script = [Shell("echo BAD > src/a.py"), wait, "done", Shell("echo fixed > src/a.py"), "done"]
    with terminal(project, agent, script) as ui:
        ui.type("begin the work")
        ui.wait_for((project.base / "waiting").exists)
        if how == "escape":
            ui.press("Escape")
            ui.wait_for(lambda: "nterrupted" in ui.screen())
            assert open_gates(project) == [("tests", "unchecked")]
        ui.type("please continue")
        (project.base / "go-on").touch()
        ui.wait_for(lambda: len(stops(project)) == 2)
        assert ui.model_saw(FAILURE) and ui.model_saw("please continue")
    events = [row["event"] for row in project.rows("log") if row["event"] in ("UserPromptSubmit", "Stop")]
    assert events == ["UserPromptSubmit", "UserPromptSubmit", "Stop", "Stop"]
    assert outcomes(project) == ["block", "pass"]


@pytest.mark.parametrize("line", ["sh codemod.sh", "ls src/*.py | xargs sed -i s/good/BAD/ && pytest"])
def test_what_a_slow_script_or_a_line_with_tests_wrote_is_checked(project, agent, line):
    project.commit({"codemod.sh": "sleep 3; sed -i s/good/BAD/ src/*.py\n"})
    assert run_agent(agent, project.project, project.env, [Shell(line)]).model_saw(FAILURE)
    assert outcomes(project) == ["block", "report"] and open_gates(project) == [("tests", "failing")]


def test_an_unsure_change_blocks_once_and_require_change_only_reports_it(world, agent):
    world.commit({"src/a.py": "good\n", "tests/test_a.py": "", "Makefile": "test:\n\tdate +BAD%N > src/a.py\n"})
    world.init(TESTS + rule("history", on="stop", paths="src/**", require_change="CHANGELOG.md"))
    run = run_agent(agent, world.project, world.env, [Shell("make test"), "done"] * 4)
    assert run.model_saw(FAILURE) and run.model_saw("src/a.py may not be yours") and not run.model_saw("CHANGELOG")
    assert outcomes(world) == ["block", "report"]


@pytest.mark.parametrize("one_line", [False, True])
def test_work_on_a_branch_that_was_left_is_reported(project, agent, one_line):
    lines = ["git switch -c topic", "echo BAD > src/a.py", "git commit -am work", "git switch main"]
    run_agent(agent, project.project, project.env, [*map(Shell, [" && ".join(lines)] if one_line else lines)])
    assert outcomes(project) == ["report"] and "src/a.py is on the branch topic" in str(stops(project))
    assert open_gates(project) == [("tests", "unchecked")]


def test_a_pass_ends_with_a_change_outside_the_paths(project, agent):
    run_agent(agent, project.project, project.env, [Shell("echo better > src/a.py")])
    assert outcomes(project) == ["pass"] and open_gates(project) == []
    run = run_agent(agent, project.project, project.env, [Shell("echo BAD > tests/test_a.py")], resume=True)
    assert run.model_saw("tests/test_a.py:BAD")


@pytest.mark.parametrize(("theirs", "blocks"), [("good", 3), ("BAD", 1)])
def test_only_anothers_file_that_may_be_the_cause_shrinks_the_budget(project, agent, theirs, blocks):
    other = Session(project)  # A real agent that has no terminal would end its session, and not stay idle.
    other.edit("src/theirs.py", theirs)
    other.stop()
    tireless = [step for attempt in range(6) for step in (Shell(f"echo BAD {attempt} > src/a.py"), "done")]
    run_agent(agent, project.project, project.env, tireless)
    assert outcomes(project)[1:] == ["block"] * blocks + ["report"]


@pytest.mark.parametrize("action", [{"call": "r.py:check"}, {"run": "jq -r .last_assistant_message | grep -q ^結論"}])
def test_a_new_reply_is_a_change(world, agent, action):
    check = "None if event.raw['last_assistant_message'].startswith('結論') else block('結論から書いて')"
    world.commit({"r.py": f"from hookline import block\n\n\ndef check(event):\n    return {check}\n"})
    world.init(rule(on="stop", **action))
    run_agent(agent, world.project, world.env, ["まず", "次に", "結論です"])
    assert outcomes(world) == ["block", "block", "pass"]


def test_the_gate_waits_for_a_typed_code_and_checks_afterwards(world):
    world.commit({"tests/test_a.py": ""})
    world.init('[guard]\nask = ["touch deployed"]\n' + TESTS)
    deploy = Shell("touch deployed")
    run = run_codex(world.project, world.env, [Write(world.project / "src/a.py", "BAD\n"), deploy, "May I?"])
    assert len(run.requests) == 3 and open_gates(world) == [("tests", "unchecked")]
    code = re.search(r"hl-[0-9a-f]{8}", run.results[1])[0]
    assert code in str(stops(world))
    run = run_codex(world.project, world.env, [deploy], prompt=code, resume=True)
    assert (world.project / "deployed").exists() and run.model_saw(FAILURE)
