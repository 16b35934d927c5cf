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
