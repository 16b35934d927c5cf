"""Starting, finding and stopping the resident."""

from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from hookline.config import effective_config
from hookline.system import files, locks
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
    """Start one in the background. Hooks work without it, so this never fails."""
    from hookline.system import processes

    with suppress(OSError):
        if wanted(places):
            files.make_folder(places.state)
            processes.start_in_background(processes.python("hookline.resident", *places), places.home)


def startup_lock(places: Places) -> AbstractContextManager[None]:
    """A new resident keeps this until it listens. Raises `LockBusy` if another one is starting."""
    return locks.locked(f"{places.resident}.lock", timeout=0)


def running(places: Places, order: bytes = b"") -> int | None:
    """The process id of a resident that answers. It is sent `order`, if there is one."""
    import socket

    if not (found := address(places)):
        return None
    with (
        suppress(OSError, ValueError),
        socket.create_connection(("127.0.0.1", int(found.port)), timeout=1) as connection,
    ):
        connection.sendall(f"{found.secret}\n".encode())
        if connection.recv(100) == found.proof.encode():
            if order:
                connection.sendall(order)
                connection.recv(1)
            return int(found.pid)
    return None


def stop(places: Places) -> None:
    """It finishes the calls that it has begun."""
    running(places, order=b"quit\0\0\0")
