"""What the guard costs inside a warm process, and how that grows with the size of a command line."""

import statistics
import time

from benchmarks.harness import scratch_world
from hookline import guard
from tests.guard.project import Judge, furnish

HARMLESS = [
    "ls -la src/{n}",
    "git status --short src/{n}",
    "cd src && pytest -q -k case{n} 2>&1 | tail -20",
    "git commit -m \"$(cat <<'EOF'\nFix case {n}\nEOF\n)\"",
    "grep -rn name{n} src | head",
    "cat src/file{n}.py",
    "echo {n} > notes/{n}.md",
    "rm -rf dist/{n} node_modules",
]
GROWING = {
    "quoted heredoc": lambda size: "cat > f <<'EOF'\n" + "it's a $line\n" * (size // 13) + "EOF",
    "unquoted heredoc": lambda size: "cat > f <<EOF\n" + "it's a $line\n" * (size // 13) + "EOF",
    "unquoted heredoc, one line": lambda size: "cat > f <<EOF\n" + "x" * size + "\nEOF",
    "unquoted heredoc with a substitution": lambda size: "cat > f <<EOF\n$(date)" + "a $line\n" * (size // 8) + "EOF",
    "commit message": lambda size: "git commit -m \"$(cat <<'EOF'\n" + "a line\n" * (size // 7) + 'EOF\n)"',
}


def milliseconds(judge, line):
    context = judge.context("claude", "PreToolUse.Bash", tool_input={"command": line})
    start = time.perf_counter()
    found = guard.findings(context, judge.work)
    taken = (time.perf_counter() - start) * 1000
    assert not found, found
    return taken


def main():
    with scratch_world() as world:
        judge = Judge(furnish(world))
        for line in HARMLESS:
            median = statistics.median(milliseconds(judge, line.format(n=n)) for n in range(300))
            print(f"{line.splitlines()[0]:<52}{median:8.3f} ms")
        for name, make in GROWING.items():
            small, large = (min(milliseconds(judge, make(size)) for _ in range(3)) for size in (500_000, 2_000_000))
            print(f"{'2 MB ' + name:<52}{large:8.1f} ms  {large / small:.1f}x the time of 0.5 MB")


if __name__ == "__main__":
    main()
