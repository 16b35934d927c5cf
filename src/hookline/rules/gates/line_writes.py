"""The files that a line writes before it commits.

The hook runs before the line, so their new content is unknown. That matters only if the line also stages them, and then
only to the rules that are about those files.
"""

import os
import re

from hookline import git, shell
from hookline.effects.commands import effects_of
from hookline.effects.expand import TooManyFiles, matches
from hookline.effects.git import GitCommit, GitOperation
from hookline.effects.model import Deletion, Write
from hookline.git.contents import ignored_among
from hookline.git.trial import TrialRepo
from hookline.shell import ShellCommand
from hookline.system import files

_STEERS_STAGING = (".gitignore", ".gitattributes")


class LineWrites:
    """Each dictionary has absolute paths, with the command that changes the file."""

    def __init__(self, trial: TrialRepo) -> None:
        self._trial = trial
        self._written: dict[str, ShellCommand] = {}
        self._named: set[str] = set()
        self.staged: dict[str, ShellCommand] = {}
        """Written, and then perhaps staged."""
        self.removed: dict[str, ShellCommand] = {}
        """Gone from the trial's index, but still on disk while a check runs."""
        self.any_file_by: ShellCommand | None = None
        """After this command, no file on disk is known."""
        self.last_writer: ShellCommand | None = None

    def note_any_file(self, command: ShellCommand) -> None:
        self.any_file_by = self.last_writer = command

    def note(self, command: ShellCommand) -> None:
        self._named.update(os.path.realpath(change.path) for change in effects_of(command).changes)
        paths = self._files_of(command)
        if paths is None:
            self.note_any_file(command)
        elif paths:
            self._written |= dict.fromkeys(paths, command)
            self.last_writer = command

    def note_move(self, command: ShellCommand) -> bool:
        """`git mv` writes and stages in one step. Returns whether its files are known."""
        paths = self._files_of(command)
        self.note(command)
        self.staged |= dict.fromkeys(paths or (), command)
        return paths is not None

    def note_removal(self, command: ShellCommand) -> None:
        """Call it before `git rm` is played."""
        words = [change.word for change in effects_of(command).deletions]
        if words and all(map(shell.is_known, words)):
            root = self._trial.repo.root
            selected = self._trial.tracked([(effects_of(command).deletions[0].directory, words)])
            self.removed |= {f"{root}/{path}": command for path in selected if os.path.lexists(f"{root}/{path}")}

    def note_staging(self, operation: GitOperation) -> None:
        """For `git add`, and for a commit that takes files from the disk."""
        paths = [path for path in self._written if _may_select(operation, path)]
        if not paths:
            return
        root = self._trial.repo.root
        relative = {path[len(root) + 1 :] for path in paths}
        if isinstance(operation, GitCommit) or operation.options.has("update"):
            relative &= self._trial.tracked([(root, [f":(literal){path}" for path in relative])])
        elif not operation.options.has("f", "force"):
            relative -= ignored_among(root, list(relative))
        self.staged |= {path: self._written[path] for path in paths if path[len(root) + 1 :] in relative}

    def names(self, path: str) -> bool:
        """Whether the line writes this file, in the worktree or elsewhere."""
        return os.path.realpath(path) in self._named

    def is_yet_to_be_made(self, path: str) -> bool:
        real = os.path.realpath(path)
        return not os.path.lexists(path) and any(files.is_within(written, real) for written in self._written)

    def _files_of(self, command: ShellCommand) -> list[str] | None:
        """The files of this worktree that the command changes, or None if they cannot be listed."""
        repo, found = self._trial.repo, []
        for change in effects_of(command).changes:
            if change.pathspec or not shell.is_known(change.path):
                return None
            try:
                paths = {real for path in matches(change.path) for real in _real_paths(path)}
            except TooManyFiles:
                return None
            for path in paths:
                if git.find_repo(path) != repo and git.find_repo(os.path.dirname(path)) != repo:
                    continue
                if self._reaches_further(change, path):
                    return None
                found.append(path)
        return found

    def _reaches_further(self, change: Write | Deletion, path: str) -> bool:
        """Whether a change to the path may also change which other files are staged, or their content."""
        if os.path.basename(path) in _STEERS_STAGING:
            return True
        if isinstance(change, Deletion):
            return os.path.isdir(path)
        if not change.sources:
            return change.recursive and not os.path.isfile(path)
        # A copy or a move is of one file only if neither end is a folder, not even one that the line makes first.
        may_be_folder = os.path.isdir(path) or self.is_yet_to_be_made(path)
        return may_be_folder or not all(map(os.path.isfile, change.source_paths))


def _real_paths(path: str) -> set[str]:
    """A write through a link changes the file that it points to, and a deletion removes the link."""
    folder, name = os.path.split(os.path.normpath(path))
    return {os.path.realpath(path), os.path.join(os.path.realpath(folder), name)}


def _may_select(operation: GitOperation, path: str) -> bool:
    words = operation.options.operands
    if not words or any(not shell.is_literal(word) or re.search(r"^:|[*?[\\]", word) for word in words):
        return True
    return any(files.is_within(path, real) for word in words for real in _real_paths(operation.call.path(word)))
