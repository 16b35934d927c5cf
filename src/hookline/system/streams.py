"""This process's own stdin, stdout and stderr, below Python's buffers."""

import os
import select


def read_stdin(size: int, timeout: float) -> bytes:
    """Exactly `size` bytes, so that another process can read the rest. Raises EOFError if they do not come in time."""
    data = b""
    while len(data) < size:
        is_ready = select.select([0], [], [], timeout)[0]
        chunk = os.read(0, size - len(data)) if is_ready else b""
        if not chunk:
            raise EOFError
        data += chunk
    return data


def write_stdout(data: bytes, timeout: float) -> None:
    """Raises TimeoutError if the other side stops reading."""
    unsent = memoryview(data)
    while unsent:
        if not select.select([], [1], [], timeout)[1]:
            raise TimeoutError
        unsent = unsent[os.write(1, unsent[: 1 << 16]) :]


def take_stdin_and_stdout() -> tuple[int, int]:
    """Private copies of both. Other code, and any child, now finds stdin empty and prints to stderr."""
    copies = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return copies
