"""What a person feels: a session of 200 shell calls under each real agent, bare, with hookline and with the peer."""

import json
import os
import shlex
import socket
import sys
import time
from contextlib import ExitStack

from benchmarks.harness import cc_safety_net, interleave, scratch_world
from tests.support.rig import Shell, run_agent

CALLS = 200
LINES = ["git status --short | head -{n}", "ls -a | head -{n}", "echo {n} > note.txt", "grep -c {n} README.md; true"]


def session(world, agent):
    def one_round(_):
        script = [Shell(LINES[number % len(LINES)].format(n=number + 1)) for number in range(CALLS)]
        start = time.perf_counter()
        run = run_agent(agent, world.project, world.env, script)
        assert len(run.results) == CALLS, run.output
        return (time.perf_counter() - start) * 1000

    return one_round


def main():
    if len(socket.if_nameindex()) > 1:
        inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "-", sys.executable, "-m", "benchmarks.session"]
        os.execvp("unshare", ["unshare", "--net", "--map-root-user", *inside])
    peer = json.dumps(
        {
            "hooks": {
                "PreToolUse": [
                    {"matcher": "Bash", "hooks": [{"type": "command", "command": shlex.join(cc_safety_net())}]}
                ]
            }
        }
    )
    for agent in ("claude", "codex"):
        with ExitStack() as stack:
            worlds = {name: stack.enter_context(scratch_world()) for name in ("bare", "hookline", "cc-safety-net")}
            worlds["hookline"].init()
            for path in (".claude/settings.json", ".codex/hooks.json"):
                worlds["cc-safety-net"].write(worlds["cc-safety-net"].home / path, peer)
            medians = interleave({name: session(world, agent) for name, world in worlds.items()}, rounds=3, warm_up=0)
            ours, theirs = ((medians[name] - medians["bare"]) / 1000 for name in ("hookline", "cc-safety-net"))
            print(
                f"{agent}: bare {medians['bare'] / 1000:.1f} s; "
                f"hookline adds {ours:.1f} s, cc-safety-net {theirs:.1f} s ({ours / theirs:.2f}x)"
            )


if __name__ == "__main__":
    main()
