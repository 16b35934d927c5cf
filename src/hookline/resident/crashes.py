"""Nobody reads the stderr of the resident or of a fresh process, so their crashes go to the crash log."""

from collections.abc import Iterator
from contextlib import contextmanager

from hookline.system import crashlog
from hookline.system.places import Places


@contextmanager
def logged(places: Places) -> Iterator[None]:
    """Log an exception, and go on after the block."""
    try:
        yield
    except Exception as error:
        crashlog.record(places.crash_log, error)
