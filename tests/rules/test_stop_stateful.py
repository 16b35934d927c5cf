"""Two sessions and a user act at random. An oracle that knows nothing of hookline's record judges every stop.

Each write puts a token of its own in a file, and the check notes which tokens it saw. So the oracle can tell from the
files, from git and from those notes which of a session's work has passed.
"""

import os
import random
import re

import pytest

from hookline.engine import Request, respond
from hookline.storage import Journal
from tests.support.session import Session, rule
from tests.support.world import Reply, World

pytestmark = pytest.mark.slow

CHECK = 'cat src/* tests/* > "$TMPDIR/seen"; ! grep -r BAD src tests'
CONFIG = "[guard]\nenabled = false\n" + rule("tests", on="stop", paths="src/**", run=CHECK, max_blocks=2)
WRITES = ["edit", "edit", "shell", "script", "script", "interrupted"]
ACTS = [*WRITES, "prompt", "commit", "commit", "switch", "stash", "pop", "revert", *["stop"] * 4]
CAN_POP = '[ -z "$(git status -s src tests)" ] && [ "$(git rev-parse stash^)" = "$(git rev-parse HEAD)" ]'


class InProcess(World):
    def send(self, agent, event, payload, env=None, cwd=None):
        request = Request(agent, event, os.urandom(8).hex(), {"HOME": str(self.home)}, payload.encode())
        text, status = respond(request, self.places, self.journal)
        return Reply(status, text, "")


class Player:
    def __init__(self, world, name, agent=None):
        self.world, self.name = world, name
        self.session = Session(world, agent, name) if agent else None
        self.passed = set()
        """Its tokens that a passing run has seen."""
        self.told = set()
        """Its tokens that existed when a stop last said something."""
        self.at_last_run = set()
        self.has_failed = False
        """A check that has failed stays due, also for work outside its paths."""
        self.has_acted = False
        """Whether it has changed a file since its last run."""

    def run(self, line):
        self.session.shell(line) if self.session else self.world.run("bash", "-c", line, check=False)

    def tokens(self, text):
        return set(re.findall(rf"\b{self.name}-\w+-\d+", text))


def on_disk(world):
    return "".join(path.read_text() for folder in ("src", "tests") for path in (world.project / folder).iterdir())


def set_aside(world):
    """What other branches have that HEAD has not, and what the stashes would bring."""
    branches = world.git("branch", "--no-merged=HEAD", "--format=%(refname:short)").split()
    diffs = [world.git("diff", f"HEAD...{branch}") for branch in branches]
    diffs += [world.git("stash", "show", "-pu", stash) for stash in world.git("stash", "list", "--format=%gd").split()]
    return "\n".join(re.findall(r"(?m)^\+.*", "\n".join(diffs)))


def in_src(tokens):
    return {token for token in tokens if "-src-" in token}


def judge_stop(world, player):
    notes = world.tmp / "seen"
    notes.unlink(missing_ok=True)
    reply = player.session.stop()
    here, away = player.tokens(on_disk(world)), player.tokens(set_aside(world))
    ((outcome,),) = world.journal.query("SELECT outcome FROM events ORDER BY id DESC LIMIT 1")

    if reply.decision == "block":
        assert in_src(here) or (here and player.has_failed), "it was blocked, and has no work that the rule is about"
        assert player.has_acted or not here <= player.passed, "it was blocked only for another's work"
    if notes.exists():
        assert notes.read_text().split() and player.tokens(notes.read_text()) == here
        player.has_acted = reply.decision == "block"
        player.has_failed = "BAD" in notes.read_text()
        if player.has_failed:
            assert reply.reason or reply.message
        else:
            player.passed |= here
    if reply.reason or reply.message:
        player.told |= here | away

    unchecked = ((here if in_src(here) else set()) | in_src(away)) - player.passed
    assert not (unchecked and outcome == "pass"), f"the journal says pass, with {unchecked} unchecked"
    assert unchecked <= player.told, "nobody was told"
    assert "could not run" not in reply.message
    return reply.decision, outcome


def write(world, player, act, path, text):
    session = player.session
    if not session:
        world.write(path, text)
    elif act == "edit":
        session.edit(path, text)
    elif act == "interrupted":
        session.begin("./generate.sh")
        world.write(path, text)
        session.prompt("continue")
    else:
        (session.shell if act == "shell" else session.script)(f"echo {text.strip()} > {path}")


def play(world, dice, player, step):
    act, folder = dice.choice(ACTS), dice.choice(["src", "src", "tests"])
    path = f"{folder}/{player.name}{dice.randrange(2)}"
    before = on_disk(world)
    lines = {
        "commit": "git add src tests && git commit -qm work",
        "switch": f"git switch -q {dice.choice(['main', 'topic'])}",
        "stash": "git stash -qu -- src tests",
        "pop": f"{CAN_POP} && git stash pop",
        "revert": f"git checkout -- {path}",
    }
    if act in lines:
        player.run(lines[act])
    elif act in WRITES:
        write(world, player, act, path, f"{player.name}-{folder}-{step}{' BAD' * (dice.random() < 0.15)}\n")
    elif player.session and act == "prompt":
        player.session.prompt()
    elif player.session:
        return judge_stop(world, player)
    player.has_acted |= on_disk(world) != before
    return None


@pytest.fixture
def world(tmp_path, monkeypatch):
    world = InProcess(tmp_path)
    world.journal = Journal(world.places.journal)
    for name in [name for name in os.environ if not name.startswith("PYTEST")]:
        monkeypatch.delenv(name)
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    yield world
    world.journal.close()
    world.close()


@pytest.mark.parametrize("seed", range(int(os.environ.get("HOOKLINE_TEST_SEEDS", "4"))))
def test_no_unchecked_change_gets_past_a_stop_in_silence(world, seed):
    dice = random.Random(seed)
    world.init(CONFIG)
    world.commit({f"{folder}/{name}0": "old\n" for folder in ("src", "tests") for name in ("one", "two", "user")})
    world.git("branch", "topic")
    one, two = Player(world, "one", "claude"), Player(world, "two", "codex")
    players = [one, one, two, two, Player(world, "user")]
    verdicts = [play(world, dice, dice.choice(players), step) for step in range(80)]
    assert any(verdicts), "the game had no stop"
    for player in (one, two):
        judge_stop(world, player)
