"""The launcher script, filled in for this machine."""

import os
import re
import shlex
import shutil
import sys

import hookline
from hookline.context import VARIABLES
from hookline.errors import HooklineError
from hookline.system.places import Places

PACKAGE = os.path.dirname(hookline.__file__)


def script(places: Places) -> bytes:
    # The system's own bash comes first: it outlives whatever is on PATH today.
    bash = shutil.which("bash", path="/bin:/usr/bin") or shutil.which("bash")
    if not bash:
        raise HooklineError("hookline needs bash, and there is none on PATH.")
    paths = {"PYTHON": sys.executable, "STATE": places.state, "CONFIG": places.config, "PACKAGE": PACKAGE}
    values = {name: shlex.quote(path) for name, path in paths.items()}
    values |= {"BASH": bash, "VARIABLES": " ".join(f'"{name}=${{{name}-}}"' for name in VARIABLES)}
    with open(f"{PACKAGE}/resident/launcher.bash", encoding="utf-8") as template:
        return os.fsencode(re.sub(r"@([A-Z]+)@", lambda found: values[found[1]], template.read()))


def interpreter(installed: bytes) -> str:
    """The Python that an installed launcher starts."""
    found = re.search(r"(?m)^hl_python=(.*?) hl_config=", os.fsdecode(installed))
    return "".join(shlex.split(found[1])) if found else ""
