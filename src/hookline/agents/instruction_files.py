"""Reading an instruction file, so that the journal can tell its versions apart without keeping its text."""

import os
from typing import Any

from hookline.system import files


def read(path: str) -> bytes | None:
    try:
        return files.read(path) if os.path.isfile(path) else None
    except OSError:
        return None


def fingerprint(content: bytes | None) -> dict[str, Any]:
    """The hash is the one that `sha256sum` prints."""
    from hashlib import sha256

    return {} if content is None else {"hash": sha256(content).hexdigest(), "bytes": len(content)}
