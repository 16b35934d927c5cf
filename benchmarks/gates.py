"""A tool call and a stop in a repository of 50,000 files, beside a small one and beside `git status`."""

import json
import time

from benchmarks.harness import interleave, report, scratch_world, timed
from tests.support.session import Session, rule

RULES = rule("tests", on="stop", paths="src/**", run="true") + rule(
    "history", on="stop", paths="src/**", require_change="CHANGELOG.md"
)


def fill(world, count):
    for number in range(count):
        world.write(f"src/part{number // 1000}/group{number // 50}/file{number}.py", f"{number}\n")
    world.git("add", "-A")
    world.git("commit", "-qm", "Fill")
    time.sleep(1)  # Git reads the content of files that are as young as its index.
    world.git("status")


def hook(world, name, **fields):
    payload = world.payload("claude", name, **fields)
    return timed(
        world, "/bin/sh", "-c", world.installed_command("claude", payload["hook_event_name"]), stdin=json.dumps(payload)
    )


def call(world):
    def before_and_after(number):
        fields = {"tool_input": {"command": f"python gen.py {number} > src/out.py"}, "tool_use_id": f"call-{number}"}
        before = hook(world, "PreToolUse.Bash", **fields)
        world.write("src/out.py", f"{number}\n")
        return before + hook(world, "PostToolUse.Bash", **fields)

    return before_and_after


def stop(world):
    session = Session(world)

    def after_a_turn(number):
        session.prompt()
        session.edit("src/edited.py", f"{number}\n")
        session.script(f"echo {number} > src/generated.py")
        return hook(world, "Stop", session=session.id)

    return after_a_turn


def main():
    with scratch_world() as small, scratch_world() as large:
        for world, count in ((small, 50), (large, 50_000)):
            world.init(RULES)
            fill(world, count)
            world.warm()
        medians = interleave({"a call, 50,000 files": call(large), "a call, 50 files": call(small)}, rounds=200)
        report(medians, "a call, 50,000 files", "a call, 50 files", 1.2)
        contestants = {"a stop with two rules": stop(large), "git status": lambda _: timed(large, "git", "status")}
        report(interleave(contestants, rounds=30), "a stop with two rules", "git status", 1.5)


if __name__ == "__main__":
    main()
