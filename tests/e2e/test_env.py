"""The environment follows the directory under the real agents."""

import json
import os
import re
import shutil

import pytest

from tests.env.project import (
    DOTENV,
    activated,
    init_from_a_copy,
    nvm_node,
    program,
    virtualenv,
    with_tools,
    without_interpreter,
)
from tests.support import rig
from tests.support.rig import Shell, Tool, run_agent, run_claude, run_codex

pytestmark = pytest.mark.agents
SHOW = 'sh "$HOME/show"'


@pytest.fixture(autouse=True)
def tree(world):
    world.init(DOTENV)
    world.write(
        world.home / "show", 'echo "<${A-none} ${B-none} $(node --version | grep v1.2) ${VIRTUAL_ENV:+venv}>"\n'
    )
    nvm_node(world, "1.2.3")
    virtualenv(world, "b/.venv")
    world.commit({"a/.env": "A=a b & $(x)\n", "a/.nvmrc": "1\n", "b/.env": "B=2\n"})


IN_A, IN_B, NOTHING = "a b & $(x) none v1.2.3", "none 2  venv", "none none"


def shown(results):
    return [found.strip() for result in results for found in re.findall(r"^<(.*)>$", result, re.MULTILINE)]


def editing(world, step):
    def edit():
        world.write("b/.env", "B=3\n")
        return step

    return edit


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_claude_code_follows_cd_and_edits(world, shell):
    script = [Shell(SHOW), Shell(f"cd a && {SHOW}"), Shell(SHOW), Shell("cd ../b"), Shell(SHOW)]
    script += [editing(world, Shell(SHOW)), Shell(f"cd .. && {SHOW}")]
    run = run_claude(world.project, world.env | {"SHELL": shutil.which(shell)}, script)
    assert shown(run.results) == [NOTHING, IN_A, IN_A, IN_B, "none 3  venv", NOTHING]
    assert run.results[1] == f"<{IN_A} >"


@pytest.mark.parametrize("sandbox", ["danger-full-access", "workspace-write", "read-only"])
def test_codex_follows_workdir_cd_and_edits(world, sandbox):
    a, b = str(world.project / "a"), str(world.project / "b")
    # The hook cannot tell where this leads, so the shell meets a cold cache.
    script = [Shell(f'cd "$(ls -d a*)" && {SHOW}'), Shell(SHOW), Shell(SHOW, a), Shell(f"cd ../b && {SHOW}", a)]
    run = run_codex(world.project, world.env, [*script, editing(world, Shell(SHOW, b))], sandbox)
    assert shown(run.results) == [IN_A, NOTHING, IN_A, IN_B, "none 3  venv"]


def test_codex_started_in_a_folder_keeps_its_values_there(world):
    def look_for_values():
        saved = [path for path in (world.home / ".codex").rglob("*.sh") if b"a b &" in path.read_bytes()]
        return Shell(f"echo '<{len(saved)}>'")

    script = [Shell(SHOW), Shell(SHOW, str(world.project / "b")), look_for_values]
    assert shown(run_codex(world.project / "a", world.env, script).results) == [IN_A, IN_B, "0"]


def test_codex_under_zsh(world, monkeypatch):
    def asking_for_zsh(reply, render=rig._codex_events):
        events = render(reply)
        if arguments := events[1]["item"].get("arguments"):
            events[1]["item"]["arguments"] = json.dumps(json.loads(arguments) | {"shell": shutil.which("zsh")})
        return events

    monkeypatch.setattr(rig, "_codex_events", asking_for_zsh)
    call = Shell(f'[ -n "$ZSH_VERSION" ] && {SHOW}; cd ../b && {SHOW}', "a")
    assert shown(run_codex(world.project, world.env, [call], "workspace-write").results) == [IN_A, IN_B]


def test_direnv_and_mise_work_in_a_read_only_sandbox_with_a_cold_cache(world):
    with_tools(world)
    world.write("c/.envrc", "export A=direnv\n")
    world.write("c/mise.toml", '[env]\nB = "mise"\n')
    world.run("direnv", "allow", "c")
    world.run("mise", "trust", "c/mise.toml")
    world.write(world.home / ".bash_profile", f'PATH="{world.env["PATH"]}"\n')
    run = run_codex(world.project, world.env, [Shell(f'cd "$(ls -d c*)" && {SHOW}')], "read-only")
    assert shown(run.results) == ["direnv mise"]


