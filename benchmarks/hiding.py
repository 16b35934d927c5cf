"""What hiding secrets adds to the event after a call, through the command that `init` installs.

Two projects are the same, except that one has `off = ["secrets"]`. Each has 300 folders and 20 secrets.
"""

import base64
import json
import random
import time
from pathlib import Path

import hookline
from benchmarks.harness import interleave, scratch_world, timed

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
    return lambda _: timed(world, "/bin/sh", "-c", command, stdin=stdin, env=env)


def main():
    secrets = [made_up(24) for _ in range(20)]
    with scratch_world() as on, scratch_world() as off:
        furnish(on, "", secrets)
        furnish(off, '[guard]\noff = ["secrets"]\n', secrets)
        time.sleep(2.5)  # A file that has only just changed is read at every call.
        for state, env, rounds in (("warm", {}, 60), ("cold", {"HOOKLINE_RESIDENT": "0"}, 15)):
            for name, text in outputs(secrets[0]).items():
                ms = interleave({"on": contestant(on, text, env), "off": contestant(off, text, env)}, rounds)
                print(
                    f"{state}, {name:<22}{ms['on']:7.1f} ms, {ms['on'] / ms['off']:.2f}x of {ms['off']:5.1f} ms "
                    f"with it off: {ms['on'] - ms['off']:+.1f} ms",
                    flush=True,
                )


if __name__ == "__main__":
    main()
