"""The resident's process. Many hooks may each start one at the same moment, and only one of them stays."""

import sys
from contextlib import suppress

from hookline.resident import control
from hookline.system.locks import LockBusy
from hookline.system.places import Places


def main(home: str, state: str, config: str) -> None:
    places = Places(home, state, config)
    resident = None
    with suppress(LockBusy), control.startup_lock(places):
        if control.wanted(places) and not control.running(places):
            from hookline.resident import server  # Only the process that stays pays for importing the engine.

            resident = server.listen(places)
    if resident:
        resident.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
