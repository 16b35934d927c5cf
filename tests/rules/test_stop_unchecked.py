"""A stop passes only if the check ran on the session's work and passed. Otherwise somebody is told."""

import shutil
from pathlib import Path

import pytest

from hookline.storage import Journal
from tests.support.session import Session, open_gates, rule

CHECK = 'echo x >> "$TMPDIR/ran"; ! grep -rs BAD src tests | grep .'
TESTS = rule("tests", on="stop", paths="src/**", run=CHECK)
HISTORY = rule("history", on="stop", paths="src/**", require_change="CHANGELOG.md")


@pytest.fixture
def session(world):
    world.init(TESTS)
    world.commit({"src/old.py": "", "tests/test_old.py": ""})
    return Session(world)


def runs(world):
    return len((world.tmp / "ran").read_text().split()) if (world.tmp / "ran").exists() else 0


def outcomes(world):
    return [row["outcome"] for row in world.rows("log") if row["event"] == "Stop"]


def tries(session, change):
    """How often the session is sent back, if it makes a change each time."""
    for number in range(6):
        change(number)
        if session.stop(stop_hook_active=number > 0).decision != "block":
            return number
    raise AssertionError("it is never allowed to stop")


@pytest.mark.parametrize("events", [(), ("StopFailure",), ("SessionEnd.other", "SessionStart.resume")])
def test_a_turn_without_a_stop_hides_no_change(world, session, events):
    session.edit("src/a.py", "BAD")
    for name in events:
        session.fire(name)
    assert open_gates(world) == [("tests", "unchecked")]
    session.prompt("continue")
    assert "src/a.py:BAD" in session.stop().reason
    assert open_gates(world) == [("tests", "failing")]
    session.prompt("interrupted again")
    assert session.stop().decision == "block"
    session.edit("src/a.py", "good")
    assert session.stop().stdout == "" and open_gates(world) == []


def test_a_record_from_before_a_message_in_the_same_turn_counts(world):
    world.init(HISTORY)
    session = Session(world)
    session.edit("CHANGELOG.md", "entry")
    session.prompt("and be quick")
    session.edit("src/a.py", "1")
    assert session.stop().stdout == ""
    session.prompt()
    session.edit("CHANGELOG.md", "an entry about something else")
    session.stop()
    session.prompt()
    session.edit("src/a.py", "2")
    assert session.stop().decision == "block"


@pytest.mark.parametrize("line", ["npm test", "./watch.sh &"])
def test_an_unsure_change_is_checked_and_blocks_once(world, session, line):
    def change(number):
        end = session.begin(line)
        if line.endswith("&"):
            end()
        world.write("src/a.py", f"BAD {number}")
        if not line.endswith("&"):
            end()

    change(9)
    assert "src/a.py may not be yours" in session.stop().reason
    session.prompt()
    assert tries(session, change) == 1


def test_a_pass_is_for_all_of_the_sessions_changes_and_nobody_elses(world, session):
    session.edit("src/a.py", "good")
    session.edit("tests/test_a.py", "good")
    session.stop()
    session.prompt()
    world.write("src/a.py", "BAD, by the user")
    (world.project / "tests/test_a.py").unlink()
    assert session.stop().stdout == "" and runs(world) == 1
    session.edit("tests/test_old.py", "BAD")
    assert "test_old.py:BAD" in session.stop().reason


def test_taking_back_a_part_of_what_passed_is_a_change(world, session):
    session.edit("src/a.py", "good")
    session.edit("tests/test_old.py", "good")
    session.stop()
    session.shell("git checkout -- tests")
    session.stop()
    assert runs(world) == 2


LEAVINGS = {
    "switch": ["git switch -qc topic", "echo BAD > src/a.py", "git add src && git commit -qm x", "git switch -q main"],
    "one line": ["git switch -qc topic && echo BAD > src/a.py && git add src && git commit -qm x && git switch -q -"],
    "stash": ["echo BAD > src/old.py", "git stash -q"],
    "untracked": ["echo BAD > src/a.py", "git stash -qu"],
}


