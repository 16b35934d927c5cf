"""Stop rules, when git or the user changes files too."""

import pytest

from tests.support.session import Session, open_gates, rule

CHECK = "! grep -r BAD src tests"


def start(world, run=CHECK, more=""):
    world.commit({"src/a.py": "a\n", "src/b.py": "b\n", "tests/t.py": "t\n"})
    world.init(rule(on="stop", paths="src/**", run=run) + more)
    return Session(world)


def on_side(world, files):
    world.git("switch", "-qc", "side")
    world.commit(files)
    # Git's times are whole seconds, and this commit must be older than the session's calls.
    world.run("env", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z", "git", "commit", "-q", "--amend", "--no-edit")
    world.git("switch", "-q", "-")


def test_a_failure_stays_when_only_the_files_in_paths_are_reverted(world):
    session = start(world)
    session.edit("src/a.py", "good\n")
    session.edit("tests/t.py", "BAD\n")
    session.stop()
    session.edit("src/a.py", "a\n")
    assert "t.py:BAD" in session.stop().reason and open_gates(world) == [("check", "failing")]
    session.edit("tests/t.py", "good\n")
    assert session.stop().stdout == "" and open_gates(world) == []


@pytest.mark.parametrize(
    "line", ["git cherry-pick side", "git cherry-pick -n side", "git switch -q side && git revert --no-edit HEAD"]
)
def test_a_cherry_pick_or_a_revert_is_the_sessions_work(world, line):
    session = start(world, "! grep -H BAD {files}")
    on_side(world, {"src/b.py": "BAD\n"})
    if "revert" in line:
        world.git("switch", "-q", "side")
        world.commit({"src/a.py": "BAD, and not its work\n"})
        world.commit({"src/b.py": "fixed\n"})
        world.git("switch", "-q", "-")
    session.prompt()
    session.shell(line)
    reason = session.stop().reason
    assert "src/b.py:BAD" in reason and "a.py" not in reason and "may not be yours" not in reason
    session.edit("src/b.py", "good\n")
    assert session.stop().stdout == "" and open_gates(world) == []


def test_a_cherry_pick_that_was_dropped_is_no_work(world):
    session = start(world)
    on_side(world, {"src/b.py": "BAD\n"})
    session.shell("git cherry-pick -n side")
    world.git("reset", "-q", "--hard")
    session.prompt()
    assert session.stop().stdout == ""


def test_a_merge_runs_the_rule_again_and_blocks_once(world):
    session = start(world, "! grep -q use src/a.py || grep -q b src/b.py")
    on_side(world, {"src/b.py": "renamed\n"})
    idle = Session(world)
    session.edit("src/a.py", "use\n")
    session.shell("git commit -qm x src")
    assert session.stop().stdout == ""
    session.prompt()
    session.shell("git merge --no-edit side")
    assert open_gates(world) == [("check", "unchecked")]
    assert "may not be yours" in session.stop().reason
    session.edit("README.md", "x\n")
    assert "after 1 try" in session.stop().message and idle.stop().stdout == ""


def test_a_merge_by_a_session_that_changed_nothing_is_silent(world):
    session = start(world)
    on_side(world, {"src/b.py": "BAD\n"})
    session.prompt()
    session.shell("git merge side")
    assert session.stop().stdout == "" and open_gates(world) == []


def merge_from_worktree(world, session, files):
    tree = world.worktree("topic")
    for path, text in files.items():
        session.edit(tree / path, text)
    world.git("add", *files, cwd=tree)
    world.git("commit", "-qm", "x", cwd=tree)
    session.shell("git merge topic")
    return tree


def test_work_merged_from_a_worktree_is_checked_where_it_arrived(world):
    session = start(world)
    tree = merge_from_worktree(world, session, {"src/a.py": "BAD\n"})
    session.edit(tree / "src/a.py", "good\n")
    assert "src/a.py:BAD" in session.stop().reason
    session.edit("README.md", "x\n")
    assert session.stop().decision == "pass" and open_gates(world) == [("check", "failing")]


def test_a_worktree_that_was_merged_and_removed_leaves_nothing_open(world):
    session = start(world, more=rule("log", on="stop", paths="src/**", require_change="CHANGELOG.md"))
    tree = merge_from_worktree(world, session, {"src/a.py": "good\n", "CHANGELOG.md": "entry\n"})
    world.git("worktree", "remove", "--force", tree)
    assert ("check", "unchecked") in open_gates(world)
    assert session.stop().stdout == "" and open_gates(world) == []


@pytest.mark.parametrize("run", [CHECK, "! grep -rq BAD src"])
def test_the_users_file_is_a_suspect(world, run):
    session = start(world, run)
    session.edit("src/a.py", "good\n")
    session.stop()
    world.write("src/b.py", "BAD\n")
    session.prompt()
    session.edit("README.md", "x\n")
    assert "may not be yours: the user or git has changed src/b.py." in session.stop().reason
    session.edit("README.md", "y\n")
    assert session.stop().decision == "pass"


def test_the_users_file_is_no_excuse_for_the_sessions_new_source(world):
    session = start(world, "! grep -rq BAD src")
    session.edit("src/a.py", "good\n")
    session.stop()
    world.write("src/b.py", "the user's\n")
    session.prompt()
    for number in range(2):
        session.edit("src/a.py", f"BAD {number}\n")
        reply = session.stop()
        assert reply.decision == "block" and "may not be yours" not in reply.reason
