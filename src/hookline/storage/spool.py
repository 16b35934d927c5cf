"""Rows that wait for a journal that is locked, full or read-only: one file for each write."""

import json
import os
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from hookline.system import files

Rows = Sequence[tuple[str, Mapping[str, Any]]]


def add(journal: str, rows: Rows) -> None:
    beside, elsewhere = _folders(journal)
    name, content = f"{time.time_ns()}-{os.getpid()}.json", json.dumps(rows).encode()
    try:
        files.replace(f"{beside}/{name}", content)
    except OSError:
        files.make_folder(elsewhere)
        if not files.is_private_folder(elsewhere):
            raise
        files.replace(f"{elsewhere}/{name}", content)


def drain(journal: str, insert: Callable[[Rows], None]) -> None:
    for folder in _folders(journal):
        if not os.access(folder, os.F_OK) or not files.is_private_folder(folder):
            continue
        try:
            for name in sorted(os.listdir(folder)):
                if name.endswith(".json") and (content := files.read(f"{folder}/{name}")) is not None:
                    try:
                        insert(json.loads(content))
                    except (ValueError, TypeError):  # Cut short, as by a loss of power.
                        files.replace(f"{journal}.damaged-{name}", content)
                    files.remove(f"{folder}/{name}")
            os.rmdir(folder)
        except OSError:
            pass  # Another process is adding or draining, and will leave nothing behind for long.


@cache
def _folders(journal: str) -> tuple[str, str]:
    # Not TMPDIR: the hook and the command that later reads the journal must agree on the place.
    return f"{journal}.waiting", f"/tmp/hookline-waiting-{zlib.crc32(os.fsencode(journal)):08x}"
