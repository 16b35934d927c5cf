"""The log of hookline's own crashes."""

import os
import time

from hookline.errors import HooklineError
from hookline.redact import redact
from hookline.system import files

_MAX_BYTES = 1 << 20


def record(path: str, error: BaseException) -> bool:
    """Add the error's traceback to the log. Returns whether that worked."""
    import traceback

    from hookline import __version__

    heading = f"--- {time.strftime('%Y-%m-%d %H:%M:%S')}, hookline {__version__}\n"
    # An exception's text may quote a command, and so a secret.
    entry = heading + redact("".join(traceback.format_exception(error)))
    try:
        files.make_folder(os.path.dirname(path))
        if os.path.exists(path) and os.path.getsize(path) > _MAX_BYTES:
            os.replace(path, f"{path}.old")
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as log:
            log.write(entry.encode(errors="backslashreplace"))
    except OSError:
        return False
    return True


def describe(path: str, error: BaseException) -> str:
    """An error as the user should read it. An unexpected one is logged, and the text says where."""
    if isinstance(error, HooklineError):
        return str(error)
    text = f"an internal error ({type(error).__name__}: {error})."
    return f"{text} The traceback is in {path}" if record(path, error) else text
