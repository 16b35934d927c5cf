"""Starting programs.

The job runner imports this before every gate, so it takes and returns plain values.
"""

import os
import subprocess
import sys

from hookline.system.child import Child

_SECONDS_TO_CLEAN_UP = 1


def spawn(
    argv: list[str], cwd: str, changes: dict[str, str | None], stdin: bytes, timeout: float, contained: bool
) -> tuple[int, str, bytes, bytes]:
    """Run one program to its end. Returns the exit status, what kept it from finishing (or ""), stdout and stderr."""
    env = {name: value for name, value in (os.environ | changes).items() if value is not None}
    try:
        if contained:
            child = Child(argv, cwd, env, group="contained", stderr="stdout", capped=True)
        else:
            child = Child(argv, cwd, env, group="ours")
    except (OSError, ValueError) as error:
        return 127, f"could not start: {error}", b"", b""

    with child:
        hook = os.getppid()
        child.send(stdin, last=True)
        child.wait(timeout, until=lambda: os.getppid() != hook)
        output, errors = bytes(child.output), bytes(child.errors)
        problem = ""
        if child.exited_at is None:
            problem = f"timed out after {timeout:g} s" if os.getppid() == hook else "was ended, because the hook was"
        if problem and contained:
            child.ask_group_to_end()
            child.wait(_SECONDS_TO_CLEAN_UP)
        return child.close(), problem, output, errors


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


def restart_with_utf8(module: str) -> None:
    """Replace this process by one that runs the module with the same arguments, in Python's UTF-8 mode."""
    os.execv(sys.executable, [sys.executable, "-P", "-X", "utf8", "-m", module, *sys.argv[1:]])


def is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True
