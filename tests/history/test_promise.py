"""What a worktree held just before any call can be restored."""

import os
import random
import signal
import threading

import pytest

from tests.history.inside import content_before, on_disk, opened, recorded
from tests.support.session import Session

pytestmark = pytest.mark.slow

NAMES = ["a", "b", ".env", "dev.db", "設計 書.md", "dir/c", "dir/sub/d", "data/e", "link"]
FOLDERS = ["dir", "dir/sub", "data", "moved"]
GIT = [
    "git add -A && git commit -qm x",
    "git reset -q --hard",
    "git clean -qfd",
    "git stash -qu",
    "git stash pop -q",
    "git reset -q --soft HEAD~1",
    "git switch -q side || git switch -qc side",
    "git switch -q main",
    "git add -A",
]


def some_action(dice, step):
    name, other, folder = dice.choice(NAMES), dice.choice(NAMES), dice.choice(FOLDERS)
    return dice.choice(
        [
            f"mkdir -p \"$(dirname '{name}')\"; echo {step:03} > '{name}'",
            f"mkdir -p \"$(dirname '{name}')\"; echo {step:03} >> '{name}'",
            f"echo {step:03} > '{name}'; touch -d 2001-01-01 '{name}'",
            f"rm -rf '{name}'",
            f": > '{name}'",
            f"mv '{name}' '{other}'",
            f"chmod 700 '{name}'",
            f"ln -sfn a '{name}'",
            f"rm -rf {folder}",
            f"mv -T {folder} {dice.choice(FOLDERS)}",
            f"rm -rf {folder}; echo {step} > {folder}",
            f"rm -f '{name}'; mkdir -p '{name}'; echo {step} > '{name}/inner'",
            dice.choice(GIT),
            dice.choice(GIT),
        ]
    )


def kill_resident(world):
    if pid := world.resident_pid():
        os.kill(pid, signal.SIGKILL)


def last_change(world):
    with opened(world) as db:
        return db.execute("SELECT coalesce(max(id), 0) FROM changes").fetchone()[0]


@pytest.mark.parametrize("seed", range(5))
def test_every_state_before_a_call_can_be_restored(world, seed):
    dice = random.Random(seed)
    world.init()
    world.commit({"a": "a\n", "dir/c": "c\n", ".gitignore": ".env\n*.db\ndata/\n"})
    world.git("commit", "-q", "--allow-empty", "-m", "so that a reset keeps the rules")
    for name in ("b", ".env", "dev.db", "data/e"):
        world.write(name, f"{name} at first\n")
    world.warm()
    sessions = [Session(world), Session(world, "codex")]
    moments, open_calls = [], []
    for step in range(60):
        action, actor = some_action(dice, step), dice.choice([*sessions, *sessions, None])
        if "soft" in action and world.git("rev-list", "--count", "HEAD") == "3":
            continue
        killer = threading.Timer(dice.uniform(0, 0.02), kill_resident, [world])
        if dice.random() < 0.1:
            killer.start()
        if actor:
            state = on_disk(world.project)
            open_calls.append(actor.begin("./some-script.sh"))
            moments.append((last_change(world), state))
        world.run("bash", "-c", action, check=False)
        while open_calls and dice.random() < 0.8:
            open_calls.pop(dice.randrange(len(open_calls)))()
        if dice.random() < 0.1:
            dice.choice(sessions).prompt()
        if killer.ident:
            killer.join()
            world.warm()
    sessions[0].script("true")

    state = on_disk(world.project)
    remaining = list({change.id: change for change in recorded(world)}.values())
    for last, expected in reversed(moments):
        while remaining and remaining[-1].id > last:
            change = remaining.pop()
            state.pop(change.path, None)
            if change.before.is_file:
                state[change.path] = change.before.mode, content_before(world, change)
        assert state == expected
    assert len(moments) > 30
