"""Short forms of ids, paths and times."""

import os
import time

from hookline.system import files


def short_session(session: str) -> str:
    """Enough to tell sessions apart, and for `--session`. A version 7 UUID begins with the time, and needs more."""
    is_uuid = len(session) == 36 and session.count("-") == 4
    if not is_uuid:
        return session[:13]
    return session[:13] if session[14] == "7" else session[:8]


def short_path(path: str, root: str | None) -> str:
    for folder, prefix in ((root, ""), (os.path.expanduser("~"), "~/")):
        if folder and path != folder and files.is_within(path, folder):
            return prefix + path[len(folder) :].lstrip("/")
    return path


def clock(timestamp: float, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    return time.strftime(form, time.localtime(timestamp))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
