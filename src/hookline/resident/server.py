"""The resident: the engine, kept warm. It is only a cache, so it may be killed at any moment.

It listens on a loopback port, and writes that port and two secrets to a file that only the user can read. A launcher
sends the first secret, the resident answers with the second, and only then does the launcher send the event. If
anything goes wrong after that, the connection closes and the launcher asks a fresh process instead.

The resident retires when it is idle, when its code or the user's config changes, or when another one has replaced it.
It then takes no new event, finishes those that it has begun, and exits.
"""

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
from hookline.history import watchers
from hookline.resident import control, crashes, launcher, wire
from hookline.resident.caller import CallingHook
from hookline.storage import Journal
from hookline.system import files, programs
from hookline.system.places import Places

IDLE_SECONDS = 1800
_SECONDS_BEFORE_PRUNING = 0.5
_SPARE_THREADS = 2
_MOST_THREADS = 200


class Resident:
    """Each thread waits in `accept` and then serves that call itself, so a call never waits for a second thread."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._journal = Journal(places.journal)
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        port = self._listener.getsockname()[1]
        self._address = control.Address(str(port), os.urandom(16).hex(), os.urandom(16).hex(), str(os.getpid()))
        self._checked_each_call = _stamps(f"{launcher.PACKAGE}/__init__.py", places.launcher, places.user_config)
        self._checked_each_second = _stamps(*_source_files())
        self._counts = threading.Condition()
        self._waiting = self._busy = 0
        self._last_call = self._last_check = time.monotonic()
        self._retired = threading.Event()

    def listen(self) -> None:
        self._add_thread()
        files.replace(self._places.resident, f"{' '.join(self._address)}\n".encode())

    def run(self) -> None:
        _warm_up()
        self._retired.wait(_SECONDS_BEFORE_PRUNING)
        self._prune_journal()
        while not self._retired.wait(max(1, self._seconds_until_idle())):
            self._prune_journal()
            if self._seconds_until_idle() <= 0 and not self._busy:
                self._retire()
        with self._counts:
            self._counts.wait_for(lambda: not self._busy)
        self._journal.close()

    def _seconds_until_idle(self) -> float:
        return self._last_call + IDLE_SECONDS - time.monotonic()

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
            with connection, suppress(programs.CallerGone), crashes.logged(self._places):
                self._serve(connection)
            with crashes.logged(self._places):
                self._retire_if_outdated()
            with self._counts:
                self._busy -= 1
                self._counts.notify()
                if self._waiting >= _SPARE_THREADS:
                    return
                self._waiting += 1

    def _serve(self, connection: socket.socket) -> None:
        caller = CallingHook(connection)
        secret = f"{self._address.secret}\n".encode()
        if not hmac.compare_digest(caller.receive(len(secret)), secret):
            return
        if _changed(self._checked_each_call):
            self._retire()
        if self._retired.is_set():
            return
        caller.send(self._address.proof.encode())
        frame = caller.receive_until(wire.is_whole)
        if frame.startswith(b"quit\0"):
            self._retire()
            return
        self._last_call = time.monotonic()
        programs.caller.set(caller)
        output = respond(wire.read_request(frame), self._places, self._journal)
        caller.finish(wire.reply(output))

    def _retire_if_outdated(self) -> None:
        """An installer replaces every file, so each call checks only one. In a source checkout, any may change."""
        if time.monotonic() - self._last_check > 1:
            self._last_check = time.monotonic()
            if _changed(self._checked_each_second) or control.address(self._places) != self._address:
                self._retire()

    def _retire(self) -> None:
        with suppress(OSError):
            if control.address(self._places) == self._address:
                files.remove(self._places.resident)
        self._retired.set()

    def _prune_journal(self) -> None:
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
    watchers.enable()
    # An upgrade may bring a new launcher, and the user need not run `init` for that.
    installed = files.read(places.launcher)
    if installed and launcher.interpreter(installed) == sys.executable and installed != launcher.script(places):
        files.replace(places.launcher, launcher.script(places), 0o700)
    resident = Resident(places)
    resident.listen()
    return resident
