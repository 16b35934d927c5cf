"""Following a worktree through the commands of a line, before any of them runs.

A gate must judge `git add -A && git commit -m x && git push` before the line starts. So each git command that comes
before the gated one is played in a `TrialRepo`. At a command that cannot be played, such as a script or a merge, the
prediction is lost, and the gate asks for that command to be run by itself.
"""

import os

from hookline import git, shell
from hookline.effects.commands import effects_of
from hookline.effects.expand import expand_words
from hookline.effects.git import (
    GitAdd,
    GitCommit,
    GitConfig,
    GitFetch,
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
from hookline.rules.gates.gitlines import tree_of
from hookline.shell import ShellCommand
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
        self._unstagers: list[ShellCommand] = []
        """The commands that took something out of the index since the last commit."""
        self._rewritten_by: ShellCommand | None = None
        """After this command, the files on disk are not known. That matters only if something stages them."""

    def follow(self, command: ShellCommand, operation: GitOperation | None) -> None:
        if self.lost_at or effects_of(command).reads_only:
            return
        repo = self.trial.repo
        if operation is None:
            self._follow_program(command)
        elif operation.reads_only or isinstance(operation, GitQuery):
            self._note_writes(command)
        elif (tree := tree_of(command, operation)) is None:
            self.lost_at = command
        elif tree == repo:
            self._follow_git(command, operation)
        elif tree.common_dir == repo.common_dir and not isinstance(operation, GitAdd | GitPush | GitFetch):
            self.neighbour_moved_by = self.neighbour_moved_by or command

    def _follow_program(self, command: ShellCommand) -> None:
        if plan.is_test_run(command) or _is_build_tool(command):
            self._rewritten_by = self._rewritten_by or command
        elif plan.kind_of(command) in (CallKind.SCRIPT, CallKind.GIT):
            self.lost_at = command
        else:
            self._note_writes(command)

    def _note_writes(self, command: ShellCommand) -> None:
        paths = [change.path for change in effects_of(command).changes]
        root = self.trial.repo.root
        if any(not shell.is_known(path) or files.is_within(os.path.realpath(path), root) for path in paths):
            self._rewritten_by = self._rewritten_by or command

    def _follow_git(self, command: ShellCommand, operation: GitOperation) -> None:
        head = self.trial.head
        if self._rewritten_by and _stages_from_disk(operation):
            self.lost_at = self._rewritten_by
        elif doubtful := [earlier for earlier in self._unstagers if earlier.stretch != command.stretch]:
            self.lost_at = doubtful[0]  # If it did not run, more is committed than the trial shows.
        elif not self._try_to_play(command, operation):
            self.lost_at = command
        elif isinstance(operation, GitReset | GitRestore) or (
            isinstance(operation, GitRemove) and operation.keeps_files
        ):
            self._unstagers.append(command)
        elif self.trial.head != head:
            self.commits.append((command, head))
            self._unstagers.clear()

    def _try_to_play(self, command: ShellCommand, operation: GitOperation) -> bool:
        """Whether the trial now shows the state after the command."""
        try:
            return _play(self.trial, operation, command.stdin or "")
        except git.GitError:
            # A command that would fail changes nothing, but what follows a `;` still runs.
            return not isinstance(operation, GitCommit)


def _play(trial: TrialRepo, operation: GitOperation, stdin: str) -> bool:
    match operation:
        case GitAdd():
            return _add(trial, operation)
        case GitRemove():
            return _remove(trial, operation)
        case GitReset() | GitRestore():
            return _unstage(trial, operation)
        case GitSwitch():
            return _new_branch(trial, operation)
        case GitNaming():
            return _name(trial, operation)
        case GitCommit():
            return _commit(trial, operation, stdin)
        case GitFetch():
            return not any(refspec.target for refspec in operation.refspecs)
    return isinstance(operation, GitPush | GitRecords | GitConfig)


def _add(trial: TrialRepo, add: GitAdd) -> bool:
    paths = expand_words(add.paths, add.call.directory)
    if paths is None or add.picks_unseen:
        return False
    trial.add(add.flags, paths, add.call.directory)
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


def _commit(trial: TrialRepo, commit: GitCommit, stdin: str) -> bool:
    directory = commit.call.directory
    paths = expand_words(commit.paths, directory)
    if paths is None or commit.picks_unseen:
        return False
    if commit.takes_all or (paths and commit.includes_index):
        trial.add(["-u"], paths, directory)
    trial.commit(_message(trial, commit, stdin), commit.amends, () if commit.includes_index else paths, directory)
    return True


def _message(trial: TrialRepo, commit: GitCommit, stdin: str) -> str:
    """As much of the commit's message as can be known."""
    if message := "\n\n".join(filter(shell.is_known, commit.paragraphs)):
        return message
    if commit.message_file == "-":
        return stdin
    if commit.message_file:
        return (files.read(commit.call.path(commit.message_file)) or b"").decode(errors="replace")
    source = commit.message_commit or (trial.head if commit.amends else "")
    return (trial.ask("log", "-1", "--format=%B", "--end-of-options", source) or "") if source else ""


def _is_build_tool(command: ShellCommand) -> bool:
    """Whether it is known to leave git alone, whatever files it writes."""
    tasks = plan.tasks_of(command)
    builds = bool(tasks & _BUILD_TASKS) or (command.program == "make" and not tasks)
    return builds or plan.tool_of(command) in _BUILD_TOOLS


def _stages_from_disk(operation: GitOperation) -> bool:
    if isinstance(operation, GitCommit):
        return operation.takes_all or bool(operation.paths)
    return isinstance(operation, GitAdd)
