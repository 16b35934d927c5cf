"""What the benchmarks share. Run one from the checkout's root as `python -m benchmarks.NAME`.

Every figure is the median of whole processes, taken in turns with the others in the same run.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.world import World

BARE_PYTHON = [sys.executable, "-S", "-c", "pass"]
HOOKLINE = str(Path(sys.executable).with_name("hookline"))


@contextmanager
def scratch_world():
    with tempfile.TemporaryDirectory(prefix="hookline-bench-") as folder:
        world = World(folder)
        try:
            yield world
        finally:
            world.close()


def cc_safety_net():
    """The peer's command. CC_SAFETY_NET names its folder, which `scripts/bench` installs."""
    folder = Path(os.environ.get("CC_SAFETY_NET", ".tools/node_modules/cc-safety-net")).resolve()
    return [shutil.which("node"), str(next(folder.rglob("cc-safety-net.js"))), "hook", "--coding-cli"]


def timed(world, *argv, cwd=None, env=None, stdin="", check=True):
    """Milliseconds for one process. With a timeout Python would poll for its end, and add a millisecond."""
    options = {"cwd": world.project / (cwd or ""), "env": world.env | (env or {}), "capture_output": True}
    words, data = [str(word) for word in argv], stdin.encode()
    start = time.perf_counter()
    done = subprocess.run(words, input=data, **options)
    taken = (time.perf_counter() - start) * 1000
    assert not check or done.returncode == 0, (argv, done.stderr)
    return taken


def interleave(contestants, rounds, warm_up=2):
    """Each contestant is a function from the round's number to milliseconds. Returns the medians by name."""
    times = {name: [] for name in contestants}
    for number in range(rounds + warm_up):
        for name, contestant in contestants.items():
            times[name].append(contestant(number))
    return {name: statistics.median(taken[warm_up:]) for name, taken in times.items()}


def report(medians, name, base, target=None):
    """Print one contestant's time as a ratio to another's, beside the greatest ratio that is wanted."""
    ratio = medians[name] / medians[base]
    shown = f"1/{1 / ratio:.1f}" if ratio < 0.7 else f"{ratio:.2f}x"
    verdict = "" if target is None else f"  target {target:.3g}: {'met' if ratio <= target else 'MISSED'}"
    print(f"{name:<44}{medians[name]:9.1f} ms  {shown:>7} of {base} ({medians[base]:.1f} ms){verdict}", flush=True)
