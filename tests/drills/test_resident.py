"""Whatever happens to the resident, a harmful command is stopped and each answered event is recorded once."""

import json
import os
import random
import shutil
import signal
import socket
import sqlite3
import stat
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

import hookline
from tests.support.session import Session, rule
from tests.support.world import eventually

pytestmark = pytest.mark.slow

HARMFUL = "git reset --hard"


def recorded(world):
    with closing(sqlite3.connect(world.places.journal)) as journal:
        return sorted(call for (call,) in journal.execute("SELECT call FROM events WHERE outcome = 'block'"))


def hammer(world, sessions, calls):
    def work(session):
        agent = ("claude", "codex")[session % 2]
        names = [f"{session:02}-{call:03}" for call in range(calls)]
        for name in names:
            reply = world.before_shell(HARMFUL, agent, session=f"s{session}", tool_use_id=name)
            assert (reply.status, reply.decision, reply.stderr) == (0, "block", "")
        return names

    with ThreadPoolExecutor(sessions) as pool:
        return [name for names in pool.map(work, range(sessions)) for name in names]


def test_sixteen_sessions_at_once(world):
    world.init()
    world.warm()
    assert hammer(world, 16, 10) == recorded(world)


def test_sixteen_first_calls_start_one_resident(world):
    world.init()
    assert hammer(world, 16, 1) == recorded(world)
    eventually(lambda: world.own_processes() == [world.resident_pid()])


def test_killed_again_and_again_in_mid_call(world):
    world.init()
    world.warm()
    done, dice, kills = threading.Event(), random.Random(0), []

    def kill():
        while not done.wait(dice.uniform(0.02, 0.15)):
            if pid := world.resident_pid():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
                    kills.append(pid)

    killer = threading.Thread(target=kill)
    killer.start()
    try:
        answered = hammer(world, 3, 25)
    finally:
        done.set()
        killer.join()
    assert answered == recorded(world) and kills


def test_killed_while_a_gate_runs_the_event_counts_once(world):
    world.init(rule(on="tool", run='[ -e ../killed ] || { touch ../killed; kill -9 "$RESIDENT"; }; echo no; false'))
    reply = world.before_shell("ls", tool_use_id="once", env={"RESIDENT": str(world.warm())})
    assert reply.reason.endswith("no") and recorded(world) == ["once"]


def test_a_stopped_resident_is_passed_over_and_replaced(world):
    world.init()
    os.kill(stopped := world.warm(), signal.SIGSTOP)
    answered = hammer(world, 2, 1)
    eventually(lambda: world.resident_pid() not in (None, stopped))
    os.kill(stopped, signal.SIGCONT)
    eventually(lambda: stopped not in world.own_processes())
    assert answered == recorded(world)


def test_a_stand_in_on_the_port_gets_no_payload_and_is_not_believed(world):
    world.init()
    world.warm()
    address = Path(world.places.resident).read_text()
    world.close()
    heard = []
    # The dead resident's own port may not be free yet, or may be in use again. So the record gets a port that is free.
    with socket.create_server(("127.0.0.1", 0)) as stand_in:
        _, *secrets_and_pid = address.split()
        Path(world.places.resident).write_text(f"{stand_in.getsockname()[1]} {' '.join(secrets_and_pid)}\n")

        def serve():
            with stand_in.accept()[0] as connection, suppress(ConnectionResetError):
                connection.sendall(b"0" * 32 + b"0\n")
                heard.extend(iter(lambda: connection.recv(4096), b""))

        (thread := threading.Thread(target=serve)).start()
        assert world.before_shell(HARMFUL).decision == "block"
        thread.join()
    assert heard and b"reset" not in b"".join(heard)
    eventually(world.resident_pid)
    assert not set(Path(world.places.resident).read_text().split()[1:3]) & set(address.split())


def test_a_connection_with_no_secret_is_not_served(world):
    world.init()
    world.warm()
    record = Path(world.places.resident)
    assert stat.S_IMODE(record.stat().st_mode) == 0o600
    target = ("127.0.0.1", int(record.read_text().split()[0]))
    with socket.create_connection(target), socket.create_connection(target) as stranger:
        stranger.sendall(b"0" * 32 + b"\n")
        assert stranger.recv(100) == b""
        assert world.before_shell(HARMFUL).decision == "block", "while another says nothing at all"


def test_the_resident_starts_no_program_itself(world):
    world.init(rule(on="prompt", run='ps -o args= -p "$PPID"'))
    world.warm()
    assert "job_runner.py" in world.fire("claude", "UserPromptSubmit").context


@pytest.mark.parametrize("how", ["variable", "config"])
def test_it_can_be_switched_off(world, how):
    world.init()
    if how == "config":
        world.warm()
        world.write(f"{world.places.config}/config.toml", "[resident]\nenabled = false\n")
    assert world.before_shell(HARMFUL, env={"HOOKLINE_RESIDENT": "0"} if how == "variable" else {}).decision == "block"
    eventually(lambda: not world.own_processes())


