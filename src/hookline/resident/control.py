"""Starting, finding and stopping the resident."""

import fcntl
import os
import sys
from contextlib import suppress
from typing import NamedTuple

from hookline.config import effective_config
from hookline.system import files
from hookline.system.places import Places


class Address(NamedTuple):
    port: str
    secret: str
    """What a caller must know."""
    proof: str
    """What the resident answers to show that the port is still its own."""
    pid: str


def address(places: Places) -> Address | None:
    words = (files.read(places.resident) or b"").decode(errors="replace").split()
    return Address(*words) if len(words) == len(Address._fields) else None


def wanted(places: Places) -> bool:
    return effective_config(places, "/").user.resident


def start(places: Places) -> None:
    """Start one in the background, unless another process is doing so. Hooks work without it, so this never fails."""
    with suppress(OSError):
        if not wanted(places):
            return
        files.make_folder(places.state)
        # The new resident inherits the lock, and holds it until it is listening.
        lock = os.open(f"{places.resident}.lock", os.O_CREAT | os.O_RDWR, 0o600)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.set_inheritable(lock, True)
        os.posix_spawn(
            sys.executable,
            [sys.executable, "-P", "-E", "-X", "utf8", "-m", "hookline.resident.server", *places, str(lock)],
            # It serves every session, so it gets nothing of this one: no variable, and none of the agent's sockets.
            {"HOME": places.home, "PATH": os.defpath, "LANG": "C.UTF-8"},
            file_actions=[(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in (0, 1, 2)],
        )
        os.close(lock)


def running(places: Places, then: bytes = b"") -> int | None:
    """The process id of a resident that answers."""
    import socket

    if not (found := address(places)):
        return None
    with (
        suppress(OSError, ValueError),
        socket.create_connection(("127.0.0.1", int(found.port)), timeout=1) as connection,
    ):
        connection.sendall(f"{found.secret}\n".encode())
        if connection.recv(100) == found.proof.encode():
            if then:
                connection.sendall(then)
                connection.recv(1)
            return int(found.pid)
    return None


def stop(places: Places) -> None:
    """It finishes the calls that it has begun."""
    running(places, then=b"quit\0\0\0")