@pytest.mark.parametrize("how", LEAVINGS)
def test_work_that_was_left_is_reported_and_is_checked_when_it_returns(world, session, how):
    for line in LEAVINGS[how]:
        session.shell(line)
    in_stash = "stash" in LEAVINGS[how][-1]
    reply = session.stop()
    assert reply.decision == "pass" and ("in a stash" if in_stash else "on the branch topic") in reply.message
    session.prompt()
    assert session.stop().stdout == "" and outcomes(world) == ["report", "report"]
    assert open_gates(world) == [("tests", "unchecked")]
    session.prompt()
    session.shell("git stash pop" if in_stash else "git merge -q topic")
    assert ":BAD" in session.stop().reason


def test_newer_work_on_a_file_is_reported_again(session):
    for text in ("one", "two"):
        session.edit("src/old.py", text)
        session.shell("git stash -q")
        assert "src/old.py is in a stash" in session.stop().message


def test_work_that_passed_before_it_was_left_or_that_was_dropped_is_not_reported(world, session):
    session.shell("git switch -qc topic && echo BAD > src/a.py && git add src && git commit -qm first")
    session.shell("echo good > src/a.py && git commit -qam second")
    session.stop()
    session.prompt()
    session.shell("git switch -q main")
    session.shell("echo BAD > src/old.py")
    session.shell("git stash -q && git stash apply -q")
    session.shell("echo fixed > src/old.py")
    session.edit("src/try.py", "BAD")
    session.shell("rm src/try.py")
    assert session.stop().stdout == "" and open_gates(world) == []


@pytest.mark.parametrize("checked", [True, False])
def test_a_worktree_that_is_gone_is_reported_unless_it_had_passed(world, session, checked):
    tree = world.worktree()
    session.edit(tree / "src/a.py", "good")
    if checked:
        session.stop()
    world.git("worktree", "remove", "--force", tree)
    assert ("which is gone" in session.stop().message) != checked
    assert open_gates(world) == ([] if checked else [("tests", "unchecked")])


@pytest.mark.parametrize(
    ("check", "theirs", "stops", "expected"),
    [
        ("! grep -rq BAD src", "good", True, 3),
        ("! grep -rq BAD src", "good", False, 1),
        ("! grep -r BAD src", "good", False, 3),
        ("! grep -q BAD {files}", "BAD", False, 3),
        ("! grep -r BAD src", "BAD", True, 1),
    ],
)
def test_the_budget_shrinks_only_if_the_failure_may_be_anothers(world, check, theirs, stops, expected):
    world.init(rule(on="stop", paths="src/**", run=check))
    me, other = Session(world), Session(world, "codex")
    other.edit("src/theirs.py", theirs)
    if stops:
        other.stop()
    assert tries(me, lambda number: me.edit("src/mine.py", f"BAD {number}")) == expected


@pytest.mark.parametrize("action", [{"call": "r.py:check"}, {"run": "sh r.sh"}])
def test_a_new_reply_is_a_change_for_a_rule_that_reads_it(world, agent, action):
    function = "def check(event):\n    return None if 'OK' in event.raw['last_assistant_message'] else block('no')\n"
    world.commit(
        {"r.py": f"from hookline import block\n{function}", "r.sh": "grep -q 'last_assistant_message\": \"OK'"}
    )
    world.init(rule(on="stop", **action))
    session = Session(world, agent)
    assert [session.stop(last_assistant_message=text).decision for text in ("a", "b", "c")] == ["block"] * 3
    assert "after 3 tries" in session.stop(last_assistant_message="d").message
    assert open_gates(world) == [("check", "failing")]
    session.prompt()
    assert [session.stop(last_assistant_message="same").decision for _ in range(2)] == ["block", "pass"]
    assert session.stop(last_assistant_message="OK").stdout == "" and open_gates(world) == []


def test_the_gate_waits_while_the_user_is_asked_for_a_code(world):
    world.init('[guard]\nask = ["deploy"]\n' + TESTS + rule("own event", on="Stop", run="echo no; false"))
    session = Session(world, "codex")
    session.edit("src/a.py", "BAD")
    code = session.ask("deploy").message.split()[-1]
    reply = session.stop()
    assert reply.decision == "pass" and code in reply.message and runs(world) == 0
    assert ("tests", "unchecked") in open_gates(world)
    session.prompt("no, do not deploy")
    assert "src/a.py:BAD" in session.stop().reason


