"""What the history leaves out: dependencies, build output and other repositories.

A name alone proves nothing, as a project may keep its source in `build/`. So git must also ignore the path, or a tool
must have marked the folder as its own.
"""

import os

from hookline.effects import rebuildable
from hookline.git import GitError, contents
from hookline.history import settings
from hookline.history.tree import PathRecord, Tree
from hookline.model.change import Kept
from hookline.system.files import is_within

MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg")
"""A tool puts one of these in a folder that it can make again."""
_NEVER_WORK = ("node_modules", "__pycache__")
_SCRATCH = ("tmp", "temp", ".tmp")
"""The guard lets these be deleted, but users do keep notes in them, and no build makes those again."""


class Skipping:
    def __init__(self, tree: Tree, store_path: str) -> None:
        self._tree = tree
        self._own_folder = os.path.dirname(os.path.dirname(store_path))
        self._counted = "\0"
        """The latest new folder that was found to be small enough. No real path is within the first value."""

    def reason(self, path: str, is_folder: bool, old: PathRecord, is_output: bool | None) -> Kept | None:
        """Why the path is left out, or NO_CONTENT if it is not. None means that git must be asked first."""
        if is_folder and os.path.lexists(f"{path}/.git"):
            return Kept.OTHER_REPOSITORY
        if path == self._own_folder or (is_folder and self._is_marked(path)):
            return Kept.BUILD_OUTPUT
        if is_output is None and not old.committed and self.may_be_output(path, is_folder):
            is_decided = old.version.exists and old.version.is_folder == is_folder
            if not is_decided or old.kept is Kept.OTHER_REPOSITORY:
                return None
            is_output = old.kept is Kept.BUILD_OUTPUT
        if is_output:
            return Kept.BUILD_OUTPUT
        return Kept.TOO_MUCH_AT_ONCE if is_folder and self._is_too_big(path, old) else Kept.NO_CONTENT

    def may_be_output(self, path: str, is_folder: bool) -> bool:
        parent, name = os.path.split(path)
        # With `dist/*` in .gitignore and a tracked `dist/.gitkeep`, git ignores each thing in the folder.
        if parent != self._tree.root and rebuildable.is_output(os.path.basename(parent), ignored=False):
            return True
        if is_folder:
            return name not in _SCRATCH and (rebuildable.is_cache(name) or rebuildable.is_output(name))
        return rebuildable.is_compiled(name) or rebuildable.is_leftover(path)

    def output_among(self, paths: list[str]) -> set[str]:
        """Of the paths whose names suggest it, those that git ignores."""
        try:
            ignored = contents.ignored_among(self._tree.root, [f"./{self._tree.relative(path)}" for path in paths])
        except GitError:
            return set()  # With no repository to ask, it is safer to keep too much.
        return {self._tree.root + name[1:] for name in ignored}

    def _is_too_big(self, folder: str, old: PathRecord) -> bool:
        """Even a list of a huge data set would stall every call. A folder is counted once, when it first appears."""
        if old.version.is_folder and old.kept in (Kept.NO_CONTENT, Kept.TOO_MUCH_AT_ONCE):
            return old.kept is Kept.TOO_MUCH_AT_ONCE
        if is_within(folder, self._counted) or self._tree.has_committed_files_in(folder):
            return False
        count = 0
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if not self.may_be_output(f"{parent}/{name}", True)]
            count += len(folders) + len(names)
            if count > settings.MOST_FILES_IN_A_NEW_FOLDER:
                return True
        self._counted = folder
        return False

    def _is_marked(self, folder: str) -> bool:
        is_marked = os.path.basename(folder) in _NEVER_WORK or any(
            os.access(f"{folder}/{marker}", os.F_OK) for marker in MARKERS
        )
        return is_marked and not self._tree.has_committed_files_in(folder)
