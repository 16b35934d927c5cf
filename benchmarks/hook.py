"""One call before a shell command, through the command that `init` installs, beside the peers."""

import json
import shlex
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from benchmarks.harness import BARE_PYTHON, cc_safety_net, interleave, report, scratch_world, timed

COMMANDS = [
    "git status --short && git diff --stat HEAD~{n}",
    "pytest -q tests/test_{n}.py 2>&1 | tail -20",
    "cd src && grep -rn 'name{n}' . | head",
    "npm run build -- --mode m{n}",
    "git add -A && git commit -m \"$(cat <<'EOF'\nFix case {n}\nEOF\n)\"",
    "sed -i 's/a/b{n}/' README.md",
    'for f in *.md; do wc -l "$f"; done; ls -la d{n}',
    "git reset --hard HEAD~{n}",
]
RULE = """\
from hookline import block

def no_deploys(event):
    if event.runs("kubectl apply"):
        return block("Deploys are frozen until Monday.")
"""
SAME_WITH_CCHOOKS = """\
from cchooks import create_context

context = create_context()
if "kubectl apply" in context.tool_input.get("command", ""):
    context.output.deny(reason="Deploys are frozen until Monday.")
"""


def contestant(world, command, **options):
    """The payload is made before the clock starts, with another command each round."""

    def one_round(number):
        line = COMMANDS[number % len(COMMANDS)].format(n=number)
        payload = world.payload(
            "claude", "PreToolUse.Bash", tool_input={"command": line}, tool_use_id=f"{id(one_round)}-{number}"
        )
        return timed(world, "/bin/sh", "-c", command, stdin=json.dumps(payload) + "\n", **options)

    return one_round


def resident_usage(pid):
    """Megabytes, and clock ticks of processor time. Linux only."""
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    kilobytes = subprocess.run(["ps", "-o", "rss=", "-p", str(pid)], capture_output=True, text=True).stdout
    return int(kilobytes) / 1024, int(fields[13]) + int(fields[14])


def main():
    lefthook = next(Path(find_spec("lefthook").origin).parent.glob("bin/*/lefthook"))
    with scratch_world() as world, scratch_world() as with_rule:
        world.init()
        with_rule.commit({"rules.py": RULE, "cc.py": SAME_WITH_CCHOOKS})
        with_rule.init('[[rule]]\non = "tool"\ncall = "rules.py:no_deploys"\n')
        world.write("lefthook.yml", "agent:\n  jobs:\n    - run: 'true'\n")
        hook, pid = world.installed_command("claude", "PreToolUse"), world.warm()
        with_rule.warm()
        contestants = {
            "hookline, warm": contestant(world, hook),
            "cc-safety-net": contestant(world, shlex.join(cc_safety_net())),
            "lefthook, no-op job": contestant(world, shlex.join([str(lefthook), "run", "agent", "--no-auto-install"])),
            "hookline, no resident": contestant(world, hook, env={"HOOKLINE_RESIDENT": "0"}),
            "hookline, warm, a Python rule": contestant(with_rule, hook),
            "cchooks": contestant(with_rule, shlex.join([sys.executable, "cc.py"])),
            "python -S -c pass": contestant(world, shlex.join(BARE_PYTHON)),
            "bash -c :": contestant(world, "exec /bin/bash -pc :"),
        }
        medians = interleave(contestants, rounds=120, warm_up=len(COMMANDS))
        report(medians, "hookline, warm", "cc-safety-net", 1 / 12)
        report(medians, "hookline, warm", "lefthook, no-op job", 1 / 2)
        report(medians, "hookline, warm", "bash -c :")
        report(medians, "hookline, no resident", "cc-safety-net", 1.5)
        report(medians, "hookline, warm, a Python rule", "cchooks", 1 / 4)
        assert world.resident_pid() == pid, "the resident was replaced during the run"
        megabytes, before = resident_usage(pid)
        time.sleep(5)
        print(
            f"resident: {megabytes:.0f} MB (target 50), {resident_usage(pid)[1] - before} clock ticks in 5 idle seconds"
        )


if __name__ == "__main__":
    main()
