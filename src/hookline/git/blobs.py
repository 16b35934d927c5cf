"""What files held in a commit."""

import os
from collections.abc import Collection, Iterator

from hookline.git.call import run

_BATCH_BYTES = 16 << 20  # Git's whole output is in memory at once.


def contents(root: str, ids: Collection[str], most_bytes: int) -> Iterator[tuple[str, bytes]]:
    """Each blob with its content. One that is larger than `most_bytes`, or is not there, is left out."""
    batch: list[str] = []
    batch_bytes = 0
    for line in run(root, "cat-file", "--batch-check", stdin=_lines(ids)).splitlines():
        blob, kind, *size = line.split(" ")
        if kind == "blob" and int(size[0]) <= most_bytes:
            batch.append(blob)
            batch_bytes += int(size[0])
        if batch_bytes > _BATCH_BYTES:
            yield from _read(root, batch)
            batch, batch_bytes = [], 0
    yield from _read(root, batch)


def _read(root: str, ids: list[str]) -> Iterator[tuple[str, bytes]]:
    output = os.fsencode(run(root, "cat-file", "--batch=%(objectsize)", stdin=_lines(ids))) if ids else b""
    position = 0
    for blob in ids:
        start = output.index(b"\n", position) + 1
        end = start + int(output[position:start])
        yield blob, output[start:end]
        position = end + 1


def _lines(ids: Collection[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in ids).encode()
