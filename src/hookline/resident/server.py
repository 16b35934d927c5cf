"""The resident: the engine, kept warm. It is only a cache, so it may be killed at any moment."""

import gc
import hmac
import os
import socket
import sys
import threading
import time
from contextlib import suppress

from hookline import patterns, shell
from hookline.config import effective_config
from hookline.engine import respond
from hookline.errors import HooklineError
from hookline.resident import control, launcher, wire
from hookline.resident.caller import Launcher
from hookline.storage import Journal
from hookline.system import files, programs
from hookline.system.places import Places

IDLE_SECONDS = 1800
_SETTLE_SECONDS = 0.5
_SPARE_THREADS, _MOST_THREADS = 2, 200


class Resident:
    """Each thread waits in `accept` and then serves that call itself, so a call pays for no hand-over."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._journal = Journal(places.journal)
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        port = self._listener.getsockname()[1]
        self._address = control.Address(str(port), os.urandom(16).hex(), os.urandom(16).hex(), str(os.getpid()))
        self._vital = _stamps(f"{launcher.PACKAGE}/__init__.py", places.launcher, places.user_config)
        self._code = _stamps(*_source_files())
        self._counts = threading.Condition()
        self._waiting = self._busy = 0
        self._last_call = self._last_check = time.monotonic()
        self._retired = threading.Event()

    def listen(self) -> None:
        self._add_thread()
        files.replace(self._places.resident, f"{' '.join(self._address)}\n".encode())

    def run(self) -> None:
        _warm_up()
        self._retired.wait(_SETTLE_SECONDS)
        self._tidy()
        while not self._retired.wait(max(1, self._last_call + IDLE_SECONDS - time.monotonic())):
            self._tidy()
            if time.monotonic() - self._last_call >= IDLE_SECONDS and not self._busy:
                self._retire()
        with self._counts:
            self._counts.wait_for(lambda: not self._busy)
        self._journal.close()

    def _add_thread(self) -> None:
        self._waiting += 1
        threading.Thread(target=self._take_calls, daemon=True).start()

    def _take_calls(self) -> None:
        while True:
            connection, _ = self._listener.accept()
            with self._counts:
                self._waiting -= 1
                self._busy += 1
                if not self._waiting and self._busy < _MOST_THREADS:
                    self._add_thread()
            # Whatever goes wrong here, the launcher sees the connection close and asks a fresh process.
            with connection, suppress(Exception, programs.CallerGone):
                self._serve(connection)
            self._check_code()
            with self._counts:
                self._busy -= 1
                self._counts.notify()
                if self._waiting >= _SPARE_THREADS:
                    return
                self._waiting += 1

    def _serve(self, connection: socket.socket) -> None:
        caller = Launcher(connection)
        secret = f"{self._address.secret}\n".encode()
        if not hmac.compare_digest(caller.receive(len(secret)), secret):
            return
        if _changed(self._vital):
            self._retire()
        if self._retired.is_set():
            return
        connection.sendall(self._address.proof.encode())
        frame = caller.receive_until(wire.is_whole)
        if frame.startswith(b"quit\0"):
            self._retire()
            return
        self._last_call = time.monotonic()
        programs.caller.set(caller)
        output = respond(wire.read_request(frame), self._places, self._journal)
        caller.finish(wire.reply(output))

    def _check_code(self) -> None:
        """An installer replaces every file, which each call checks for. A source checkout may change in just one."""
        if time.monotonic() - self._last_check > 1:
            self._last_check = time.monotonic()
            if _changed(self._code) or control.address(self._places) != self._address:
                self._retire()

    def _retire(self) -> None:
        with suppress(OSError):
            if control.address(self._places) == self._address:
                files.remove(self._places.resident)
        self._retired.set()

    def _tidy(self) -> None:
        from hookline.storage.retention import prune

        with suppress(HooklineError, OSError):
            config = effective_config(self._places, "/")
            if not config.faults and os.path.exists(self._places.journal):
                prune(self._journal, config.user.retention_days)


def _source_files() -> list[str]:
    return [
        f"{folder}/{name}" for folder, _, names in os.walk(launcher.PACKAGE) for name in names if name.endswith(".py")
    ]


def _stamps(*paths: str) -> dict[str, int]:
    return {path: _stamp(path) for path in paths}


def _stamp(path: str) -> int:
    try:
        return os.stat(path).st_ctime_ns
    except OSError:
        return 0


def _changed(stamps: dict[str, int]) -> bool:
    return any(_stamp(path) != stamp for path, stamp in stamps.items())


def _warm_up() -> None:
    """Load now what the first tool call would wait for."""
    shell.analyse("for name in a; do git status; done", "/", {})
    patterns.matcher(("*",))
    gc.freeze()


def listen(places: Places) -> Resident:
    # An upgrade may bring a new launcher, and the user need not run `init` for that.
    installed = files.read(places.launcher)
    if installed and launcher.interpreter(installed) == sys.executable and installed != launcher.script(places):
        files.replace(places.launcher, launcher.script(places), 0o700)
    resident = Resident(places)
    resident.listen()
    return resident
