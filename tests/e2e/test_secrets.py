"""Secrets in output, under the real agents. What counts is every request that the scripted model received."""

import json

import pytest

from tests.support.rig import Code, Shell, Tool, Write, run_agent, run_claude, run_codex
from tests.support.session import rule

pytestmark = pytest.mark.agents

KEY = "made-up-Zq8vN2kLp0Xw7Rt5"
MARKER = "[hidden by hookline: $STRIPE_KEY]"


@pytest.fixture
def project(world):
    world.commit(
        {".gitignore": ".env\n", "show.sh": '. ./.env\necho "key: $STRIPE_KEY"\necho "$STRIPE_KEY" >&2\nexit $1\n'}
    )
    world.write(".env", f"STRIPE_KEY={KEY}\n")
    return world


def was_sent(run, text=KEY):
    return text in json.dumps(run.requests)


@pytest.mark.parametrize("is_warm", [False, True])
def test_a_script_that_prints_a_key_shows_the_model_only_the_marker(project, agent, is_warm):
    project.init()
    project.write("mail.sh", "echo $MAIL_PASSWORD")
    env = project.env | {"MAIL_PASSWORD": "made-up-mail-41"}
    if is_warm:
        project.warm()
    else:
        env["HOOKLINE_RESIDENT"] = "0"
    script = [Shell("sh show.sh 0"), Shell("sh mail.sh"), Shell("echo plain"), Write(project.project / "a.py", MARKER)]
    run = run_agent(agent, project.project, env, script)
    assert f"key: {MARKER}" in run.results[0] and "[hidden by hookline: $MAIL_PASSWORD]" in run.results[1]
    assert "plain" in run.results[2] and "hookline" not in run.results[2]
    assert not was_sent(run) and not was_sent(run, "made-up-mail-41")
    assert "marker" in run.results[3] and not (project.project / "a.py").exists()
    assert not was_sent(run_agent(agent, project.project, env, [], resume=True))


def test_output_stays_hidden_beside_a_rule_that_fails(project, agent):
    project.init(rule(on="edit", run="sh show.sh 1"))
    run = run_agent(agent, project.project, project.env, [Shell("touch new.txt; sh show.sh 0")])
    assert f"key: {MARKER}" in run.results[0] and was_sent(run, "exited with status 1") and not was_sent(run)


def test_codex_hides_the_output_of_a_failed_command_and_keeps_its_status(project):
    project.init()
    run = run_codex(project.project, project.env, [Shell("sh show.sh 3")])
    assert run.results[0].startswith("Exit code: 3\n") and MARKER in run.results[0] and not was_sent(run)


def test_codex_hides_it_from_the_models_own_code(project):
    project.init()
    code = Code('text(JSON.stringify(await tools.exec_command({cmd: "sh show.sh 0"})))')
    run = run_codex(project.project, project.env, [code], model="gpt-6-sol")
    assert MARKER in run.results[0] and not was_sent(run)


def test_claude_code_shows_a_failed_commands_output_so_the_user_is_told(project):
    project.init()
    script = [Shell("sh show.sh 3")]
    run = run_claude(project.project, project.env, script, "--output-format", "stream-json", "--verbose")
    assert was_sent(run), "Claude Code now lets a hook replace this output: hide it, and change the manual"
    assert "the model was shown a secret: $STRIPE_KEY" in run.output


def test_claude_codes_file_tools_hide_it_and_an_edit_keeps_the_real_value(project):
    project.init()
    path = project.write("app.log", f"started\nkey {KEY}\n")
    script = [
        Tool("Read", {"file_path": str(path)}),
        Tool("Grep", {"pattern": "key", "path": str(path), "output_mode": "content"}),
        Tool("Edit", {"file_path": str(path), "old_string": "started", "new_string": "begun"}),
        Shell("sh show.sh 0 2>&1; seq 40000"),
    ]
    run = run_claude(project.project, project.env, script, tools="Bash,Read,Grep,Edit")
    assert [MARKER in result for result in run.results] == [True, True, False, True]
    assert path.read_text() == f"begun\nkey {KEY}\n" and not was_sent(run)
