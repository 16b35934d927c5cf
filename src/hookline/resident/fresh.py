"""Answer one event in this process, and start a resident for the next. The launcher runs this when it has none."""

import gc

gc.disable()  # Collecting during the imports costs a tenth of this short life.

import os  # noqa: E402
import sys  # noqa: E402

from hookline.engine import MAX_PAYLOAD, respond  # noqa: E402
from hookline.resident import wire  # noqa: E402
from hookline.storage import Journal  # noqa: E402
from hookline.system.places import Places  # noqa: E402


def main(state: str, config: str) -> None:
    gc.freeze()
    gc.enable()
    places = Places(os.path.expanduser("~"), state, config)
    request = wire.read_request(sys.stdin.buffer.read(MAX_PAYLOAD + (1 << 20)))
    os.chdir("/")
    if os.environ.get("HOOKLINE_TRY"):
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="hookline-try-") as folder:
            output = respond(request, places, Journal(f"{folder}/journal.sqlite3"))
    else:
        output = respond(request, places, Journal(places.journal))
        if os.environ.get("HOOKLINE_RESIDENT") != "0":
            from hookline.resident.control import start

            start(places)
    sys.stdout.buffer.write(wire.reply(output))
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
