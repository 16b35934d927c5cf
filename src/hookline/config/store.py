"""What the user has decided about each clone: which agents are set up, what is trusted, and what is paused.

These are plain files apart from the journal, so that losing the journal never loses trust.
"""

import json
import os
from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from hookline.errors import HooklineError
from hookline.system import files
from hookline.system.places import Places

FORMAT = 1
EVERYWHERE = "*"
"""The clone that stands for `init --user`, and for pauses made outside any repository."""
MAIN_CHECKOUT = ""
"""Its key in `Clone.worktrees`."""

Version = dict[str, str]
"""A trusted state: the hash of hookline.toml and of each Python file that its rules load, by relative path."""


class Clone(NamedTuple):
    path: str
    agents: tuple[str, ...] = ()
    shared: bool = False
    versions: tuple[Version, ...] = ()
    """Everything ever trusted, the latest first."""
    pauses: tuple[tuple[str, float], ...] = ()
    """A rule's name, and when it comes back."""
    worktrees: Mapping[str, Version] = {}
    """The version that each worktree keeps, if the user has trusted one there. See `choice`."""


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def load(places: Places, path: str) -> Clone | None:
    record = record_of(places, path)
    content = files.read(record)
    return None if content is None else _decode(content, record)


def save(places: Places, clone: Clone) -> None:
    files.replace(record_of(places, clone.path), json.dumps({"format": FORMAT, **clone._asdict()}, indent=1).encode())


def forget(places: Places, path: str) -> None:
    files.remove(record_of(places, path))


def every_clone(places: Places) -> list[Clone]:
    folder = f"{places.state}/clones"
    records = [f"{folder}/{name}" for name in sorted(os.listdir(folder))] if os.path.isdir(folder) else []
    return [_decode(files.read(record) or b"", record) for record in records if record.endswith(".json")]


def copy_of(places: Places, version: Version) -> str:
    """The folder that holds a version's files."""
    return f"{places.state}/trusted/{_name_of(*version.items())}"


@lru_cache(maxsize=64)
def _name_of(*hashes: tuple[str, str]) -> str:
    return digest(repr(sorted(hashes)).encode())[:32]


@lru_cache(maxsize=256)
def record_of(places: Places, path: str) -> str:
    """The file that changes whenever the user changes anything about the clone."""
    return f"{places.state}/clones/{digest(os.fsencode(path))[:32]}.json"


@lru_cache(maxsize=64)
def _decode(content: bytes, record: str) -> Clone:
    try:
        data = json.loads(content)
        if data["format"] > FORMAT:
            raise HooklineError(f"{record} was written by a newer hookline. Upgrade this one.")
        pauses = tuple((name, until) for name, until in data["pauses"])
        versions = tuple(data["versions"])
        # A record may not say where its versions were trusted. Then the latest counts as the main checkout's.
        worktrees = dict(data.get("worktrees", {MAIN_CHECKOUT: versions[0]} if versions else {}))
        if any(version not in versions for version in worktrees.values()):
            raise ValueError
        return Clone(data["path"], tuple(data["agents"]), data["shared"], versions, pauses, worktrees)
    except (ValueError, KeyError, TypeError):
        raise HooklineError(f"{record} is damaged. Delete it, and run `hookline init` again.") from None
