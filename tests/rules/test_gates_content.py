"""What a commit or push gate checked must be what a fresh clone gets."""

import pytest

from tests.rules.test_gates_invariant import outcomes, start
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
