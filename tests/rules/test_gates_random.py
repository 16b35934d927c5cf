"""Random work in a repository. Whatever a gate lets through in silence must pass its check in a fresh clone."""

import random
import shutil
from collections import Counter

import pytest

from tests.rules.test_gates_invariant import start
from tests.support.session import Session, rule

pytestmark = pytest.mark.slow

NAMES = ("one", "two", "three")
# A file may need another, so the check depends on more than the changed files.
CHECK = 'for name in $(cat src/* | grep -v "^[0-9]"); do test -e "src/$name" || exit 1; done'


def some_edit(chance):
    name, other = chance.sample(NAMES, 2)
    number = chance.randrange(1000)
    return chance.choice(
        [
            f"echo {number} > src/{name}",
            f"for name in {' '.join(NAMES)}; do echo {number} > src/$name; done",
            f"echo {other} > src/{name}; echo {number} > src/{other}",
            f"echo new{number} > src/{name}; git add src/{name}; echo 1 > src/new{number}",
            f"echo missing > src/{name}",
            f"rm -f src/{name}",
            f"git add src/{name}",
            f"echo {number} >> CHANGELOG.md",
        ]
    )


def some_git_line(chance):
    branch, name = chance.choice(["main", "topic"]), chance.choice(NAMES)
    commit = chance.choice(
        [
            "git commit -m x",
            "git commit -am x",
            "git add -A && git commit -m x",
            f"git add src/{name} && git commit -m x",
            f"{some_edit(chance)} && git commit -am x",
        ]
    )
    others = [f"git switch {branch}", f"git merge {branch}", f"git cherry-pick {branch}", "git merge --continue"]
    return chance.choice([commit, f"{commit} && git push", f"{commit} && git push", "git push", chance.choice(others)])


def tips(world, trigger):
    refs = "refs/heads" if trigger == "commit" else "refs/remotes"
    return set(world.git("for-each-ref", "--format=%(objectname)", refs).split())


def passes_in_fresh_clone(world, commit):
    clone = world.base / "clone"
    shutil.rmtree(clone, ignore_errors=True)
    world.git("clone", "-q", "--no-checkout", world.project, clone)
    world.git("checkout", "-q", commit, cwd=clone)
    return world.run("sh", "-c", CHECK, cwd=clone, check=False).returncode == 0


def has_own_change(world, trigger, commit, before):
    """Whether the rule is about this commit: it has content in `src` that none of the commits it builds on has."""
    if trigger == "commit" and world.git("rev-list", "-1", commit, "--not", *before) == "":
        return False
    bases = world.git("rev-parse", f"{commit}^@").split() if trigger == "commit" else before
    changes = [set(world.git("diff", "--name-only", base, commit, "--", "src").split()) for base in bases]
    return bool(set.intersection(*changes))


def work(world, trigger, seed, steps):
    chance, seen = random.Random(seed), Counter()
    start(world, rule(on=trigger, paths="src/**", run=CHECK))
    world.git("branch", "topic")
    world.git("push", "-qu", "origin", "topic")
    world.warm()
    session = Session(world)
    for step in range(steps):
        if chance.random() < 0.75:
            session.shell(some_edit(chance))
        else:
            world.run("bash", "-c", some_edit(chance), check=False)
        line = some_git_line(chance)
        if chance.random() < 0.2:
            world.run("bash", "-c", line, check=False)  # The user's own terminal has no gate.
            continue
        call = {"tool_input": {"command": line}, "tool_use_id": f"call-{step}"}
        before, reply = tips(world, trigger), session.ask(line, **call)
        if reply.decision != "pass":
            seen["stopped"] += 1
            if chance.random() < 0.6:  # Otherwise one broken file would stop all that follows.
                session.shell(f"for file in src/*; do echo {step} > $file; done; git add -A")
            continue
        world.run("bash", "-c", line, check=False)
        session.fire("PostToolUse.Bash", **call)
        for commit in tips(world, trigger) - before:
            if reply.context or reply.message:
                seen["told"] += 1
            elif has_own_change(world, trigger, commit, before):
                assert passes_in_fresh_clone(world, commit), f"step {step}: {line}"
                seen["verified"] += 1
    return seen


@pytest.mark.parametrize(("trigger", "seed"), [("commit", 1), ("push", 1)])
def test_nothing_unchecked_passes_in_silence(world, trigger, seed):
    seen = work(world, trigger, seed, steps=70)
    assert seen["stopped"] and seen["verified"], seen