def test_after_giving_up_it_reminds_and_notices_a_fix_but_does_not_block(world, session):
    session.edit("src/a.py", "BAD")
    session.stop()
    session.stop(stop_hook_active=True)
    session.prompt("a question")
    assert "failed at its last run" in session.stop().message and runs(world) == 2
    session.prompt()
    world.write("src/a.py", "BAD, the user's try")
    reply = session.stop()
    assert reply.decision == "pass" and "the user's try" in reply.message
    assert open_gates(world) == [("tests", "failing")]
    session.prompt()
    world.write("src/a.py", "fixed by the user")
    assert session.stop().stdout == "" and open_gates(world) == []
    assert outcomes(world) == ["block", "report", "report", "report", "pass"]


def test_a_paused_rule_is_reported_and_runs_when_it_is_resumed(world, session):
    world.hookline("pause", "tests")
    session.edit("src/a.py", "BAD")
    assert "it is paused" in session.stop().message and open_gates(world) == [("tests", "unchecked")]
    world.hookline("resume")
    session.prompt()
    assert session.stop().decision == "block"


def test_a_timeout_is_no_pass(world):
    world.init(rule(on="stop", run="sleep 20", timeout=0.2, mode="report"))
    session = Session(world)
    session.edit("a.py", "1")
    assert "timed out" in session.stop().message and open_gates(world) == [("check", "failing")]


def test_calls_that_the_history_missed_are_reported(world, session):
    folder = Path(world.places.journal).parent / "history"
    shutil.rmtree(folder, ignore_errors=True)
    folder.write_text("not a folder")
    session.script("echo BAD > src/a.py")
    folder.unlink()
    assert "history could not be used" in session.stop().message
    assert outcomes(world) == ["report"] and open_gates(world) == [("tests", "unchecked")]


def test_work_that_only_the_journal_knows_is_checked_and_finished_turns_need_no_new_record(world):
    """This is what a session from 0.1.0 finds after an upgrade."""
    world.init(TESTS + HISTORY)
    session = Session(world)
    session.edit("CHANGELOG.md", "entry")
    session.edit("src/a.py", "good")
    session.stop()
    session.prompt()
    session.edit("src/b.py", "BAD")
    shutil.rmtree(Path(world.places.journal).parent / "history")
    journal = Journal(world.places.journal)
    journal.query("DELETE FROM state WHERE scope = ? AND key != 'turn'", session.id)
    journal.close()
    reason = session.stop().reason
    assert "src/b.py:BAD" in reason and "changed src/b.py, and not CHANGELOG.md" in reason


def test_what_a_later_rule_rewrites_is_checked_again_and_a_log_is_not(world):
    logs = rule("log", on="stop", run="date +%N > check.log")
    world.init(TESTS + logs + rule("format", on="stop", paths="src/**", run="sed -i s/messy/BAD/ {files}"))
    session = Session(world)
    session.edit("src/a.py", "good")
    assert session.stop().stdout == session.stop().stdout == "" and runs(world) == 1 and open_gates(world) == []
    session.edit("src/a.py", "messy")
    assert "src/a.py:BAD" in session.stop().reason


def test_status_mentions_a_pattern_that_matches_no_file(world):
    world.init(rule(on="stop", paths="scr/**", run="true"))
    assert "scr/**" in world.hookline("status").stdout
    assert [row["kind"] for row in world.rows("status") if "scr/**" in row.get("message", "")] == ["fault"]


def test_status_shows_commit_gates_and_only_the_latest_session(world):
    world.init(rule("lint", on="commit", run="! grep BAD a.py", mode="report"))
    assert open_gates(world) == []
    session = Session(world)
    session.edit("a.py", "BAD")
    session.shell("git add a.py && git commit -qm x")
    done = world.hookline("status", "--check", check=False)
    assert done.returncode == 1 and 'Rule "lint" (commit) is failing' in done.stdout and session.id in done.stdout
    Session(world)
    assert open_gates(world) == []
    session.prompt()
    assert open_gates(world) == [("lint", "failing")]
    session.edit("a.py", "good")
    session.shell("git commit -qam x")
    assert open_gates(world) == []