def test_a_subagent_gets_it(world):
    task = Tool("Agent", {"description": "look", "prompt": "look", "run_in_background": False})
    run = run_claude(world.project, world.env, [task, Shell(f"cd a && {SHOW}"), "seen", Shell(SHOW)])
    assert f"<{IN_A} >" in str(run.requests[2]["messages"])
    assert shown(run.results) == [NOTHING]


def test_a_new_worktree_gets_its_own_and_not_the_first_ones_virtualenv(world):
    venv = world.project / "b/.venv"
    inherited = {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{world.env['PATH']}"}
    script = [Shell(SHOW), Tool("EnterWorktree", {"name": "x"}), Shell(SHOW), Shell(f"cd a && {SHOW}")]
    run = run_claude(world.project, world.env | inherited, script)
    assert shown(run.results) == ["none none  venv", NOTHING, IN_A]


def test_claude_codes_narrow_permission_rules_still_match(world):
    script = [Shell("node --version"), Shell("touch refused")]
    run = run_claude(world.project / "a", world.env, script, tools="Bash(node --version)")
    assert run.results[0] == "v1.2.3"
    assert not (world.project / "a/refused").exists()


def test_codexs_prefix_rules_still_match(world):
    world.write(world.home / ".codex/rules/own.rules", 'prefix_rule(pattern=["touch"], decision="forbidden")\n')
    run = run_codex(world.project / "a", world.env, [Shell(SHOW), Shell("touch refused")])
    assert shown(run.results) == [IN_A]
    assert not (world.project / "a/refused").exists()


def test_the_model_hears_of_a_missing_version_once(world, agent):
    world.write("c/.nvmrc", "2\n")
    run = run_agent(agent, world.project, world.env, [Shell("(cd c && ls)"), Shell("(cd c && ls)")])
    assert run.model_saw("nvm install 2") == 1


def test_a_change_rule_still_fires_after_a_cd(world):
    rule = '[[rule]]\nname = "deps"\non = "change"\npaths = ["b/*.lock"]\nrun = "touch fired"\n'
    world.commit({"hookline.toml": rule, "b/x.lock": ""})
    world.hookline("trust")
    wait = "for n in $(seq 20); do [ -e ../fired ] && break; echo $n > ../b/x.lock; sleep 1; done"
    world.write(world.home / "wait", wait)
    run_claude(world.project, world.env, [Shell("cd a"), Shell('sh "$HOME/wait"')])
    assert (world.project / "fired").exists()


def test_a_broken_virtualenv_and_a_pipe_are_reported_and_stop_nothing(world, agent):
    without_interpreter(world, "c/.venv")
    os.mkfifo(world.project / "c/.env")
    run = run_agent(agent, world.project / "c", world.env, [Shell(SHOW), Shell(f"cd ../a && {SHOW}")])
    assert shown(run.results) == [NOTHING, IN_A]
    assert run.model_saw("its Python is gone") == run.model_saw("it is a named pipe") == 1


def test_an_activated_virtualenv_wins_where_it_fits(world, agent):
    mine = virtualenv(world, world.home / "venvs/x")
    world.write("b/.python-version", ">=3.11,<3.13\n")
    world.write("c/.python-version", "3.14t\n")
    program(world, world.home / ".local/share/uv/python/cpython-3.14.0+freethreaded-linux-x86_64-gnu/bin/python", "t")
    script = [Shell(f'(cd {folder} && echo "<$(python)>")') for folder in "bc"]
    run = run_agent(agent, world.project, world.env | activated(world, mine), script)
    assert shown(run.results) == [f"python of {mine}", "t"]


def test_a_slow_failing_envrc_runs_once(world, agent):
    with_tools(world)
    world.write(".envrc", 'echo >> "$TMPDIR/runs"; sleep 2; exit 1\n')
    world.run("direnv", "allow")
    world.write(world.home / ".bash_profile", f'PATH="{world.env["PATH"]}"\n')
    run = run_agent(agent, world.project, world.env, [Shell(SHOW), Shell(f"cd a && {SHOW}")])
    assert shown(run.results) == [NOTHING, IN_A]
    assert (world.tmp / "runs").read_text() == "\n"
    assert run.model_saw("direnv failed") == 1


def test_the_first_command_after_a_reinstall_has_the_environment(world, agent):
    reinstall = init_from_a_copy(world)
    reinstall()
    assert shown(run_agent(agent, world.project / "a", world.env, [Shell(SHOW)]).results) == [IN_A]
