"""Runs jobs for the resident, as a child of the calling hook. Its stdin and stdout are the launcher's connection.

Every gate waits for this process to start, so it runs without `site` and imports little. It reads exactly what is
meant for it, because the launcher reads on from there. Any failure makes the launcher ask a fresh process instead.
"""

import marshal
import os
import select
import struct
import sys

_PATIENCE = 10


def main() -> None:
    from hookline.system.processes import spawn

    while (order := _receive(1)) != b"Q":
        if order == b"J":
            status, problem, output, errors = spawn(*marshal.loads(_receive(int.from_bytes(_receive(4)))))
            parts = (problem.encode(errors="replace"), output, errors)
            _send(b"".join((struct.pack("!iIII", status, *map(len, parts)), *parts)))
        elif order == b"E":
            _send(b"".join(b"%b=%b\0" % item for item in os.environb.items()) + b"\0")
    os._exit(0)


def _send(data: bytes) -> None:
    unsent = memoryview(data)
    while unsent:
        if not select.select([], [1], [], _PATIENCE)[1]:
            sys.exit(1)
        unsent = unsent[os.write(1, unsent[: 1 << 16]) :]


def _receive(size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not select.select([0], [], [], _PATIENCE)[0] or not (chunk := os.read(0, size - len(data))):
            sys.exit(1)
        data += chunk
    return data


if __name__ == "__main__":
    sys.path.append(__file__.rsplit("/", 3)[0])
    main()