def test_it_exits_when_idle_and_on_uninstall(world):
    world.init()
    code = "import sys; from hookline.resident import server; server.IDLE_SECONDS = 1; "
    code += "from hookline.resident.__main__ import main; main(*sys.argv[1:])"
    world.run(sys.executable, "-c", code, *world.places, timeout=30)
    assert not os.path.exists(world.places.resident)
    world.warm()
    world.hookline("uninstall")
    eventually(lambda: not world.own_processes())


def test_a_repositorys_python_files_and_bash_env_never_run(world):
    world.init(rule(on="prompt", run="true"))
    for name in ("json.py", "hookline.py", "sitecustomize.py", "subprocess.py"):
        world.write(name, "open('/' + __file__ + '.ran', 'w')\n")
    noisy = world.write("noisy.sh", '[ -z "$HOOKLINE_RULE" ] && echo noise\n')
    for _ in range(2):
        reply = world.fire("claude", "UserPromptSubmit", env={"PYTHONPATH": str(world.project), "BASH_ENV": str(noisy)})
        assert reply.stdout == "" and list(world.project.glob("*.ran")) == []
        world.warm()


@pytest.fixture
def own_install(world):
    """A Python with its own copy of the package, wired into the project. Returns both."""
    world.run(sys.executable, "-m", "venv", "--without-pip", venv := world.base / "venv")
    packages = next(venv.glob("lib/*/site-packages"))
    shutil.copytree(Path(hookline.__file__).parent, packages / "hookline")
    libraries = [path for path in sys.path if path.endswith("-packages")]
    (packages / "libraries.pth").write_text("\n".join(libraries))
    world.commit({"hookline.toml": ""})
    world.run(venv / "bin/python", "-P", "-m", "hookline", "init", "--agent", "claude", "--agent", "codex")
    return venv / "bin/python", packages / "hookline"


def test_an_upgrade_under_a_live_session_counts_from_the_next_call(world, own_install):
    _, package = own_install
    session, old = Session(world), world.warm()
    for path in (package / "__init__.py", package / "agents/hookjson/output.py", package / "resident/launcher.bash"):
        text = path.read_text().replace(
            '"permissionDecisionReason": reason', '"permissionDecisionReason": "new " + reason'
        )
        path.unlink()
        path.write_text(text + "# upgraded\n")
    assert session.ask(HARMFUL).reason.startswith("new ")
    eventually(lambda: world.resident_pid() not in (None, old) and old not in world.own_processes())
    assert Path(world.places.launcher).read_text().endswith("# upgraded\n")
    assert session.ask(HARMFUL).reason.startswith("new ") and len(recorded(world)) == 2


def test_a_crash_in_the_resident_is_logged_and_a_fresh_process_answers(world, own_install):
    _, package = own_install
    with (package / "resident/server.py").open("a") as server:
        server.write("def respond(*_): raise ValueError('in the resident')\n")
    world.warm()
    assert world.before_shell(HARMFUL).decision == "block"
    log = Path(world.places.crash_log).read_text()
    assert "in _serve" in log and "ValueError: in the resident" in log


@pytest.mark.parametrize(
    ("module", "decision"),
    [("engine/__init__.py", "ask"), ("resident/control.py", "block"), ("resident/server.py", "block")],
)
def test_a_module_that_cannot_be_imported_leaves_a_traceback(world, own_install, module, decision):
    _, package = own_install
    with (package / module).open("a") as file:
        file.write("import a_missing_library\n")
    assert world.before_shell(HARMFUL).decision == decision
    log = Path(world.places.crash_log)
    eventually(lambda: log.exists() and "No module named 'a_missing_library'" in log.read_text())


def test_a_crash_below_python_leaves_a_traceback(world):
    world.init()
    pid, log = world.warm(), Path(world.places.crash_log)
    assert world.before_shell(HARMFUL).decision == "block" and log.read_text() == ""
    os.kill(pid, signal.SIGSEGV)
    eventually(lambda: "Segmentation fault" in log.read_text() and "server.py" in log.read_text())


@pytest.mark.parametrize("gone", ["interpreter", "package"])
def test_with_its_python_removed_the_user_gets_the_fix(world, own_install, gone):
    python, package = own_install
    if gone == "package":
        world.warm()
        shutil.rmtree(package)
    else:
        python.unlink()
    replies = [world.before_shell(HARMFUL), world.before_shell(HARMFUL, "codex"), world.fire("claude", "Stop")]
    assert [(reply.status, reply.decision) for reply in replies] == [(0, "ask"), (0, "pass"), (0, "pass")]
    assert all("hookline init" in json.loads(reply.stdout)["systemMessage"] for reply in replies)
