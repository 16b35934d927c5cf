"""The commands in cases/, which are only ever judged.

A file is named after a family. It has one command a line, under the verdict expected, and `⏎` stands for a newline.
"""

from pathlib import Path


def read_cases():
    for path in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        verdict = None
        for line in path.read_text("utf-8").splitlines():
            if line in ("[block]", "[ask]", "[pass]"):
                verdict = line[1:-1]
            else:
                yield path.stem, verdict, line.replace("⏎", "\n")


CASES = list(read_cases())
STOPPED = [command for _, verdict, command in CASES if verdict != "pass"]
