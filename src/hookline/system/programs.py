"""The engine's only way to a program, or to the calling hook's environment.

Anyone who can read the resident's secrets can send it a request, so the resident must start nothing that a request
could steer. It hands each job back to the hook that called, which runs it with its own rights and environment.
Everywhere else (a fresh process, a command, a test) a job simply runs here.
"""

import os
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import NamedTuple, Protocol

Job = tuple[list[str], str, dict[str, str | None], bytes, float, bool]
"""The arguments of `spawn`."""


class Result(NamedTuple):
    status: int
    problem: str
    """Why it did not finish: "timed out after 5 s", "could not start: ...". Empty when it exited by itself."""
    output: bytes
    errors: bytes

    @property
    def ok(self) -> bool:
        return self.status == 0 and not self.problem


class CallerGone(BaseException):
    """The hook that called has ended, so nobody waits for an answer. Not an Exception: it is no fault of a rule."""


class Caller(Protocol):
    def run(self, job: Job) -> Result: ...

    def environ(self) -> Mapping[str, str]: ...

    def keep_waiting(self) -> None: ...


class _ThisProcess:
    def run(self, job: Job) -> Result:
        from hookline.system.processes import spawn

        return Result(*spawn(*job))

    def environ(self) -> Mapping[str, str]:
        return os.environ

    def keep_waiting(self) -> None:
        pass


_THIS_PROCESS = _ThisProcess()
caller: ContextVar[Caller] = ContextVar("caller", default=_THIS_PROCESS)


def run(
    argv: Sequence[str],
    cwd: str,
    *,
    env: Mapping[str, str | None] | None = None,
    stdin: bytes = b"",
    timeout: float = 30,
    contained: bool = False,
) -> Result:
    """Run a program with the hook's environment, changed by `env` (None unsets). It never raises for the program.

    `contained` is for a user's command: it gets a process group that dies with the hook, and its stderr joins its
    stdout. Under the resident the first job of an event costs a small Python start; later ones cost nothing extra.
    """
    return caller.get().run((list(argv), cwd, dict(env or {}), stdin, timeout, contained))


def environ() -> Mapping[str, str]:
    """The calling hook's whole environment. Under the resident this costs a process: see `HookContext.variables`."""
    return caller.get().environ()


def keep_waiting() -> None:
    """Call this every second or so during slow work, or the launcher takes the resident for hung."""
    caller.get().keep_waiting()
