"""Through the installed hook and the real commands."""

import os
from pathlib import Path

import pytest

from hookline import env
from hookline.agents import AGENTS
from hookline.config import effective_config
from hookline.context import HookContext
from hookline.env.layout import loader_path
from hookline.model.answer import Answer, RuleResult
from hookline.model.event import HookEvent
from tests.env.project import DOTENV, Project, init_from_a_copy, nvm_node, program, virtualenv, without_interpreter


def start(world, env_file, name="SessionStart.startup"):
    return world.fire("claude", name, env={"CLAUDE_ENV_FILE": str(env_file)})


@pytest.mark.parametrize("path", [".claude/session-env/session-1/sessionstart-hook-0.sh", "elsewhere.sh"])
def test_the_loader_is_added_once_beside_other_hooks_lines(world, path):
    world.init(DOTENV)
    world.write(".env", "A=1\n")
    env_file = world.write(world.home / path, "export OTHER=2")
    start(world, env_file)
    once = env_file.read_text()
    start(world, env_file, "SessionStart.resume")
    assert env_file.read_text() == once
    assert world.run("bash", "-euc", f"{once}\necho $A $OTHER").stdout == "1 2\n"


def test_env_files_and_the_paths_of_change_rules_are_watched_after_each_event(world):
    patterns = '["package.json", "db/**", "*.proto", "api/*/x"]'
    world.init(f'[[rule]]\nname = "deps"\non = "change"\npaths = {patterns}\nrun = "true"\n')
    world.commit({"api/package.json": "", "api/x.proto": "", "api/x.py": "", "db/1.sql": "", "web/.nvmrc": "system"})
    for name in ("SessionStart.startup", "CwdChanged", "FileChanged.change"):
        watched = world.fire("claude", name, cwd="web").specific["watchPaths"]
        paths = {str(Path(path).relative_to(world.project)) for path in watched}
        assert paths >= {
            ".envrc",
            "web/.nvmrc",
            "package.json",
            "web/package.json",
            "api/package.json",
            "api/x.proto",
            "db",
        }
        assert not paths & {".env", "api", "api/x.py", "api/.nvmrc"}


def test_a_missing_version_is_reported_once_to_the_model_and_the_person(world, agent):
    world.init()
    world.write("web/.nvmrc", "2\n")
    assert world.before_shell("ls", agent).json == {}
    if agent == "claude":
        assert world.fire(agent, "CwdChanged", cwd="web").message == ""
    reply = world.before_shell("cd web && npm test", agent)
    assert reply.decision == "pass"
    assert "`nvm install 2`" in reply.context and "`nvm install 2`" in reply.message
    assert world.before_shell("npm test", agent, cwd="web").json == {}
    world.write("web/.nvmrc", "3\n")
    assert "`nvm install 3`" in world.before_shell("npm test", agent, cwd="web").context
    assert "`nvm install 3`" in world.before_shell("npm test", agent, cwd="web", session="another").context


def test_the_hook_keeps_the_cache_warm_for_a_shell_that_cannot(world):
    world.init(DOTENV)
    project = Project(world)
    world.warm()
    world.write("a/b/x", "")
    for value, path in enumerate(("a/.env", "a/.env", "a/b/.env")):
        world.write(path, f"A={value}\n")
        assert not project.is_warm(cwd="a/b")
        world.before_shell("ls", "codex", cwd="a/b")
        assert project.is_warm(cwd="a/b")


def test_a_run_rule_gets_its_directorys_environment_and_the_journal_gets_no_value(world):
    rule = '[[rule]]\nname = "r"\non = "start"\ndir = "api"\nrun = "{ python; printenv TOKEN; } > seen"\n'
    virtualenv(world, "api/.venv")
    world.write("api/.env", "TOKEN=plain-hunter2\n")
    world.write(".env", "TOKEN=plain-hunter1\nPATH=hunter3\n")
    world.init(DOTENV + rule)
    world.fire("claude", "SessionStart.startup")
    assert (world.project / "api/seen").read_text() == "python of api/.venv\nplain-hunter2\n"
    journal = b"".join(path.read_bytes() for path in Path(world.places.state).glob("journal*") if path.is_file())
    assert b"control programs" in journal and b"hunter" not in journal


