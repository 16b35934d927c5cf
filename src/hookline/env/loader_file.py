"""The installed loader: a few lines that name this installation, and source the package's own `loader.sh`.

So an upgrade counts at once, and without hookline the file does nothing. But the package's path has Python's version in
it, and a reinstall onto a newer Python moves it. The file is then written again.
"""

import os
import re
import shlex
import sys
from contextlib import suppress

from hookline.env.layout import loader_path
from hookline.system import files
from hookline.system.places import Places

_NAMED_PATHS = (r"(?m)^__hookline_python=(.+)", r"if \[ -r (.+) \]; then")


def content(places: Places) -> bytes:
    values = {"python": sys.executable, **places._asdict()}
    script = shlex.quote(f"{os.path.dirname(__file__)}/loader.sh")
    lines = [
        "# Written by `hookline init`. Changes are lost.",
        *(f"__hookline_{name}={shlex.quote(value)}" for name, value in values.items()),
        'if [ "${HOOKLINE_OFF-}" != 1 ] && [ -n "${BASH_VERSION-}${ZSH_VERSION-}" ]; then',
        f"  if [ -r {script} ]; then . {script} || :; fi",
        "fi\n",
    ]
    return os.fsencode("\n".join(lines))


def problem(places: Places) -> str | None:
    """Why the installed file does nothing, as the end of a sentence."""
    try:
        text = os.fsdecode(files.read(loader_path(places)) or b"")
        paths = [shlex.split(word)[0] for pattern in _NAMED_PATHS for word in re.findall(pattern, text)]
    except (OSError, ValueError, IndexError):
        return "cannot be read"
    if len(paths) < len(_NAMED_PATHS):
        return "is missing or damaged"
    return next((f"needs {path}, which is gone" for path in paths if not os.path.exists(path)), None)


def repair(places: Places) -> None:
    """Without a launcher, hookline was uninstalled. Where the file cannot be written, `status` goes on reporting it."""
    if os.path.exists(places.launcher) and problem(places):
        with suppress(OSError):
            files.replace(loader_path(places), content(places), 0o700)
