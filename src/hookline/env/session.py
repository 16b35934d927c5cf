"""Putting the loader into the event's `env_file`, whose text the agent's shell runs before every command."""

import os
from shlex import quote

from hookline.agents import AGENTS
from hookline.context import HookContext
from hookline.env.layout import loader_path
from hookline.system import files, programs

_APPEND = """grep -qsxF -e "$2" "$1" || printf '\\n%s\\n' "$2" >> "$1" """


def add_loader(context: HookContext) -> list[str]:
    """Returns what went wrong. The line goes in even if nothing is trusted yet: the file is read only once."""
    path = context.event.env_file
    if not path:
        return []
    loader = quote(loader_path(context.places))
    line = f"if [ -r {loader} ]; then . {loader}; fi"
    path = os.path.realpath(path)
    if AGENTS[context.event.agent].installer().is_own_env_file(path):
        added = _append(path, os.fsencode(line))
    else:
        # The resident must not write to any path that a request names. A program runs with the hook's own rights.
        added = programs.run(["/bin/sh", "-c", _APPEND, "sh", path, line], "/").ok
    if added or not context.config.env_enabled:
        return []
    return [f"{path} cannot be written, so the environment will not follow the directory. Check its permissions."]


def _append(path: str, line: bytes) -> bool:
    """A resumed session has the line already, and other hooks may have written theirs."""
    try:
        if line not in (files.read(path) or b"").splitlines():
            with open(path, "ab") as file:
                file.write(b"\n" + line + b"\n")
    except OSError:
        return False
    return True
