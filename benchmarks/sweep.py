"""Every subscribed event, warm and cold, and every command: at the usual size, and at ten times it."""

import json
import os
import sys
from contextlib import ExitStack

from benchmarks.gates import fill
from benchmarks.harness import BARE_PYTHON, HOOKLINE, interleave, report, scratch_world, timed
from hookline.agents import AGENTS
from hookline.engine import Request, respond
from hookline.simulate import events
from hookline.storage import Journal
from tests.support.session import rule

COMMANDS = [
    *("--version", "--help", "status", "trust", "init", "changes", "env", "log", "instructions", "loops", "doctor"),
    *("explain ls", "try bash ls", "pause env", "resume", "export", "report --output ../report.html"),
]


def furnish(world, scale):
    """Times the scale: 2,000 files, 6 rules, 10 sessions and 2,000 events."""
    kinds = [
        {"on": "prompt", "say": "A reminder."},
        {"on": "tool", "command": "terraform apply", "say": "A warning."},
        {"on": "tool", "paths": "migrations/**", "say": "A note."},
        {"on": "edit", "paths": "*.rs", "run": "true {files}"},
        {"on": "push", "run": "true"},
        {"on": "stop", "paths": "src/**", "require_change": "CHANGELOG.md"},
    ]
    world.init(
        "".join(rule(f"rule-{copy}-{number}", **keys) for copy in range(scale) for number, keys in enumerate(kinds))
    )
    fill(world, 2000 * scale)
    journal = Journal(world.places.journal)
    for number in range(2000 * scale):
        fields = {"cwd": str(world.project), "session": f"past-{number // 200}", "tool_use_id": f"call-{number // 2}"}
        payload = json.dumps(events.bash("claude", f"make t{number // 2}", after=bool(number % 2), **fields)).encode()
        respond(Request("claude", "", os.urandom(8).hex(), world.env, payload), world.places, journal)
    journal.close()
    world.warm()


def event(world, agent, name, scale, env):
    def one_round(_):
        payload = events.event(agent, name, cwd=str(world.project), session="bench", padding="x" * 2000 * scale)
        return timed(world, "/bin/sh", "-c", world.installed_command(agent, name), stdin=json.dumps(payload), env=env)

    return one_round


def table(title, worlds, make, columns, rounds):
    """Prints milliseconds, and returns the medians of each row."""
    print(f"\n{title:<34}" + "".join(f"{column:>14}" for column in (*columns, "python -S")))
    rows = {}
    for label, contestants in make:
        bare = {"python -S -c pass": lambda _: timed(worlds[1], *BARE_PYTHON)}
        rows[label] = interleave(dict(zip(columns, contestants, strict=True)) | bare, rounds, warm_up=1)
        print(f"{label:<34}" + "".join(f"{ms:14.1f}" for ms in rows[label].values()), flush=True)
    return rows


def main():
    with ExitStack() as stack:
        worlds = {scale: stack.enter_context(scratch_world()) for scale in (1, 10)}
        for scale, world in worlds.items():
            furnish(world, scale)
        wired = [
            (agent, name)
            for agent in ("claude", "codex")
            for name, spec in AGENTS[agent].events.items()
            if spec.wired != "on demand"
        ]
        modes = [(scale, env) for env in ({}, {"HOOKLINE_RESIDENT": "0"}) for scale in worlds]
        by_event = (
            (f"{agent} {name}", [event(worlds[scale], agent, name, scale, env) for scale, env in modes])
            for agent, name in wired
        )
        if "commands" not in sys.argv:
            table("event (ms)", worlds, by_event, ("warm", "warm x10", "cold", "cold x10"), rounds=7)

        def command(world, line):
            return lambda _: timed(world, HOOKLINE, *line.split(), check=False)

        by_command = ((line, [command(world, line) for world in worlds.values()]) for line in COMMANDS)
        rows = table("command (ms)", worlds, by_command, ("usual", "x10"), rounds=5)
        for line in ("--version", "--help"):
            report({line: rows[line]["usual"], **rows[line]}, line, "python -S -c pass", 10)


if __name__ == "__main__":
    main()
