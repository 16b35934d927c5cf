"""One rule's trouble is its own."""

import json
import os
import time
from pathlib import Path

import pytest

from hookline.engine import Request, respond
from hookline.storage import Journal
from hookline.storage.retention import prune
from tests.support.session import Session, rule
from tests.support.world import Reply


def answer(world, name, **fields):
    """In this process, so that a test can break a part of the engine."""
    payload = world.payload("claude", name, **fields)
    request = Request("claude", payload["hook_event_name"], os.urandom(4).hex(), {}, json.dumps(payload).encode())
    journal = Journal(world.places.journal)
    text, status = respond(request, world.places, journal)
    journal.close()
    return Reply(status, text, "")


def test_a_git_error_at_a_stop_leaves_the_other_rules_running(world):
    world.init(
        rule("gate", on="stop", run="true")
        + rule("own event", on="Stop", run="echo it ran; false")
        + rule("gate too", on="stop", paths="*.py", run="true")
    )
    session = Session(world)
    session.edit("a.py", "x")
    world.write(".git/index", "damaged")
    reply = session.stop()
    assert reply.decision == "block" and "it ran" in reply.reason
    assert 'rule "gate" could not run' in reply.message and 'rule "gate too" could not run' in reply.message


@pytest.mark.parametrize("broken", ["hookline.rules.gates.commit_push.steps", "hookline.rules.worktrees.steps"])
def test_a_crash_asks_names_its_log_and_leaves_the_other_rules_running(world, monkeypatch, broken):
    def crash(*_):
        raise ValueError("curl -H 'Authorization: Bearer hunter2fake99'")

    world.init(rule("gate", on=["commit", "worktree"], run="true") + rule("note", on="tool", say="still here"))
    monkeypatch.setattr(broken, crash)
    reply = answer(world, "PreToolUse.Bash", tool_input={"command": "git commit -m x"})
    assert reply.decision == "ask" and reply.context == "still here"
    assert 'rule "gate" could not run' in reply.reason and world.places.crash_log in reply.reason
    log = Path(world.places.crash_log)
    assert "Traceback" in log.read_text() and "in crash" in log.read_text() and "hunter2fake99" not in log.read_text()
    assert log.stat().st_mode & 0o077 == 0


def test_retention_leaves_what_decides_a_verdict(world):
    world.init(rule("set up", on="worktree", run="echo ran >> ../runs") + rule("gate", on="stop", run="false"))
    session = Session(world, cwd=world.worktree())
    session.edit("a.py", "x")
    journal = Journal(world.places.journal)
    journal.query("UPDATE state SET time = ?", time.time() - 100 * 86400)
    journal.query("UPDATE touches SET time = time - 100 * 86400")
    prune(journal, 89)
    journal.close()
    session.shell("true")
    assert (world.base / "runs").read_text() == "ran\n" and session.stop().decision == "block"


def test_a_powershell_line_is_not_read_as_bash(world):
    world.init()
    assert world.before_shell("Get-ChildItem | % { $_.Name }", tool_name="PowerShell").stdout == ""
    reply = world.before_shell("git reset --hard", tool_name="PowerShell")
    assert reply.decision == "ask" and "powershell" in reply.reason


def test_a_broken_worktree_does_not_hide_a_failure_in_another(world):
    world.init(rule(on="stop", run="echo it ran; false"))
    other = world.worktree()
    session = Session(world)
    session.edit("a.py", "x")
    session.edit(other / "b.py", "x")
    world.write(".git/worktrees/other-tree/index", "damaged")
    reply = session.stop()
    assert reply.decision == "block" and "it ran" in reply.reason and "could not run" in reply.message


def test_a_set_up_rule_sees_what_the_one_before_it_made(world):
    world.init(rule("a", on="worktree", run="mkdir -p lib/x") + rule("b", on="worktree", dir="lib/*", run="touch done"))
    tree = world.worktree()
    Session(world, cwd=tree).ask("ls")
    assert (tree / "lib/x/done").exists()


def test_a_crash_in_an_agents_own_code_asks_and_names_the_log(world):
    world.init()
    reply = world.before_shell("ls", duration_ms=10**400)
    assert reply.decision == "ask" and world.places.crash_log in reply.reason
