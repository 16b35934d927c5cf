"""Which of git's own hooks a repository has."""

import os
from collections.abc import Collection

from hookline.git import refs
from hookline.git.repo import Repo


def in_folder(repo: Repo) -> set[str]:
    """The names of the files in the folder where git looks for hooks."""
    folder = os.path.normpath(repo.git_path("hooks"))
    if os.path.basename(folder) == "_" and os.path.isfile(f"{folder}/h"):
        folder = os.path.dirname(folder)  # Husky has a stub for every hook, and the real ones are one level up.
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return {name for name in names if not name.endswith(".sample") and os.path.isfile(f"{folder}/{name}")}


def in_settings(repo: Repo, events: Collection[str]) -> set[str]:
    """The names, in lower case, of the hooks that `hook.NAME.event` sets for these events."""
    found = refs.settings(repo.root, r"^hook\..*\.event$")
    return {key.removeprefix("hook.").removesuffix(".event").lower() for key, event in found if event in events}
