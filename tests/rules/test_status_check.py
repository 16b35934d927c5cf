"""`hookline status --check` lists a gate until that gate passes, and lists nothing on an ordinary day."""

import pytest

from tests.support.session import Session, open_gates, rule

TREE, FILES = "! grep -r BAD src", "! grep -H BAD {files}"
FAILING = [("check", "failing")]


def start(world, **keys):
    world.commit({"src/a.py": "a\n", "src/b.py": "b\n"})
    world.init(rule(paths="src/**", **keys))
    world.git("init", "-q", "--bare", "-b", "main", world.base / "origin.git")
    world.git("remote", "add", "origin", world.base / "origin.git")
    world.git("push", "-qu", "origin", "main")
    return Session(world)


def test_only_a_push_clears_a_failed_push(world):
    session = start(world, on=["commit", "push"], run=FILES)
    world.commit({"src/a.py": "BAD\n"})
    assert session.ask("git push").decision == "block"
    session.edit("src/b.py", "stashed\n")
    session.shell("git stash push src/b.py")
    session.edit("src/a.py", "good\n")
    session.shell("git commit -qm x src/a.py")
    assert open_gates(world) == FAILING
    session.shell("git push -q")
    assert open_gates(world) == []


def test_a_blocked_commit_stays_until_a_commit_goes_through(world):
    session = start(world, on="commit", run=FILES)
    session.edit("src/a.py", "BAD\n")
    assert session.ask("git commit -qam x").decision == "block"
    session.shell("git log --grep commit")
    Session(world, start=False).fire("SessionStart.startup")
    assert open_gates(world) == FAILING
    session.edit("src/a.py", "a\n")
    session.edit("notes.md", "x\n")
    session.shell("git add notes.md && git commit -qm x")
    assert open_gates(world) == []


@pytest.mark.parametrize("ending", ["fix", "revert"])
def test_a_failed_edit_is_listed_while_the_file_is_as_it_failed(world, ending):
    session = start(world, on="edit", run=FILES)
    session.edit("src/a.py", "BAD\n")
    session.edit("src/b.py", "good\n")
    assert open_gates(world) == FAILING
    session.edit("src/a.py", "good\n") if ending == "fix" else world.git("checkout", "src/a.py")
    assert open_gates(world) == []


def test_a_caveat_is_no_failure(world):
    session = start(world, on="commit", run=TREE)
    world.write("src/users.py", "not added\n")
    session.prompt()
    session.edit("src/a.py", "good\n")
    assert "src/users.py" in session.ask("git commit -qam x").message
    assert open_gates(world) == []
    world.git("commit", "-qam", "x")
    assert "cannot check" in session.ask("git pull --rebase").context
    assert open_gates(world) == []


def test_a_rule_on_an_agents_own_event_is_listed_until_it_passes(world):
    world.init(rule(on="SubagentStop", run="test -f done"))
    session = Session(world)
    assert session.fire("SubagentStop").decision == "block" and open_gates(world) == FAILING
    world.write("done", "")
    assert session.fire("SubagentStop").decision == "pass" and open_gates(world) == []
