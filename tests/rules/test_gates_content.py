"""What a commit or push gate checked must be what a fresh clone gets."""

import pytest

from tests.rules.test_gates_invariant import lint, outcomes, runs, start
from tests.support.session import Session, rule


@pytest.mark.parametrize("needed", ["src/lib/n.py", "src/local.py", "other/n.py"])
def test_a_needed_file_that_the_commit_lacks_is_named(world, needed):
    start(world, rule(on="push", paths="src/**", run=f"test -f {needed}"))
    world.commit({".gitignore": "lib/\nlocal.py\n"})
    session = Session(world)
    session.edit(needed, "1\n")
    session.edit("src/main.py", "import n\n")
    session.shell("git commit -qam uses")
    reply = session.ask("git push")
    assert reply.decision == "pass" and f"changes to {needed}" in reply.context and outcomes(world) == ["report"]
    assert session.ask(f"git add -f {needed} && git commit -m all && git push").stdout == ""
    (world.project / needed).unlink()
    assert session.ask("git push").decision == "block"


def test_secrets_and_output_are_not_named(world):
    start(world, rule(on="push", paths="src/**", run="true"))
    world.commit({".gitignore": ".env\n*.out\n"})
    world.write(world.base / "bin/make", "#!/bin/sh\necho $$ > made-$1\n").chmod(0o755)
    world.write("users.txt", "1\n")
    session = Session(world)
    session.shell("echo A=1 > .env; echo 1 > dev.sqlite3; echo 1 > run.log; echo 1 > src/main.py")
    session.shell("make build")
    session.shell("make test")
    session.script("echo 1 > result.out")
    assert session.ask("git commit -am x && git push").stdout == ""
    session.script("echo 1 > generated.py")
    assert "changes to generated.py." in session.ask("git commit -am y && git push").context


def test_a_stacked_branch_is_checked_for_its_own_commits(world):
    start(world, lint("push"))
    for branch in ("other", "theirs"):
        world.git("switch", "-qc", branch, "main")
        world.commit({f"{branch}.py": "BAD\n"})
        world.git("push", "-q", "origin", branch)
    world.git("switch", "-qc", "mine")
    assert world.before_shell("git push origin mine").stdout == "" and runs(world) == []
    world.commit({"mine.py": "1\n"})
    assert world.before_shell("git push origin mine").stdout == "" and runs(world) == ["mine.py"]
    world.git("merge", "--no-edit", "other")
    world.write("b.py", "2\n")
    assert world.before_shell("git commit -am x && git push origin mine").stdout == ""
    assert runs(world) == ["b.py mine.py"]
    world.git("commit", "-qam", "x")
    world.git("remote", "add", "second", world.base / "second.git")
    for line in ("gh pr create", "git push origin mine:main", "git push second mine"):
        assert "theirs.py:BAD" in world.before_shell(line).reason, line


def test_a_message_that_the_line_computes_does_not_pass_in_silence(world):
    message = "git log -1 --format=%B $HOOKLINE_HEAD"
    start(world, rule(on="commit", run=f"! {message} | grep WIP && {message} | grep ."), lint("commit", "files"))
    world.write("b.py", "2\n")
    stale = world.write(world.tmp / "message", "fine\n")
    assert world.before_shell(f"git commit -aF '{stale}'").stdout == ""
    for line in (
        'git commit -am "$(date)"',
        'git commit -a -m fine -m "$(date)"',
        "date | git commit -aF -",
        f"date > '{stale}' && git commit -aF '{stale}'",
    ):
        told = world.before_shell(line).context
        assert "only known when the line runs" in told and 'rule "files"' not in told, line
    assert outcomes(world).count("report") == 4
    assert "did not see the real commit message" in world.before_shell('git commit -am "WIP $(date)"').reason


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_overlooks_still_differs(world, mark):
    start(world, lint("push"))
    world.commit({"a.py": "fine\n", "b.py": "BAD\n"})
    world.git("update-index", mark, "a.py", "b.py")
    world.write("b.py", "fixed\n")
    assert ": b.py differs on disk" in world.before_shell("git push").reason


@pytest.mark.parametrize("keys", [{"run": "test -f src/new.py"}, {"require_change": "src/new.py"}], ids=str)
def test_a_commit_that_may_fail_cannot_supply_what_its_parent_needs(world, keys):
    start(world, rule(on="push", paths="src/**", **keys))
    world.write("src/new.py", "1\n")
    assert world.before_shell("git add -A; git commit -m x; git push").stdout == ""
    world.git("clean", "-fq", "src")
    world.commit({"src/main.py": "import new\n"})
    world.write("src/new.py", "1\n")
    assert "if the commit failed" in world.before_shell("git add -A; git commit -m x; git push").reason
    assert world.before_shell("git add -A && git commit -m x && git push").stdout == ""


def test_a_request_for_a_named_branch_is_about_the_remotes(world):
    start(world, lint("push"))
    world.git("switch", "-qc", "topic")
    world.commit({"b.py": "BAD\n"})
    world.git("push", "-qu", "origin", "topic")
    world.commit({"b.py": "fixed\n"})
    assert world.before_shell("gh pr create --head topic").decision == "block"
    for line in ("git push && gh pr create --head topic", "glab mr create --push -s topic"):
        assert world.before_shell(line).stdout == "", line
