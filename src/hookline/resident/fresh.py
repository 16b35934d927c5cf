"""Answer one event in this process, and start a resident for the next. The launcher runs this when it has none.

Launchers that are already installed name this module and pass these arguments, so neither may change.
"""

import gc
import os
import sys

from hookline.resident import crashes
from hookline.system.places import Places


def main(state: str, config: str) -> None:
    places = Places(os.path.expanduser("~"), state, config)
    with crashes.logged(places):
        sys.stdout.buffer.write(_answer(places))
        sys.stdout.flush()
        os._exit(0)  # Python's own clean-up would take milliseconds.
    sys.exit(1)  # The launcher got no answer, and tells the user so.


def _answer(places: Places) -> bytes:
    # The imports are here so that a broken installation leaves a traceback too.
    gc.disable()  # Collecting during the imports would cost a tenth of this process's time.
    from hookline.engine import MAX_PAYLOAD, respond
    from hookline.resident import wire
    from hookline.storage import Journal

    gc.freeze()
    gc.enable()

    request = wire.read_request(sys.stdin.buffer.read(MAX_PAYLOAD + (1 << 20)))
    os.chdir("/")
    if os.environ.get("HOOKLINE_TRY"):
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="hookline-try-") as folder:
            return wire.reply(respond(request, places, Journal(f"{folder}/journal.sqlite3")))

    output = respond(request, places, Journal(places.journal))
    if os.environ.get("HOOKLINE_RESIDENT") != "0":
        with crashes.logged(places):  # The answer must go out in any case.
            from hookline.resident import control

            control.start(places)
    return wire.reply(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
