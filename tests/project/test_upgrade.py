"""An upgrade in place from the released 0.1.0, under a live session, keeps everything and needs no new `init`."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.project.installing import ROOT, copy_of_source, pip_environment
from tests.support.session import Session, rule
from tests.support.world import eventually

RELEASE = "b2631a9"
RULES = (
    "[env]\ndotenv = true\n\n"
    + rule("set-up", on="worktree", run='echo "$PWD" >> ../set-up-ran')
    + rule("gate", on="stop", paths="*.txt", run="echo the gate ran; false")
    + rule("paused", on="prompt", run="echo the paused rule ran")
    + rule("python", on="tool", command="deploy", call="rules.py:no_deploy")
)
PYTHON_RULE = "from hookline import block\n\n\ndef no_deploy(event):\n    return block('今日は出しません')\n"


class Installation:
    """A virtual environment outside this checkout."""

    def __init__(self, world):
        self.world, self.bin = world, world.base / "venv/bin"
        world.run(sys.executable, "-m", "venv", self.bin.parent, timeout=120)

    def install(self, source):
        # pip replaces a package from a folder even if the version is the same.
        self.world.run(self.bin / "pip", "install", "-q", source, env=pip_environment(self.world), timeout=400)

    def hookline(self, *arguments):
        return self.world.run(self.bin / "hookline", *arguments).stdout

    def log(self):
        return [json.loads(line) for line in self.hookline("log", "--json", "--limit", "0").splitlines()]


def released_source(world):
    """A shallow clone does not have this commit: run `git fetch --unshallow` first."""
    archive, folder = world.base / "release.tar", world.base / "release"
    world.git("-c", "safe.directory=*", "archive", "--output", archive, RELEASE, cwd=ROOT)
    folder.mkdir()
    world.run("tar", "-xf", archive, "-C", folder)
    return folder


def wiring(world):
    paths = (world.project / ".claude/settings.local.json", *(world.home / ".codex").glob("*.*"))
    return {path: path.read_bytes() for path in paths}


def value_in_the_shell(world):
    """Through the loader that `init` installed. The shell needs Python for it only after `.env` has changed."""
    loader = Path(world.places.launcher).with_name("env.sh")
    done = world.run("bash", "-c", '. "$1"; echo "$GREETING"', "-", loader)
    assert done.stderr == ""
    return done.stdout.strip()


def assert_the_rules_work(session, other_worktree):
    assert session.ask("git reset --hard").decision == "block"
    assert "今日は出しません" in session.ask("deploy").reason
    assert session.ask("ls", cwd=other_worktree).stdout == ""
    assert session.prompt().stdout == "", "the paused rule is silent, and there is no word of trust or init"
    session.edit(f"{session.agent}.txt", os.urandom(8).hex())
    assert "the gate ran" in session.stop().reason


@pytest.mark.index
@pytest.mark.timeout(900)
def test_an_upgrade_from_the_release_keeps_the_log_the_trust_the_wiring_and_the_marks(world):
    installation = Installation(world)
    installation.install(released_source(world))
    world.commit({"hookline.toml": "", "rules.py": PYTHON_RULE, ".gitignore": ".env\n"})
    installation.hookline("init", "--agent", "claude", "--agent", "codex")
    world.commit({"hookline.toml": RULES})
    installation.hookline("trust")
    installation.hookline("pause", "paused", "--for", "2h")
    world.write(".env", "GREETING=before\n")
    first_tree = world.worktree("first")
    old_resident = world.warm()
    sessions = [Session(world, "claude"), Session(world, "codex")]
    for session in sessions:
        assert_the_rules_work(session, first_tree)
    assert value_in_the_shell(world) == "before"
    unfinished = Session(world)
    unfinished.edit("unfinished.txt", "written before the upgrade")
    old_log, old_wiring = installation.log(), wiring(world)
    assert {row["agent"] for row in old_log if row["outcome"] == "block"} == {"claude", "codex"}
    assert (world.base / "set-up-ran").read_text() == f"{first_tree}\n"

    installation.install(copy_of_source(world))
    assert world.resident_pid() == old_resident
    installed = next(installation.bin.parent.glob("lib/*/site-packages/hookline"))
    assert (installed / "resident/fresh.py").read_bytes() == (ROOT / "src/hookline/resident/fresh.py").read_bytes()

    # The old launcher and the old resident meet the new code first.
    assert "the gate ran" in unfinished.stop().reason
    eventually(lambda: world.resident_pid() not in (None, old_resident) and old_resident not in world.own_processes())
    for session in (*sessions, Session(world, "claude"), Session(world, "codex")):
        assert_the_rules_work(session, first_tree)
    world.write(".env", "GREETING=after\n")
    assert value_in_the_shell(world) == "after"

    world.write("hookline.toml", "")  # The release trusted this too, before the rules.
    assert "今日は出しません" in sessions[0].ask("deploy").reason
    world.write("hookline.toml", RULES)

    second_tree = world.worktree("second")
    sessions[0].ask("ls", cwd=second_tree)
    assert (world.base / "set-up-ran").read_text() == f"{first_tree}\n{second_tree}\n"
    assert wiring(world) == old_wiring
    new_log = installation.log()
    assert len(new_log) > len(old_log)
    for old_row, new_row in zip(old_log, new_log, strict=False):
        assert {key: new_row[key] for key in old_row} == old_row
    installation.hookline("resume")
    assert "the paused rule ran" in sessions[0].prompt().context
    assert Path(world.places.crash_log).read_text() == ""
