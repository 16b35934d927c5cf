"""What hiding secrets adds to the event after a call, through the command that `init` installs.

Two projects are the same, except that one has `off = ["secrets"]`. Each has 300 folders and 20 secrets.
"""

import base64
import json
import os
import random
import time
from pathlib import Path
from statistics import median

import hookline
from benchmarks.harness import scratch_world, timed
from benchmarks.hook import resident_usage

MEGABYTE = 1_000_000
RANDOM = random.Random(1)


def made_up(size):
    return base64.urlsafe_b64encode(RANDOM.randbytes(size)).decode()


def outputs(key):
    source = "".join(path.read_text() for path in sorted(Path(hookline.__file__).parent.rglob("*.py")))
    log = "".join(
        f"10:00:{n % 60:02}.{n} INFO task-runner src/app_{n}/main.py request_id={n:x}\n" for n in range(20_000)
    )
    lock = "".join(f"pkg-{n}@1.0.{n} integrity sha512-{made_up(64)}\n" for n in range(10_000))
    return {
        "2 KB of source": source[:2000],
        "30 KB of a log": log[:30_000],
        "1 MB of source": source[:MEGABYTE],
        "1 MB of a log": log[:MEGABYTE],
        "1 MB of a lock file": lock[:MEGABYTE],
        "1 MB of Japanese": "テストが成功しました test_name ok\n" * (MEGABYTE // 44),
        "2 KB with a secret": source[:2000] + key,
    }


def furnish(world, config, secrets):
    world.commit({f"src/part{n // 20}/module{n}/main.py": "pass\n" for n in range(300)} | {".gitignore": ".env\n"})
    world.init(config)
    world.write(".env", "".join(f"SERVICE_{n}_TOKEN={value}\n" for n, value in enumerate(secrets)))
    world.warm()


def contestant(world, text, env):
    command = world.installed_command("claude", "PostToolUse")
    payload = world.payload("claude", "PostToolUse.Bash", tool_response={"stdout": text, "stderr": ""})
    stdin = json.dumps(payload, ensure_ascii=False)
    return lambda: timed(world, "/bin/sh", "-c", command, stdin=stdin, env=env)


def compare(name, on, off, text, env, rounds):
    """On a busy machine, the best round and the resident's processor time say more than the median."""
    contestants = [contestant(world, text, env) for world in (on, off)]
    pids = [on.warm(), off.warm()]
    before = [resident_usage(pid)[1] for pid in pids]
    with_it, without = zip(*([each() for each in contestants] for _ in range(rounds)), strict=True)
    ticks = [resident_usage(pid)[1] - earlier for pid, earlier in zip(pids, before, strict=True)]
    processor = (ticks[0] - ticks[1]) * 1000 / os.sysconf("SC_CLK_TCK") / rounds
    figures = (
        f"{title} {pick(with_it) - pick(without):+5.1f} ms "
        f"({pick(with_it) / pick(without):.2f}x of {pick(without):.1f})"
        for title, pick in (("median", median), ("best", min))
    )
    print(f"{name:<28}", *figures, f"resident's processor {processor:+.1f} ms", sep="  ", flush=True)


def main():
    secrets = [made_up(24) for _ in range(20)]
    with scratch_world() as on, scratch_world() as off:
        furnish(on, "", secrets)
        furnish(off, '[guard]\noff = ["secrets"]\n', secrets)
        time.sleep(2.5)  # A file that has only just changed is read at every call.
        for name, text in outputs(secrets[0]).items():
            compare(f"warm, {name}", on, off, text, {}, 50)
        compare("cold, 2 KB", on, off, "a line\n" * 300, {"HOOKLINE_RESIDENT": "0"}, 15)


if __name__ == "__main__":
    main()
