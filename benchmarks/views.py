"""Looking back at scale: a million events, 500 MB of transcript, and a page of 50,000 rows."""

import json
import shutil
import sqlite3
import statistics
import sys
import time
import timeit
from contextlib import closing

from benchmarks.harness import BARE_PYTHON, HOOKLINE, interleave, report, scratch_world, timed
from hookline.redact import redact
from hookline.storage import Journal
from tests.transcripts.made import CAPTURED

EVENTS = 1_000_000
# Sessions of 200 events, five seconds apart: a start, seven loads, and then calls, of which one in 96 is blocked.
FILL = """
WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < :events),
    placed AS (SELECT n, n % 200 AS place FROM numbers)
INSERT INTO events
    (uid, time, agent, session, subagent, event, clone, root, cwd, tool, call, subject, outcome, ms, detail)
SELECT printf('old-%07d', n), :now - (:events - n) * 5, 'claude', printf('%08d', n / 200), '',
    CASE WHEN place = 0 THEN 'SessionStart' WHEN place < 8 THEN 'InstructionsLoaded'
        WHEN place % 2 = 0 THEN 'PreToolUse' ELSE 'PostToolUse' END,
    :root, :root, :root, iif(place < 8, '', 'Bash'), iif(place < 8, '', printf('toolu_%07d', n / 2)),
    CASE WHEN place = 0 THEN '' WHEN place < 8 THEN printf('%s/.claude/rules/%d.md', :root, place)
        ELSE printf('pytest -q tests/test_%d.py', n / 2) END,
    CASE WHEN place = 100 THEN 'block' WHEN place > 8 AND place % 2 THEN 'ok' ELSE 'pass' END, 0.4,
    iif(place BETWEEN 1 AND 7, '{"memory_type": "Project", "load_reason": "session_start"}', '{}')
FROM placed
"""
FIRINGS = (
    "INSERT INTO firings SELECT uid, 0, time, clone, 'guard', outcome, 0.2, 'No.' FROM events WHERE outcome = 'block'"
)
# Run in a process of its own, whose only child is the command.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""
INTERACTIONS = {
    "search": "search.value = 'test_' + round; search.dispatchEvent(new Event('input'))",
    "clear the search": "search.value = ''; search.dispatchEvent(new Event('input'))",
    "zoom": "document.getElementById(round % 2 ? 'out' : 'in').click()",
    "next event": "lanes.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowLeft'}))",
}


def fill(world):
    with closing(Journal(world.places.journal)) as journal:
        journal.query("SELECT 1")
    with closing(sqlite3.connect(world.places.journal)) as connection, connection:
        connection.execute("PRAGMA cache_size = -400000")
        connection.execute(FILL, {"events": EVENTS, "now": time.time(), "root": str(world.project)})
        connection.execute(FIRINGS)


def hook_calls(empty, full):
    def call(world):
        command = world.installed_command("claude", "PreToolUse")

        def once(number):
            fields = {"tool_input": {"command": f"ls {number}"}, "tool_use_id": f"new-{number}"}
            return timed(
                world, "/bin/sh", "-c", command, stdin=json.dumps(world.payload("claude", "PreToolUse.Bash", **fields))
            )

        world.warm()
        return once

    medians = interleave({"an empty journal": call(empty), "hook call, a million events": call(full)}, 150, 20)
    report(medians, "hook call, a million events", "an empty journal")


def commands(world):
    targets = {"log": 25, "log --json": 25, "instructions": 25}
    filters = ("--outcome block", "--rule guard", "--session 00000012", "--since 2m", "--text test_123456.py")
    lines = [*targets, *(f"log {words}" for words in filters)]
    contestants = {line: lambda _, line=line: timed(world, HOOKLINE, *line.split()) for line in lines}
    medians = interleave({"python -S -c pass": lambda _: timed(world, *BARE_PYTHON)} | contestants, 9)
    for line in lines:
        report(medians, line, "python -S -c pass", targets.get(line))


def loops(world):
    path, piece = world.tmp / "long.jsonl", (CAPTURED / "stop-cap-reached.jsonl").read_bytes()
    with path.open("wb") as file:
        for number in range(500_000_000 // len(piece) + 1):
            moment = time.strftime("%Y-%m-%dT%H:%M", time.gmtime(1_700_000_000 + number * 900))
            file.write(piece.replace(b"2027-01-02T14:55", moment.encode()))
    start = time.perf_counter()
    peak = int(world.run(sys.executable, "-c", PEAK, HOOKLINE, "loops", path, "--json", timeout=600).stdout) / 1e6
    verdict = "met" if peak < 100 else "MISSED"
    print(f"loops, 500 MB: {time.perf_counter() - start:.1f} s, at most {peak:.0f} MB  target 100 MB: {verdict}")
    path.unlink()


def page(world):
    from playwright.sync_api import sync_playwright

    output = world.tmp / "report.html"
    written = timed(world, HOOKLINE, "report", "--limit", "50000", "--output", output)
    print(f"report, 50,000 rows: {written / 1000:.1f} s, {output.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(output.as_uri())
        assert tab.inner_text("#matches") == "50,000"
        print(f"  {'open':<18}{tab.evaluate('performance.now()'):7.0f} ms")
        for name, action in INTERACTIONS.items():
            until_drawn = f"""async (round) => {{
                const start = performance.now();
                {action};
                await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
                return performance.now() - start;
            }}"""
            times = [tab.evaluate(until_drawn, number) for number in range(8)]
            print(f"  {name:<18}{statistics.median(times):7.0f} ms, at most {max(times):.0f}")


def redaction():
    plain = min(timeit.repeat(lambda: redact("git status --short && pytest -q tests/unit"), number=1000, repeat=5))
    print(f"redact, a plain command: {plain * 1000:.0f} microseconds")
    pieces = (
        "curl -u ",
        "token=",
        'password: "',
        "a://b:",
        "-----BEGIN PRIVATE KEY-----",
        "eyJ",
        "echo a | sudo ",
        "sk-",
        "htpasswd -b ",
        "http ",
    )

    def seconds(piece, size):
        return timeit.timeit(lambda: redact(piece * (size // len(piece))), number=1)

    slowest = max(pieces, key=lambda piece: seconds(piece, 100_000))
    quarter, whole = seconds(slowest, 250_000), seconds(slowest, 1_000_000)
    print(f"redact, {slowest!r} repeated: {quarter:.2f} s for 250 kB, {whole:.2f} s for 1 MB")


def main():
    with scratch_world() as empty, scratch_world() as full:
        for world in (empty, full):
            world.commit({f".claude/rules/{number}.md": "rule\n" for number in range(1, 8)})
            world.commit({".claude/rules/unused.md": "---\npaths: ios/**\n---\nrule\n"})
            world.init()
        fill(full)
        commands(full)
        page(full)
        hook_calls(empty, full)
        loops(empty)
    redaction()


if __name__ == "__main__":
    main()
