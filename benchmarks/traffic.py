"""Count how often the guard interrupts real work: `python -m benchmarks.traffic COMMANDS.jsonl`.

Each line of the file is {"command": ...}, and may have "cwd" (relative to the project) and "source". The commands are
judged, never run. `/home/dev/project` and `/home/dev` stand for the scratch project and its home directory.

Every command meets the same project, which has unsaved work (see `make_project`). But most commands name files and
branches of their own repository, which are not there. So the count of stops is a lower bound. The upper bound adds
each command that passed only after the guard had looked at what it would lose.
"""

import argparse
import json
import os
import random
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.guard_accuracy import make_world, peer_stops
from tests.guard.project import Judge, add_git_work


def make_project(folder):
    """The project of tests/guard/project.py, on the branch `work`, with git hooks for commits and pushes.

    It has a changed file, two untracked files, an ignored `.env` and `data/`, three stashes and an unmerged branch.
    """
    world = add_git_work(make_world(folder))
    world.git("switch", "-qc", "work")
    return world


def folder_of(row, world):
    """Where the command ran. A missing folder is made, and one outside the project counts as its root."""
    folder = Path(os.path.normpath(world.project / row.get("cwd", "")))
    if not folder.is_relative_to(world.project) or ".git" in folder.parts:
        return world.project
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def rate(count, total):
    return f"{count} of {total:,} ({1000 * count / total:.1f} per 1,000)"


def replay(rows, world):
    judge = Judge(world)
    for row in rows:
        verdict = judge.verdict(row["line"], folder_of(row, world))
        row["stops"] = [finding.id for finding in verdict.findings]
        row["reason"] = " ".join(finding.reason for finding in verdict.findings)
        row["depends_on"] = verdict.depends_on


def report(rows):
    stopped = [row for row in rows if row["stops"]]
    for source, total in Counter(row.get("source", "") for row in rows).items():
        print(f"  {source:<28}{rate(sum(row.get('source', '') == source for row in stopped), total)}")
    print("hookline:", rate(len(stopped), len(rows)))
    print("  at most:", rate(sum(bool(row["stops"] or row["depends_on"]) for row in rows), len(rows)))
    print("  by harm:", dict(Counter(row["stops"][0] for row in stopped).most_common()))


def compare(rows, world, size):
    sample = random.Random(0).sample(rows, min(size, len(rows)))
    stops = sum(peer_stops(world, row["line"], folder_of(row, world)) for row in sample)
    print("On a seeded sample, hookline:", rate(sum(bool(row["stops"]) for row in sample), len(sample)))
    print("  cc-safety-net:", rate(stops, len(sample)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path)
    parser.add_argument("--without", action="append", default=[], metavar="SOURCE", help="leave out this source")
    parser.add_argument("--sample", type=int, default=2000, help="how many commands cc-safety-net gets; 0 for none")
    parser.add_argument("--stops", type=Path, help="write each stop to this file, for reading")
    parser.add_argument("--under", default=Path(__file__).parent, help="where to make the scratch folder")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.commands.read_text("utf-8-sig").split("\n") if line.strip()]
    rows = [row for row in rows if row.get("source") not in options.without]
    if not rows or not all("command" in row for row in rows):
        parser.error('the file needs at least one line, and each line needs a "command"')
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=options.under) as folder:
        world = make_project(folder)
        for row in rows:
            row["line"] = row["command"].replace("/home/dev", str(world.home))
        replay(rows, world)
        report(rows)
        if options.stops:
            options.stops.write_text("".join(json.dumps(row) + "\n" for row in rows if row["stops"]))
        if options.sample:
            compare(rows, world, options.sample)


if __name__ == "__main__":
    main()
