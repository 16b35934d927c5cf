"""Following a worktree through the commands of a line, before any of them runs.

A gate must judge `git add -A && git commit -m x && git push` before the line starts. So each git command that comes
before the gated one is played in a `TrialRepo`. A step has one of four results:

- It is played, or it is known to change nothing.
- It writes files that it names. If they are then staged, only their content is unknown (see `line_writes`).
- It cannot be played, like a script or a merge. The prediction is lost, and the gate asks for that command to be run
  by itself.
- Git fails in the trial. The real command may still succeed, in the agent's own environment. So the error goes up to
  the gate, which asks the user.
"""

import os
import re

from hookline import git, shell
from hookline.effects.commands import effects_of
from hookline.effects.expand import expand_words
from hookline.effects.git import (
    GitAdd,
    GitCommit,
    GitConfig,
    GitFetch,
    GitMerge,
    GitMove,
    GitNaming,
    GitOperation,
    GitPush,
    GitQuery,
    GitRecords,
    GitRemove,
    GitReset,
    GitRestore,
    GitSwitch,
)
from hookline.git import Repo
from hookline.git.trial import TrialRepo
from hookline.history import plan
from hookline.history.plan import CallKind
from hookline.rules.gates import merges
from hookline.rules.gates.gitlines import tree_of
from hookline.rules.gates.line_writes import LineWrites
from hookline.shell import ShellCommand
from hookline.shell.model import UNKNOWN_PATTERN
from hookline.system import files

_BUILD_TOOLS = shell.names(
    "build ruff black isort tsc eslint prettier biome stylelint rubocop gofmt rustfmt golangci-lint"
)
_BUILD_TASKS = shell.names("lint typecheck type-check build fmt format clippy vet")


class Prediction:
    def __init__(self, repo: Repo, scratch: str) -> None:
        self.trial = TrialRepo(repo, scratch)
        self.lost_at: ShellCommand | None = None
        """After this command, neither HEAD nor the index is known."""
        self.neighbour_moved_by: ShellCommand | None = None
        """After this command, in another worktree of the clone, the other branches are not known."""
        self.commits: list[tuple[ShellCommand, str]] = []
        """Each commit on the line, with the head that it was made on."""
        self.pushed: dict[str, str] = {}
        """For each remote branch that the line pushes to, the commit."""
        self.writes = LineWrites(self.trial)
        self.has_fetched = False
        """Whether the remote branches may have moved."""
        self._goes_on: ShellCommand | None = None
        """A `--continue` whose first commit was played, but not what it does after that."""
        self._unstagers: list[ShellCommand] = []
        """The commands that took something out of the index since the last commit."""

    def follow(self, command: ShellCommand, operation: GitOperation | None) -> None:
        if self.lost_at or effects_of(command).reads_only:
            return
        if self._goes_on:
            self.lost_at = self._goes_on
            return
        repo = self.trial.repo
        if operation is None:
            self._follow_program(command)
        elif operation.reads_only or isinstance(operation, GitQuery):
            self.writes.note(command)
        elif (tree := tree_of(command, operation)) is None:
            self.lost_at = command
        elif tree == repo:
            self._follow_git(command, operation)
            if isinstance(operation, GitMerge) and not (self.lost_at or merges.ends_as_played(self.trial, operation)):
                self._goes_on = command
        elif tree.common_dir == repo.common_dir and not isinstance(operation, GitAdd | GitPush | GitFetch):
            self.neighbour_moved_by = self.neighbour_moved_by or command

    def _follow_program(self, command: ShellCommand) -> None:
        if plan.is_test_run(command) or _is_build_tool(command):
            self.writes.note_any_file(command)
        elif plan.kind_of(command) in (CallKind.SCRIPT, CallKind.GIT):
            self.lost_at = command
        else:
            self.writes.note(command)

    def _follow_git(self, command: ShellCommand, operation: GitOperation) -> None:
        head = self.trial.head
        self.has_fetched = self.has_fetched or isinstance(operation, GitFetch)
        if self.writes.any_file_by and _stages_from_disk(operation):
            self.lost_at = self.writes.any_file_by
        elif doubtful := [earlier for earlier in self._unstagers if earlier.stretch != command.stretch]:
            self.lost_at = doubtful[0]  # If it did not run, more is committed than the trial shows.
        elif command.getenv("GIT_INDEX_FILE") or not self._try_to_play(command, operation):
            self.lost_at = self.lost_at or command
        elif isinstance(operation, GitReset | GitRestore) or (
            isinstance(operation, GitRemove) and operation.keeps_files
        ):
            self._unstagers.append(command)
        elif self.trial.head != head:
            self.commits.append((command, head))
            self._unstagers.clear()

    def _try_to_play(self, command: ShellCommand, operation: GitOperation) -> bool:
        """Whether the trial now shows the state after the command."""
        if isinstance(operation, GitMove):
            return self.writes.note_move(command)
        if isinstance(operation, GitRemove):
            self.writes.note_removal(command)
        if _stages_from_disk(operation):
            self.writes.note_staging(operation)
        try:
            return _play(self.trial, operation, command.stdin, self.writes)
        except git.GitError:
            directory = operation.call.directory
            paths = expand_words(operation.options.operands, directory)
            if not (paths and os.path.isdir(directory) and self.trial.names_missing_file(paths, directory)):
                raise
        # The real command fails too, and changes nothing, unless the line makes that file first.
        self.lost_at = self.writes.last_writer
        return not self.lost_at


