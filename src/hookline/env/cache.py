"""Environments that were worked out before, in a private tree of folders that mirrors the anchors' paths.

Each is one file: shell code for the loader, and then the same as JSON, in a comment, for Python.
The same tree holds a record for each env file on which a tool failed slowly: see backoff.py.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress

from hookline.env import script
from hookline.env.facts import Fact, files_agree
from hookline.env.model import Change, Environment, SlowFailure
from hookline.system import files
from hookline.system.places import Places

_NAME = ".hookline-env"
_FAILURE_ENDING = ".hookline-failed"
_KEPT_SECONDS = 7 * 24 * 3600


def _folder(places: Places) -> str:
    return f"{places.state}/env"


def path_of(places: Places, anchor: str) -> str:
    return f"{_folder(places)}{anchor}/{_NAME}"


def save(places: Places, environment: Environment) -> None:
    """Does nothing in a sandbox that forbids it: the cache only saves time."""
    path = path_of(places, environment.anchor)
    code = f"{script.checks(environment)}{script.changes(environment)}return\n#{json.dumps(environment)}"
    staged = f"{path}.{os.urandom(4).hex()}"
    with suppress(OSError):
        files.replace(staged, os.fsencode(code))
        # The loader compares other files' times with this one's.
        os.utime(staged, (environment.since, environment.since))
        os.replace(staged, path)


def _read(path: str) -> Environment | None:
    try:
        anchor, changes, problems, facts, since = json.loads((files.read(path) or b"").rpartition(b"\n#")[2])
        return Environment(anchor, [Change(*c) for c in changes], problems, [Fact(*f) for f in facts], since)
    except (OSError, ValueError, TypeError):
        return None


def load(places: Places, anchor: str) -> Environment | None:
    """The saved environment, if no file that it depends on has changed."""
    found = _read(path_of(places, anchor))
    return found if found and files_agree(found.facts, found.since) else None


def forget(places: Places, anchor: str) -> None:
    with suppress(OSError):
        os.unlink(path_of(places, anchor))


def failure_path(places: Places, env_file: str) -> str:
    return f"{_folder(places)}{env_file}{_FAILURE_ENDING}"


def save_failure(places: Places, env_file: str, failure: SlowFailure) -> None:
    with suppress(OSError):
        files.replace(failure_path(places, env_file), json.dumps(failure).encode())


def load_failure(places: Places, env_file: str) -> SlowFailure | None:
    try:
        failure = SlowFailure(*json.loads(files.read(failure_path(places, env_file)) or b""))
        return failure._replace(facts=[Fact(*fact) for fact in failure.facts])
    except (OSError, ValueError, TypeError):
        return None


def forget_failure(places: Places, env_file: str) -> None:
    with suppress(OSError):
        os.unlink(failure_path(places, env_file))


def every_file(places: Places) -> Iterator[str]:
    return (f"{folder}/{name}" for folder, _, file_names in os.walk(_folder(places)) for name in file_names)


def tidy(places: Places, root: str) -> None:
    """At a session's start. Its worktree starts anew, as in a new shell, and values that nobody needs are deleted."""
    for path in every_file(places):
        if not _is_kept(places, path.removeprefix(_folder(places)), root):
            with suppress(OSError):
                os.unlink(path)
                os.rmdir(os.path.dirname(path))


def _is_kept(places: Places, mirrored: str, root: str) -> bool:
    oldest, starts_anew = time.time() - _KEPT_SECONDS, files.is_within(mirrored, root)
    if mirrored.endswith(_FAILURE_ENDING):
        # A tool that hangs would make every new session wait for the whole time limit.
        failure = load_failure(places, mirrored.removesuffix(_FAILURE_ENDING))
        return failure is not None and failure.since >= oldest and (failure.timed_out or not starts_anew)
    found = None if starts_anew else load(places, os.path.dirname(mirrored))
    return found is not None and found.since >= oldest
