"""Warm workers. Each serves one file of one project, and one call at a time, so no session waits for another."""

import json
import os
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple

from hookline.system import programs

_MOST_IDLE = 8


class Key(NamedTuple):
    project: str
    code_root: str
    file: str
    stamp: object
    """Changes when code that is not a trusted copy, which is the person's own, does."""


class Died(Exception):
    """The worker crashed, exited or ran out of time. `stack` is Python's own dump of where it was."""

    def __init__(self, how: str, stack: str) -> None:
        super().__init__(how)
        self.stack = stack


class Worker:
    def __init__(self, key: Key, home: str) -> None:
        self.key = key
        self._stacks, stacks = os.pipe()
        os.set_blocking(self._stacks, False)
        module = "hookline.rules.actions.python.worker"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-E", "-X", "utf8", "-m", module, key.code_root, key.file, str(stacks)],
            bufsize=0,
            cwd="/",
            # Fixed, because whoever sends the resident a request must not steer what trusted code starts.
            env={"HOME": home, "PATH": f"{os.defpath}:/usr/local/bin:/opt/homebrew/bin", "LANG": "C.UTF-8"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[stacks],
            process_group=0,
        )
        os.close(stacks)
        assert self._process.stdin and self._process.stdout
        self._orders, self._replies = self._process.stdin.fileno(), self._process.stdout.fileno()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def exchange(self, message: dict[str, Any], deadline: float) -> dict[str, Any]:
        unsent, line = memoryview(json.dumps(message).encode() + b"\n"), bytearray()
        with suppress(BrokenPipeError):
            while unsent:
                unsent = unsent[os.write(self._orders, unsent) :]
        while not line.endswith(b"\n"):
            if (left := deadline - time.monotonic()) <= 0:
                self._process.send_signal(signal.SIGUSR1)
                raise Died("", self._stack(patience=0.5))
            if select.select([self._replies], [], [], min(left, 0.5))[0]:
                if not (chunk := os.read(self._replies, 1 << 16)):
                    raise self._death()
                line += chunk
            elif self.alive:
                programs.keep_waiting()
            else:
                raise self._death()
        return dict(json.loads(line))

    def end(self) -> None:
        with suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)
        with self._process:
            os.close(self._stacks)

    def _death(self) -> Died:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode or 0
        how = f"Python crashed ({signal.strsignal(-status)})" if status < 0 else f"Python exited with status {status}"
        return Died(how, self._stack(patience=0))

    def _stack(self, patience: float) -> str:
        if not select.select([self._stacks], [], [], patience)[0]:
            return ""
        time.sleep(patience / 10)  # The dump comes in many small writes.
        return os.read(self._stacks, 1 << 16).decode("unicode_escape", "replace")


_idle: list[Worker] = []
_lock = threading.Lock()


def take(key: Key, home: str) -> Worker:
    with _lock:
        worker = next((worker for worker in reversed(_idle) if worker.key == key), None)
        if worker:
            _idle.remove(worker)
    if worker and not worker.alive:
        worker.end()
        return take(key, home)
    return worker or Worker(key, home)


def give_back(worker: Worker) -> None:
    with _lock:
        _idle.append(worker)
        surplus = _idle.pop(0) if len(_idle) > _MOST_IDLE else None
    if surplus:
        surplus.end()


def end_all() -> None:
    """Workers also end by themselves when this process does."""
    with _lock:
        while _idle:
            _idle.pop().end()
