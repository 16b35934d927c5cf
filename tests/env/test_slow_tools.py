"""An `.envrc` that is slow or fails, with the real direnv."""

import os
import time

import pytest

from hookline.env import backoff, cache
from tests.env.project import DOTENV, Project, with_tools

pytestmark = pytest.mark.tools
SLOW = f"sleep {backoff.SLOW_SECONDS}"
NO_CLOCK = '[ -n "$ZSH_VERSION" ] || unset EPOCHSECONDS'  # as before bash 5


@pytest.fixture(autouse=True)
def tools(world):
    with_tools(world)


def approve(world, code):
    world.write(".envrc", f'echo >> "$HOME/runs"\n{code}\n')
    world.run("direnv", "allow")


def runs(world):
    return (world.home / "runs").read_text().count("\n")


def test_a_failing_envrc_does_not_run_for_every_command(world, each_shell):
    approve(world, "exit 1")
    each_shell.out("cd .; cd .", before=NO_CLOCK)
    assert runs(world) == 1
    assert each_shell.is_warm(before=NO_CLOCK)


def test_a_slow_failure_is_not_repeated_for_another_folder_shell_or_file(world, project):
    approve(world, f"{SLOW}; echo $WHO; exit 1")
    project.files({"a/.env": "A=1\n"})
    assert project.out("cd a; echo $A; echo A=2 > .env; cd .; echo $A") == "1\n2"
    assert "hookline env" in project.problems(env={"WHO": "other"})[0]
    assert runs(world) == 1
    approve(world, "export B=fixed")
    assert project.out("echo $B") == "fixed"


def test_the_wait_after_a_timeout_grows_and_outlasts_a_session(world, resolved, monkeypatch):
    monkeypatch.setattr("hookline.env.draft._TOOL_SECONDS", backoff.SLOW_SECONDS)
    approve(world, "exec sleep 4")
    clock = time.time

    def runs_after(seconds):
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)
        assert "timed out" in resolved()[1][0]
        return runs(world)

    assert runs_after(0) == 1
    cache.tidy(world.places, str(world.project))
    assert [runs_after(seconds) for seconds in (30, 100, 200)] == [1, 2, 2]


@pytest.mark.parametrize("way", ["command", "session"])
def test_the_user_can_end_the_wait(world, way):
    world.init(DOTENV)
    project = Project(world)
    approve(world, f'[ -e "$HOME/online" ] || {{ {SLOW}; exit 1; }}; export B=1')
    project.files({"a/.env": ""})
    assert project.out("echo ${B-none}", cwd="a") == "none"
    world.write(world.home / "online", "")
    assert project.out("echo ${B-none}", cwd="a") == "none"
    world.hookline("env") if way == "command" else world.fire("claude", "SessionStart.startup")
    assert project.out("echo ${B-none}", cwd="a") == "1"


def test_a_slow_envrc_that_writes_a_file_which_it_watches_runs_once(world, project):
    approve(world, f"{SLOW}; echo B=$RANDOM > made; dotenv made")
    assert project.out("echo $B") == project.out("echo $B") != ""
    assert runs(world) == 1


def test_an_envrc_that_watches_a_pipe_runs_once(world, project):
    os.mkfifo(world.project / "pipe")
    approve(world, "watch_file pipe; touch pipe")
    project.out("cd .; cd .")
    assert runs(world) == 1
