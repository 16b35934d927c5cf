"""Warm workers. Each serves one file of one project, and one call at a time, so no session waits for another."""

import json
import threading
import time
from typing import Any, NamedTuple

from hookline.system import processes, programs
from hookline.system.child import Child

_MOST_IDLE = 8
_GRACE_SECONDS = 0.5
"""A worker ends itself at its deadline, and says where it was. This is how long it gets for that."""


class Key(NamedTuple):
    project: str
    code_root: str
    file: str
    stamp: object
    """For the user's own rules, which do not run from a trusted copy: it changes whenever their code changes."""


class Died(Exception):
    """The worker crashed, exited or ran out of time. `stack` is Python's own dump of where it was."""

    def __init__(self, how: str, stack: str) -> None:
        super().__init__(how)
        self.stack = stack


class Worker:
    def __init__(self, key: Key, home: str) -> None:
        self.key = key
        argv = processes.python("hookline.rules.actions.python.worker", key.code_root, key.file)
        self._child = Child(argv, "/", processes.fixed_environment(home), group="own", stderr="ours")

    @property
    def alive(self) -> bool:
        return self._child.status is None

    def exchange(self, message: dict[str, Any], deadline: float) -> dict[str, Any]:
        """Send one message, and wait for the reply. `deadline` is by `time.monotonic`, which all processes share."""
        child = self._child
        child.send(json.dumps(message | {"deadline": deadline}).encode() + b"\n", last=False)
        while True:
            child.wait(0.5, until=self._has_reply)
            if self._has_reply():
                line, _, child.output[:] = child.output.partition(b"\n")
                return dict(json.loads(line))
            if child.exited_at or time.monotonic() > deadline + _GRACE_SECONDS:
                raise Died(self._cause_of_death(deadline), child.output.decode("unicode_escape", "replace"))
            programs.keep_waiting()

    def end(self) -> None:
        self._child.kill_group()
        self._child.close()

    def _has_reply(self) -> bool:
        """A reply is a line of JSON. Any other output is the stack dump of a worker that is dying."""
        return self._child.output.startswith(b"{") and b"\n" in self._child.output

    def _cause_of_death(self, deadline: float) -> str:
        """Empty if it ran out of time."""
        if time.monotonic() >= deadline:
            return ""
        if self._child.crash:
            return f"Python crashed ({self._child.crash})"
        return f"Python exited with status {self._child.status}"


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
