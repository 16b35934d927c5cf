"""A running program, and the one loop that writes its input, reads its output and notices its end.

`subprocess.communicate` is not enough here. It waits for as long as a background child of the program keeps the output
open, it keeps any amount of output, and it cannot leave a program running between one message and the next.

The job runner imports this before every gate, so it imports little more than `subprocess` does.
"""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

TYPE_CHECKING = False  # Importing `typing` would slow down the start of the job runner.
if TYPE_CHECKING:
    from typing import Literal

KEPT_BYTES = 4 << 20
"""Of a capped output, this much is kept from the start, and as much from the end."""

# This shell leads the program's process group. When we die, even by SIGKILL, its stdin closes and it ends the group.
_GROUP_KILLER = ["/bin/sh", "-c", "trap '' TERM; read _; kill -9 0"]


class Child:
    """Use it in `with`, or call `close`. It raises OSError or ValueError if the program cannot start.

    `group` says what happens to the programs that this one starts:
    - "ours": nothing. They share our process group and our terminal.
    - "own": `kill_group` ends them. They have no terminal.
    - "contained": they end at `close`, or when this process dies.
    """

    def __init__(
        self,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        *,
        group: "Literal['ours', 'own', 'contained']",
        stderr: "Literal['separate', 'stdout', 'ours']" = "separate",
        capped: bool = False,
        sockets: bool = False,
    ) -> None:
        self.output = bytearray()
        self.errors = bytearray()
        self.exited_at: float | None = None
        """When `wait` saw the program's end, by `time.monotonic`."""
        self._group = group
        self._capped = capped
        self._unsent = memoryview(b"")
        self._more_input_follows = True
        self._stdin: int | None = None
        self._open_outputs: dict[int, bytearray] = {}
        self._group_killer: subprocess.Popen[bytes] | None = None

        their_ends: list[int] = []
        try:
            their_stdin, self._stdin = _channel(sockets)
            their_ends.append(their_stdin)
            os.set_blocking(self._stdin, False)
            for buffer in (self.output, self.errors) if stderr == "separate" else (self.output,):
                our_end, their_end = _channel(sockets)
                self._open_outputs[our_end] = buffer
                their_ends.append(their_end)
            if group == "contained":
                self._group_killer = _start_group_killer()
            self._process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=env,
                stdin=their_stdin,
                stdout=their_ends[1],
                stderr=None if stderr == "ours" else their_ends[-1],
                start_new_session=group == "own",
                process_group=self._group_killer.pid if self._group_killer else None,
            )
        except BaseException:
            self._release()
            raise
        finally:
            for descriptor in their_ends:
                os.close(descriptor)

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def status(self) -> int | None:
        """The exit status, or None while the program runs."""
        return self._process.poll()

    @property
    def crash(self) -> str:
        """The system's words for what killed the program, such as "Segmentation fault". Empty if it exited."""
        status = self.status or 0
        return (signal.strsignal(-status) or f"signal {-status}") if status < 0 else ""

    @property
    def output_is_open(self) -> bool:
        return bool(self._open_outputs)

    def send(self, data: bytes, *, last: bool) -> None:
        """Set the input that `wait` writes. After the last input, the program reads the end of the file."""
        self._unsent = memoryview(data)
        self._more_input_follows = not last

    def wait(self, timeout: float, *, until: Callable[[], bool] | None = None, linger: float = 0) -> None:
        """Write and read until the program exits, `until` is true, or `timeout` seconds have passed.

        After the exit, wait at most `linger` seconds more for a background child that keeps the output open.
        """
        deadline = time.monotonic() + timeout
        while self.status is None:
            left = deadline - time.monotonic()
            if left <= 0 or (until and until()):
                return
            # Nothing wakes `select` when a program exits, except that its output closes just before.
            self._transfer(min(left, 0.01 if self._open_outputs else 0.001))
        self.exited_at = self.exited_at or time.monotonic()
        self._close_stdin()
        # The first read takes what the program left in the pipes, and the second sees that they are closed.
        self._transfer(0)
        self._transfer(0)
        while self._open_outputs and (left := self.exited_at + linger - time.monotonic()) > 0:
            self._transfer(left)

    def ask_group_to_end(self) -> None:
        self._signal_group(signal.SIGTERM)

    def kill_group(self) -> None:
        self._signal_group(signal.SIGKILL)

    def close(self) -> int:
        """End the program if it still runs. Returns its exit status."""
        self._process.kill()
        status = self._process.wait()
        self._release()
        return status

    def _transfer(self, timeout: float) -> None:
        if not self._unsent and not self._more_input_follows:
            self._close_stdin()
        writers = [self._stdin] if self._unsent and self._stdin is not None else []
        readable, writable, _ = select.select(list(self._open_outputs), writers, [], timeout)
        for descriptor in writable:
            self._write(descriptor)
        for descriptor in readable:
            self._read(descriptor)

    def _write(self, descriptor: int) -> None:
        try:
            self._unsent = self._unsent[os.write(descriptor, self._unsent) :]
        except ConnectionError:  # A program need not read its input.
            self._close_stdin()

    def _read(self, descriptor: int) -> None:
        chunk = os.read(descriptor, 1 << 20)
        buffer = self._open_outputs[descriptor]
        buffer += chunk
        if self._capped and len(buffer) > 3 * KEPT_BYTES:
            buffer[KEPT_BYTES:-KEPT_BYTES] = b"\n[...]\n"
        if not chunk:
            del self._open_outputs[descriptor]
            os.close(descriptor)

    def _signal_group(self, number: int) -> None:
        assert self._group != "ours"
        leader = self._group_killer or self._process
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group that has just ended.
            os.killpg(leader.pid, number)

    def _close_stdin(self) -> None:
        if self._stdin is not None:
            os.close(self._stdin)
            self._stdin = None

    def _release(self) -> None:
        self._close_stdin()
        while self._open_outputs:
            os.close(self._open_outputs.popitem()[0])
        if self._group_killer:
            self._group_killer.communicate()
            self._group_killer = None


def _start_group_killer() -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    return subprocess.Popen(_GROUP_KILLER, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0)


def _channel(sockets: bool) -> tuple[int, int]:
    """The end to read from, and the end to write to."""
    if not sockets:
        return os.pipe()
    import socket

    reader, writer = socket.socketpair()
    return reader.detach(), writer.detach()
