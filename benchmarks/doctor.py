"""`hookline doctor` on 30 handlers, each with a script of its own, against a Python that does nothing."""

from benchmarks.harness import BARE_PYTHON, HOOKLINE, interleave, report, scratch_world, timed
from tests.doctor.setups import SHEBANGS, group, settings, write
from tests.doctor.test_sound import HOOKS

RUNNERS = {"sh": "bash", "py": "python3", "js": "node"}


def main():
    with scratch_world() as world:
        hooks, files = {}, {}
        for number, (_, on, kind, text, *_) in enumerate((HOOKS * 2)[:30]):
            event, _, matcher = on.partition(" ")
            name = f".claude/hooks/hook-{number}.{kind}"
            files[name] = SHEBANGS[kind] + "import json, os, re, subprocess, sys\n" * (kind == "py") + text
            hooks.setdefault(event, []).append(group(f'{RUNNERS[kind]} "$CLAUDE_PROJECT_DIR/{name}" {number}', matcher))
        write(world.project, world.home, files | settings(hooks))
        assert world.hookline("doctor", check=False).stdout.count('"$CLAUDE_PROJECT_DIR/') == 30
        contestants = {
            "python -S -c pass": lambda _: timed(world, *BARE_PYTHON),
            "hookline doctor, 30 handlers": lambda _: timed(world, HOOKLINE, "doctor", check=False),
        }
        report(interleave(contestants, 20), "hookline doctor, 30 handlers", "python -S -c pass", target=30)


if __name__ == "__main__":
    main()
