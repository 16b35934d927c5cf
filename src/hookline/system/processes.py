"""Run one program to its end, and leave nothing of it behind.

The job runner imports this on the hook path, so it takes and returns plain values.
"""

import os
import select
import signal
import subprocess
import sys
import time

KEPT_BYTES = 4 << 20
"""Of a contained program's output, this much is kept from the start, and as much from the end."""

# It leads the program's process group, and its stdin closes when we die, even by SIGKILL.
_KEEPER = ["/bin/sh", "-c", "trap '' TERM; read _; kill -9 0"]
_TICK = 0.05


def spawn(
    argv: "list[str]", cwd: str, changes: "dict[str, str | None]", stdin: bytes, timeout: float, contained: bool
) -> tuple[int, str, bytes, bytes]:
    """Returns the exit status, what kept the program from finishing (or ""), its stdout and its stderr."""
    env = {name: value for name, value in (os.environ | changes).items() if value is not None}
    keeper = None
    try:
        if contained:
            quiet = subprocess.DEVNULL
            keeper = subprocess.Popen(_KEEPER, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0)
        with subprocess.Popen(
            argv,
            bufsize=0,
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if contained else subprocess.PIPE,
            process_group=keeper.pid if keeper else None,
        ) as process:
            try:
                problem, output, errors = _attend(process, stdin, timeout, contained)
                if problem and keeper:
                    _ask_to_end(process, keeper.pid)
            finally:
                process.kill()
        return process.returncode, problem, output, errors
    except (OSError, ValueError) as error:
        return 127, f"could not start: {error}", b"", b""
    finally:
        if keeper:
            keeper.communicate()


def python(module: str, *arguments: str) -> list[str]:
    """The command that runs one of hookline's modules. No file in the directory, and no variable, can add code."""
    return [sys.executable, "-P", "-E", "-X", "utf8", "-m", module, *arguments]


def fixed_environment(home: str) -> dict[str, str]:
    """For a process that serves every session: no session may choose which programs it finds."""
    return {"HOME": home, "PATH": f"{os.defpath}:/usr/local/bin:/opt/homebrew/bin", "LANG": "C.UTF-8"}


def start_in_background(argv: list[str], home: str) -> None:
    """Start a program that outlives this process, and that gets none of its variables or open files."""
    quiet = subprocess.DEVNULL
    env = fixed_environment(home)
    subprocess.Popen(argv, cwd="/", env=env, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def _attend(process: "subprocess.Popen[bytes]", stdin: bytes, timeout: float, capped: bool) -> tuple[str, bytes, bytes]:
    """Feed and drain the pipes until the program exits. A background child that holds them is not waited for."""
    assert process.stdin
    taken = {pipe.fileno(): bytearray() for pipe in (process.stdout, process.stderr) if pipe}
    readers, writers, unsent = list(taken), [process.stdin], memoryview(stdin)
    os.set_blocking(process.stdin.fileno(), False)
    deadline, parent, problem, exited = time.monotonic() + timeout, os.getppid(), "", False
    while not problem:
        was_over, exited = exited, process.poll() is not None
        pause = 0 if exited else _TICK if readers else 0.001
        readable, writable, _ = select.select(readers, writers, [], pause)
        for pipe in writable:
            try:
                unsent = unsent[os.write(pipe.fileno(), unsent) :]
            except BrokenPipeError:
                unsent = unsent[:0]
            if not unsent:
                writers.pop().close()
        for descriptor in readable:
            if not (chunk := os.read(descriptor, 1 << 20)):
                readers.remove(descriptor)
            taken[descriptor] += chunk
            if capped and len(taken[descriptor]) > 3 * KEPT_BYTES:
                taken[descriptor][KEPT_BYTES:-KEPT_BYTES] = b"\n[...]\n"
        if exited:
            if was_over or not readers:
                break
        elif time.monotonic() > deadline:
            problem = f"timed out after {timeout:g} s"
        elif os.getppid() != parent:
            problem = "was ended, because the hook was"
    output, errors, *_ = (*map(bytes, taken.values()), b"")
    return problem, output, errors


def _ask_to_end(process: "subprocess.Popen[bytes]", group: int) -> None:
    os.killpg(group, signal.SIGTERM)
    deadline = time.monotonic() + 1
    while process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.01)