def _play(trial: TrialRepo, operation: GitOperation, stdin: str | None, writes: LineWrites) -> bool:
    match operation:
        case GitAdd():
            return _add(trial, operation, writes)
        case GitRemove():
            return _remove(trial, operation)
        case GitReset() | GitRestore():
            return _unstage(trial, operation)
        case GitSwitch():
            return _new_branch(trial, operation)
        case GitNaming():
            return _name(trial, operation)
        case GitCommit():
            return _commit(trial, operation, stdin, writes)
        case GitMerge():
            return merges.play(trial, operation)
        case GitFetch():
            return not any(refspec.target for refspec in operation.refspecs)
    return isinstance(operation, GitPush | GitRecords | GitConfig)


def _add(trial: TrialRepo, add: GitAdd, writes: LineWrites) -> bool:
    paths = expand_words(add.paths, add.call.directory)
    if paths is None or add.picks_unseen:
        return False
    existing = [path for path in paths if not writes.is_yet_to_be_made(add.call.path(path))]
    if existing or not paths:
        trial.add(add.flags, existing, add.call.directory)
    return True


def _remove(trial: TrialRepo, remove: GitRemove) -> bool:
    paths = expand_words(remove.paths, remove.call.directory)
    if paths is None or not all(map(shell.is_known, remove.flags)):
        return False
    trial.git("rm", *remove.flags, "--cached", "--force", "--", *paths, cwd=remove.call.directory)
    return True


def _unstage(trial: TrialRepo, operation: GitReset | GitRestore) -> bool:
    call, words = operation.call, operation.unstaged_paths
    paths = None if words is None else expand_words(words, call.directory)
    if paths is None or not all(os.path.lexists(call.path(path)) for path in paths):
        return False
    if not trial.head or not all(trial.tracked([(call.directory, [path])]) for path in paths):
        return False
    trial.git("restore", "--staged", f"--source={trial.head}", "--", *(paths or [":/"]), cwd=call.directory)
    return True


def _new_branch(trial: TrialRepo, switch: GitSwitch) -> bool:
    if not switch.only_makes_branch or not shell.is_literal(switch.new_branch or ""):
        return False
    ref = f"refs/heads/{switch.new_branch}"
    if ref in trial.refs and not switch.replaces_branch:
        return False
    trial.branch = ref
    trial.refs[ref] = trial.head
    return True


def _name(trial: TrialRepo, naming: GitNaming) -> bool:
    if naming.action not in ("create", "rename", "copy"):
        return True
    if not (shell.is_literal(naming.name) and shell.is_literal(naming.start)):
        return False
    if naming.action == "rename" and naming.start != "HEAD":
        return False
    ref = naming.namespace + naming.name
    if ref in trial.refs and not naming.forced:
        return True  # Git refuses.
    trial.refs[ref] = trial.commit_of(naming.start) or ""
    if naming.action == "rename":
        trial.branch = ref
    return True


def _commit(trial: TrialRepo, commit: GitCommit, stdin: str | None, writes: LineWrites) -> bool:
    directory = commit.call.directory
    paths = expand_words(commit.paths, directory)
    if paths is None or commit.picks_unseen:
        return False
    if commit.takes_all or (paths and commit.includes_index):
        trial.add(["-u"], paths, directory)
    if trial.has_conflicts():
        return True  # Git refuses.
    message, is_whole = _message(trial, commit, stdin, writes)
    trial.commit(message, commit.amends, () if commit.includes_index else paths, directory)
    if not (message and is_whole):
        trial.unknown_messages.add(trial.head)
    return True


def _message(trial: TrialRepo, commit: GitCommit, stdin: str | None, writes: LineWrites) -> tuple[str, bool]:
    """As much of the commit's message as can be known, and whether that is all of it."""
    if commit.paragraphs or commit.message_file == "-":
        text = "\n\n".join(commit.paragraphs) or stdin or ""
        return re.sub(UNKNOWN_PATTERN, "...", text), shell.is_known(text)
    if commit.message_file:
        path = commit.call.path(commit.message_file)
        if writes.names(path):
            return "", False
        return (files.read(path) or b"").decode(errors="replace"), not writes.any_file_by
    if source := commit.message_commit or (trial.head if commit.amends else ""):
        found = trial.commit_of(source)
        return trial.read(found).message if found else "", True
    return merges.prepared_message(trial), True


def is_script(command: ShellCommand) -> bool:
    """Whether it is a program that may do anything. Tests, builds and git are known."""
    is_known = plan.is_test_run(command) or _is_build_tool(command) or command.program == "git"
    return not is_known and plan.kind_of(command) is CallKind.SCRIPT


def _is_build_tool(command: ShellCommand) -> bool:
    """Whether it is known to leave git alone, whatever files it writes."""
    tasks = plan.tasks_of(command)
    builds = bool(tasks & _BUILD_TASKS) or (command.program == "make" and not tasks)
    return builds or plan.tool_of(command) in _BUILD_TOOLS


def _stages_from_disk(operation: GitOperation) -> bool:
    if isinstance(operation, GitCommit):
        return operation.takes_all or bool(operation.paths)
    return isinstance(operation, GitAdd)
