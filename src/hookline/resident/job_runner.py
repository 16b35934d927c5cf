"""Runs jobs for the resident, as a child of the calling hook. Its stdin and stdout are the launcher's connection.

Every gate waits for this process to start, so it runs without `site` and imports little. It reads exactly what is
meant for it, because the launcher reads on from there. Any failure makes the launcher ask a fresh process instead.
"""

import marshal
import os
import struct
import sys

_TIMEOUT = 10


def main() -> None:
    from hookline.system.processes import spawn
    from hookline.system.streams import read_stdin, write_stdout

    # The orders are J (run a job), E (send the environment) and Q (quit). See `caller.py` for the other side.
    while (order := read_stdin(1, _TIMEOUT)) != b"Q":
        if order == b"J":
            size = int.from_bytes(read_stdin(4, _TIMEOUT))
            status, problem, output, errors = spawn(*marshal.loads(read_stdin(size, _TIMEOUT)))
            parts = (problem.encode(errors="replace"), output, errors)
            header = struct.pack("!iIII", status, *map(len, parts))
            write_stdout(header + b"".join(parts), _TIMEOUT)
        elif order == b"E":
            fields = "".join(f"{name}={value}\0" for name, value in os.environ.items())
            write_stdout(os.fsencode(fields) + b"\0", _TIMEOUT)
    os._exit(0)  # The hook waits for this exit, and Python's own clean-up takes milliseconds.


if __name__ == "__main__":
    # Without `site`, Python does not know where hookline is installed.
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    main()
