"""A bad journal, an odd repository or a bad payload neither lets a harmful command pass nor locks the agent out."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hookline.storage import Journal, JournalError
from tests.support.session import Session, rule

pytestmark = pytest.mark.slow

HARMFUL = "git reset --hard"
EVERY_TRIGGER = rule(
    on=["start", "prompt", "tool", "edit", "commit", "push", "stop", "worktree", "waiting"], run="true"
)
COLD = {"HOOKLINE_RESIDENT": "0"}


def still_works(world, **fields):
    assert world.before_shell(HARMFUL, **fields).decision == "block"
    assert world.before_shell("ls", **fields).decision == "pass"


def commands_in_log(world):
    return [row["command"] for row in world.rows("log") if row["tool"]]


@pytest.mark.parametrize("lock", ["BEGIN IMMEDIATE", "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"])
def test_a_locked_journal_loses_nothing(world, lock):
    world.init()
    world.before_shell("first", env=COLD)
    with closing(sqlite3.connect(world.places.journal, isolation_level=None)) as holder:
        holder.executescript(lock)
        world.warm()
        still_works(world)
        assert "locked" in world.before_shell("last", env=COLD).message
    assert commands_in_log(world) == ["first", HARMFUL, "ls", "last"]


@pytest.mark.parametrize("warm", [True, False])
@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_journal_is_set_aside_and_trust_survives(world, warm, start):
    world.init(rule(on="prompt", say="still here"))
    world.before_shell("first", env=COLD)
    if warm:
        world.warm()
    journal = Path(world.places.journal)
    with closing(sqlite3.connect(journal)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    journal.write_bytes(damaged := journal.read_bytes()[:start] + b"\xff" * 100_000)
    reply = world.before_shell(HARMFUL, env={} if warm else COLD)
    assert reply.decision == "block" and "damaged" in reply.message
    assert damaged in [path.read_bytes() for path in journal.parent.glob("*.damaged-*")]
    assert commands_in_log(world) == [HARMFUL] and Session(world).prompt().context == "still here"


def test_a_locked_journal_locks_nobody_out_of_a_worktree(world):
    world.init(EVERY_TRIGGER)
    world.before_shell("first", env=COLD)
    with closing(sqlite3.connect(world.places.journal, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        still_works(world, agent="codex", cwd=world.worktree(), env=COLD)


def test_a_journal_that_is_deleted_under_the_resident_begins_again(world):
    world.init()
    world.warm()
    still_works(world)
    for path in Path(world.places.state).glob("journal.sqlite3*"):
        path.unlink()
    still_works(world)
    assert commands_in_log(world) == [HARMFUL, "ls"]


def test_a_newer_journal_is_left_as_it_is(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "journal")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(JournalError, match="newer hookline"):
        Journal(str(path)).query("SELECT 1")


@pytest.mark.tools
@pytest.mark.parametrize(
    "trouble", ["mount -o remount,ro,bind $S", "cat /dev/zero > $S/filler"], ids=["read-only", "full"]
)
def test_a_full_or_read_only_state_directory(world, trouble):
    world.init(rule(on="Stop", run="false"))
    world.fire("claude", "UserPromptSubmit", env=COLD)
    lines = []
    for name, payload in {
        "harmful": world.payload("claude", "PreToolUse.Bash", tool_input={"command": HARMFUL}, tool_use_id="1"),
        "harmless": world.payload("claude", "PreToolUse.Bash", tool_input={"command": "ls"}, tool_use_id="2"),
        "stop": world.payload("claude", "Stop.reentry"),
    }.items():
        world.write(world.tmp / name, json.dumps(payload))
        lines.append(f'"{world.places.launcher}" claude {payload["hook_event_name"]} < "$TMPDIR/{name}"; echo')
    script = "cp -a $S $S.copy; mount -t tmpfs -o size=1m,mode=700 none $S; cp -a $S.copy/. $S; " + "; ".join(
        [trouble, *lines]
    )
    done = world.run("unshare", "-rm", "sh", "-c", script, env=COLD | {"S": world.places.state})
    harmful, harmless, stop = map(json.loads, done.stdout.splitlines())
    assert harmful["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert list(harmless) == list(stop) == ["systemMessage"] and "journal" in harmless["systemMessage"]
    assert commands_in_log(world) == [HARMFUL, "ls"]


def test_a_deleted_working_directory(world):
    world.init(EVERY_TRIGGER)
    command = "mkdir gone; cd gone; rmdir ../gone; " + world.installed_command("claude", "PreToolUse")
    payload = world.payload("claude", "PreToolUse.Bash", cwd="gone", tool_input={"command": HARMFUL})
    for _ in range(2):
        assert '"deny"' in world.run("sh", "-c", command, stdin=json.dumps(payload)).stdout
        world.warm()
    tree = world.worktree()
    session = Session(world, cwd=tree)
    session.edit("a", "1")
    shutil.rmtree(tree)
    assert "which is gone" in session.stop().message and session.ask("ls").decision == "pass"


@pytest.mark.parametrize("place", ["no repository", "no commits", "detached head", "submodule"])
def test_odd_repositories(world, agent, place):
    world.init()
    world.hookline("init", "--user", "--agent", "claude", "--agent", "codex")
    world.write(
        f"{world.places.config}/config.toml", EVERY_TRIGGER + rule("hold", on="stop", run="echo {files}; false")
    )
    (folder := world.base / "odd").mkdir()
    if place == "no commits":
        world.git("init", "-q", folder)
    elif place == "detached head":
        world.git("worktree", "add", "-q", "--detach", folder)
    elif place == "submodule":
        world.git("clone", "-q", world.project, folder)
        world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", folder, "inner")
        folder = world.project / "inner"
    world.write(folder / "a.py", "0")

    def send(name, **fields):
        payload = world.payload(agent, name, cwd=folder, session="s", **fields)
        return world.send(agent, payload["hook_event_name"], json.dumps(payload), cwd=folder)

    suffix = ".Bash" * (agent == "claude")
    assert send(f"PreToolUse{suffix}", tool_input={"command": HARMFUL}).decision == "block"
    if place != "no repository":
        assert (
            send(f"PreToolUse{suffix}", tool_input={"command": "git add -A && git commit -m x && git push"}).stdout
            == ""
        )
    assert send(f"PreToolUse{suffix}", tool_input={"command": "echo 1 > a.py"}).stdout == ""
    world.write(folder / "a.py", "1")
    assert send(f"PostToolUse{suffix}", tool_input={"command": "echo 1 > a.py"}).stdout == ""
    assert send("Stop").reason.endswith("a.py")


@pytest.mark.parametrize(
    "payload",
    [b"", b'{"session_id": "s", "tool_input": {"command": "git re', b"\xff\xfe\0{\0", b"[" * 200_000],
    ids=["empty", "cut", "binary", "nested"],
)
def test_a_payload_that_cannot_be_read_asks_before_a_call_and_tells_elsewhere(world, payload):
    world.init()
    for _ in range(2):
        assert (reply := world.send("claude", "PreToolUse", payload)).decision == "ask" and "payload" in reply.reason
        assert "hl-" in world.send("codex", "PreToolUse", payload).reason
        assert list(world.send("codex", "Stop", payload).json) == ["systemMessage"]
        world.warm()


def test_bytes_that_are_not_utf8_hide_nothing(world):
    world.init()
    payload = json.dumps(
        world.payload("claude", "PreToolUse.Bash", tool_input={"command": f"echo 確認 \ud800; {HARMFUL}"})
    )
    for _ in range(2):
        spoiled = payload.encode().replace(b"\\u78ba", "確".encode("cp932") + b"\xe3")
        assert world.send("claude", "PreToolUse", spoiled).decision == "block"
        world.warm()
    assert len(commands_in_log(world)) == 2


@pytest.mark.parametrize(
    ("megabytes", "tool", "decision"),
    [(0.9, "Bash", "block"), (50, "Bash", "ask"), (50, "Write", "pass"), (300, "Write", "ask")],
)
def test_huge_payloads_under_a_cap_on_memory_and_time(world, megabytes, tool, decision):
    world.init()
    world.warm()
    text = ("x" * 99 + "\n") * int(megabytes * 10_000)
    arguments = (
        {"command": f"cat > f <<E\n{text}E\n{HARMFUL}"} if tool == "Bash" else {"file_path": "f", "content": text}
    )
    payload = json.dumps(world.payload("claude", f"PreToolUse.{tool}", tool_input=arguments))
    done = world.run(
        "sh", "-c", "ulimit -v 1000000; ulimit -t 30; " + world.installed_command("claude", "PreToolUse"), stdin=payload
    )
    answer = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
    assert answer.get("permissionDecision", "pass") == decision.replace("block", "deny")
    assert "could not run" not in done.stdout and len(world.rows("log")) == 1


@pytest.mark.parametrize(
    "env",
    [
        {"LANG": "ja_JP.SJIS", "PYTHONIOENCODING": "cp932:surrogateescape"},
        {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        {"PATH": "/nonexistent"},
    ],
    ids=["cp932", "C", "bare PATH"],
)
def test_the_hooks_locale_and_path_do_not_matter(world, env):
    world.init('[guard]\nblock = [{ command = "echo 表示", reason = "ソフト" }]\n' + rule(on="prompt", run="echo 確認"))
    for _ in range(2):
        assert "ソフト" in world.before_shell('echo "表示" ' + "x" * 70_000, env=env).reason
        assert world.fire("claude", "UserPromptSubmit", env=env).context == "確認"
        still_works(world, env=env)
        world.warm()
    assert "表示" in world.hookline("log", env=env).stdout


def test_a_cut_file_among_the_waiting_events_is_set_aside(world):
    world.init()
    world.write(f"{world.places.journal}.waiting/1-1.json", '[["events", {').parent.chmod(0o700)
    still_works(world, agent="codex")
    assert commands_in_log(world) == [HARMFUL, "ls"] and list(Path(world.places.state).glob("*.damaged-1-1.json"))


@pytest.mark.parametrize("spoiler", ["\0", "\ud800"], ids=["NUL", "surrogate"])
def test_a_path_that_cannot_exist_is_no_way_past(world, spoiler):
    world.init()
    payload = world.payload("codex", "PreToolUse", cwd=spoiler, tool_input={"command": HARMFUL})
    assert world.send("codex", "PreToolUse", json.dumps(payload)).decision == "block"