def test_values_that_a_failing_rule_printed_are_taken_out_for_the_journal(world, project):
    project.files({".env": "DB=zebrafish\nURL=db://zebrafish/x\nPORT=1\n"})
    folder = str(world.project)
    event = HookEvent(agent="claude", spec=AGENTS["claude"].events["Stop"], session="session-1", cwd=folder)
    context = HookContext(event, effective_config(world.places, folder), world.places, None, {}, "uid")
    env.for_directory(context, folder)
    [kept] = env.without_values(context, [RuleResult("r", Answer("block", "status 1: db://zebrafish/x zebrafish"))])
    assert kept == RuleResult("r", Answer("block", "status 1: $URL $DB"))


def test_a_new_session_forgets_the_values_of_a_deleted_folder(world):
    world.init(DOTENV)
    world.write("a/.env", "A=1\n")
    world.before_shell("ls", cwd="a")
    [saved] = Path(world.places.state, "env").rglob("a/.hookline-env")
    world.run("rm", "-r", "a")
    world.fire("claude", "SessionStart.startup")
    assert not saved.exists()


def test_the_command_shows_sources_and_hides_values(world):
    assert "hookline init" in world.hookline("env").stdout
    world.init(DOTENV)
    node = nvm_node(world, "20.1.0")
    for path, text in {".env": "TOKEN=hunter2\n", "web/.nvmrc": "20", "web/.python-version": "2.1"}.items():
        world.write(path, text)
    shown = world.hookline("env", cwd="web").stdout
    assert "TOKEN" in shown and "web/.nvmrc" in shown and "hunter2" not in shown
    path, token, problem = world.rows("env", "web")
    assert path == {"action": "prepend", "name": "PATH", "value": str(node.parent), "source": "web/.nvmrc"}
    assert token == {"action": "set", "name": "TOKEN", "source": ".env"}
    assert "Python 2.1" in problem["problem"]
    assert world.rows("env", "--values")[0]["value"] == "hunter2"


def test_a_python_that_is_uninstalled_during_a_session_is_reported(world):
    world.init()
    without_interpreter(world, ".venv")
    python = program(world, world.base / "uninstalled/python3.12", "")
    world.warm()
    assert world.before_shell("ls").json == {}
    python.unlink()
    assert "its Python is gone" in world.before_shell("ls").message


def test_a_pipe_is_not_given_to_the_agent_to_watch(world):
    world.init(DOTENV)
    os.mkfifo(world.project / ".env")
    reply = world.fire("claude", "SessionStart.startup")
    assert f"{world.project}/.env" not in reply.specific["watchPaths"]
    assert "named pipe" in reply.message


def loader_faults(world):
    rows = world.rows("status", check=False)
    return [row for row in rows if row["kind"] == "fault" and row["file"] == loader_path(world.places)]


@pytest.mark.parametrize("resident", ["1", "0"])
def test_after_a_reinstall_status_says_off_until_the_next_hook_call_fixes_it(world, agent, resident):
    world.env["HOOKLINE_RESIDENT"] = resident
    world.commit({"hookline.toml": DOTENV, ".env": "A=1\n"})
    reinstall = init_from_a_copy(world)

    def shown():
        return world.run("bash", "-c", '. "$0"; echo ${A-none}', loader_path(world.places)).stdout

    world.before_shell("ls", agent)
    assert (shown(), loader_faults(world)) == ("1\n", [])
    reinstall()
    [fault] = loader_faults(world)
    assert shown() == "none\n" and "older/hookline" in fault["message"]
    world.before_shell("ls", agent)
    assert (shown(), loader_faults(world)) == ("1\n", [])


@pytest.mark.parametrize(("config", "count"), [("", 1), ("[env]\nenabled = false\n", 0)])
def test_a_missing_loader_is_a_fault_where_the_environment_is_on(world, config, count):
    world.init(config)
    os.unlink(loader_path(world.places))
    assert len(loader_faults(world)) == count
