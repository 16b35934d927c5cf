"""The resident's end of one launcher's connection."""

import marshal
import socket
import struct
from collections.abc import Callable, Mapping

from hookline.resident import wire
from hookline.system.programs import CallerGone, Job, Result

_TIMEOUT = 5
_MOST_BYTES = 8 << 20
_RESULT = struct.Struct("!iIII")
"""A job's exit status, and the sizes of its problem, its stdout and its stderr."""


class CallingHook:
    """Runs the engine's jobs in the calling hook's own process tree: see `hookline.system.programs`."""

    def __init__(self, connection: socket.socket) -> None:
        connection.settimeout(_TIMEOUT)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connection = connection
        self._runner_started = False
        self._environ: Mapping[str, str] | None = None

    def run(self, job: Job) -> Result:
        if not self._runner_started:
            self.send(b"jobs\n")
            self._runner_started = True
        *_, job_timeout, _ = job
        self._connection.settimeout(job_timeout + 2 * _TIMEOUT)
        message = marshal.dumps(job)
        self.send(b"J" + len(message).to_bytes(4) + message)
        status, *sizes = _RESULT.unpack(self.receive(_RESULT.size))
        problem, output, errors = map(self.receive, sizes)
        return Result(status, problem.decode(errors="replace"), output, errors)

    def environ(self) -> Mapping[str, str]:
        if self._environ is None:
            self.send(b"E" if self._runner_started else b"environ\n")
            self._environ = wire.read_fields(self.receive_until(lambda data: data.endswith(b"\0\0")))
        return self._environ

    def keep_waiting(self) -> None:
        self.send(b"\n")

    def finish(self, reply: bytes) -> None:
        quit_order = b"Q" if self._runner_started else b""
        self.send(quit_order + reply)

    def receive(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            data += self._receive_some(min(size - len(data), 1 << 20))
        return bytes(data)

    def receive_until(self, is_whole: Callable[[bytearray], bool]) -> bytes:
        data = bytearray()
        while True:
            data += self._receive_some(1 << 16)
            if is_whole(data):
                return bytes(data)
            if len(data) > _MOST_BYTES:
                raise CallerGone
            # Bash writes line by line, and its second write waits 40 ms for our ACK unless a byte of ours carries it.
            self.keep_waiting()

    def _receive_some(self, most: int) -> bytes:
        try:
            data = self._connection.recv(most)
        except OSError:
            raise CallerGone from None
        if not data:
            raise CallerGone
        return data

    def send(self, data: bytes) -> None:
        try:
            self._connection.sendall(data)
        except OSError:
            raise CallerGone from None
