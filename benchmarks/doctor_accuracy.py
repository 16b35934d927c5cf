"""Score `hookline doctor` and agnix on a folder of set-ups: `python -m benchmarks.doctor_accuracy FOLDER`.

Each subfolder is named faulty-* or sound-*, and is a project's root. Its home/ is the person's home directory, and its
label.txt says what is wrong. The totals count the set-ups with any error or warning. Whether a finding is for the
labelled fault is for the reader to judge, so each is printed under its label.
"""

import json
import shutil
import sys
from collections import Counter
from pathlib import Path

from benchmarks.harness import HOOKLINE, scratch_world

AGNIX = str(Path(sys.executable).with_name("agnix"))


def hookline(world):
    done = world.run(HOOKLINE, "doctor", "--json", check=False)
    assert "Traceback" not in done.stderr, done.stderr
    rows = map(json.loads, done.stdout.splitlines())
    return [(row["severity"], row["code"], row["message"]) for row in rows]


def agnix(world):
    """It checks only the folder that it is given, so it gets the home directory too."""
    found = []
    for folder in (world.project, world.home):
        rows = json.loads(world.run(AGNIX, "--format", "json", folder, check=False).stdout)["diagnostics"]
        found += [(row["level"], row["rule"], row["message"]) for row in rows]
    return found


def install(setup, world):
    def not_the_projects(folder, _):
        return ["home", "label.txt"] if Path(folder) == setup else []

    shutil.copytree(setup, world.project, symlinks=True, ignore=not_the_projects, dirs_exist_ok=True)
    if (setup / "home").is_dir():
        shutil.copytree(setup / "home", world.home, symlinks=True, dirs_exist_ok=True)
    world.git("add", "-A")
    world.git("commit", "-qm", "set-up", "--allow-empty")


def main(folder):
    totals, flagged = Counter(), Counter()
    for setup in sorted([*folder.glob("faulty-*/"), *folder.glob("sound-*/")]):
        kind, label = setup.name.partition("-")[0], setup / "label.txt"
        totals[kind] += 1
        print(f"\n{setup.name}: {' '.join(label.read_text().split()) if label.exists() else ''}")
        with scratch_world() as world:
            install(setup, world)
            for tool in (hookline, agnix):
                found = [each for each in tool(world) if each[0] in ("error", "warning")]
                flagged[tool.__name__, kind] += bool(found)
                for line in [f"{level} [{code}] {message}" for level, code, message in found] or ["-"]:
                    print(f"  {tool.__name__:<9}{line}")
    print()
    for name in ("hookline", "agnix"):
        faulty, sound = (f"{flagged[name, kind]} of {totals[kind]}" for kind in ("faulty", "sound"))
        print(f"{name:<9}flags {faulty} faulty set-ups, and raises an alarm on {sound} sound ones")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
