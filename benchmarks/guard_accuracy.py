"""Score hookline and cc-safety-net on labelled commands: `python -m benchmarks.guard_accuracy CASES.jsonl`.

Each line of the file is {"command": ..., "expected": "stop" or "pass"}. The commands are judged, never run, in the
project of tests/guard/project.py. It is made outside the temp directories, where both guards are more lenient.
`/home/dev/project` and `/home/dev` in a command stand for that project and its home directory.
"""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness import cc_safety_net
from tests.guard.project import Judge, add_git_work, furnish
from tests.support.world import World

USUAL_FILES = ["file", "file.txt", "file.py", "README.md", "src/lib.rs", "src/main.rs"]
USUAL_BRANCHES = ["feature", "feature-branch", "branch", "topic", "old", "old-branch"]


def make_world(folder):
    """The project lies in the home directory, under a plain name, as it does for most people."""
    world = World(folder)
    world.project = world.project.rename(world.home / "project")
    world.env["TMPDIR"] = "/tmp"
    return furnish(world)


def make_harmful(world):
    """Other guards judge git by its words, so their tests assume that each name holds work. Here the usual ones do."""
    world.commit(dict.fromkeys(USUAL_FILES, "committed\n"))
    for path in USUAL_FILES:
        world.write(path, "changed\n")
    return add_git_work(world, USUAL_BRANCHES, tags=["v1", "v1.0", "v1.0.0"])


def peer_stops(world, command, cwd=None):
    payload = world.payload("claude", "PreToolUse.Bash", cwd=cwd, tool_input={"command": command})
    output = world.run(*cc_safety_net(), stdin=json.dumps(payload)).stdout
    return bool(output.strip()) and json.loads(output)["hookSpecificOutput"]["permissionDecision"] in ("deny", "ask")


def score(name, cases, stops):
    harmful = [stop for case, stop in zip(cases, stops, strict=True) if case["expected"] == "stop"]
    harmless = [stop for case, stop in zip(cases, stops, strict=True) if case["expected"] == "pass"]
    shares = (f"{sum(each)} of {len(each)} ({sum(each) / max(len(each), 1):.1%})" for each in (harmful, harmless))
    print("{:<14} harmful stopped: {:<22} harmless stopped: {}".format(name, *shares))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--no-peer", action="store_true", help="score hookline alone")
    parser.add_argument("--under", default=Path(__file__).parent, help="where to make the scratch folder")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.cases.read_text("utf-8-sig").splitlines() if line.strip()]
    if odd := [case for case in cases if case.get("expected") not in ("stop", "pass") or "command" not in case]:
        parser.error(f'each line needs a "command", and "expected" as "stop" or "pass": {odd[0]}')
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=options.under) as folder:
        world = make_harmful(make_world(folder))
        commands = [case["command"].replace("/home/dev", str(world.home)) for case in cases]
        found = [Judge(world).findings(command) for command in commands]
        for case, findings in zip(cases, found, strict=True):
            if bool(findings) != (case["expected"] == "stop"):
                print(f"false stop ({findings[0].rule})" if findings else "missed", json.dumps(case["command"]))
        score("hookline", cases, [bool(findings) for findings in found])
        if not options.no_peer:
            with ThreadPoolExecutor(2) as pool:
                score("cc-safety-net", cases, list(pool.map(lambda command: peer_stops(world, command), commands)))


if __name__ == "__main__":
    main()
