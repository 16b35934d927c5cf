"""The resident's process. Many hooks may each start one at the same moment, and only one of them stays."""

import faulthandler
import sys
from contextlib import suppress

from hookline.resident import control, crashes
from hookline.system import files
from hookline.system.locks import LockBusy
from hookline.system.places import Places


def main(home: str, state: str, config: str) -> None:
    places = Places(home, state, config)
    with crashes.logged(places):
        _serve(places)


def _serve(places: Places) -> None:
    resident = None
    with suppress(LockBusy), control.startup_lock(places):
        if control.wanted(places) and not control.running(places):
            faulthandler.enable(files.open_to_append(places.crash_log))  # A crash in C code raises no exception.
            from hookline.resident import server  # Only the process that stays pays for importing the engine.

            resident = server.listen(places)
    if resident:
        resident.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
