"""What the loader runs when the cache has no answer: `python -m hookline.env HOME STATE CONFIG DIRECTORY`."""

import os
import sys

from hookline.env import cache, script
from hookline.env.resolve import resolve
from hookline.system.places import Places

if __name__ == "__main__":
    places = Places(*sys.argv[1:4])
    environment = resolve(places, sys.argv[4])
    cache.save(places, environment)
    sys.stdout.buffer.write(os.fsencode(script.changes(environment)))
