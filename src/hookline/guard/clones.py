"""Which repository a git command acts on, and whether anything in it is worth keeping."""

import os

from hookline.effects.commands import effects_of
from hookline.effects.git import GitClone, GitInit, GitOtherTree, git_operation
from hookline.git import Repo, find_repo
from hookline.guard.context import GuardContext
from hookline.guard.model import CannotTell
from hookline.shell import GitCall, ShellCommand
from hookline.system.files import is_within


def repository_of(call: GitCall, command: ShellCommand) -> Repo:
    if command.remote:
        raise CannotTell("it runs on another machine or in a container")
    if not call.cwd:
        raise CannotTell("its directory is not known before it runs")
    if call.git_dir or call.work_tree:
        raise CannotTell("it names its own git directory or worktree")
    repo = find_repo(call.cwd) if os.path.isdir(call.cwd) else None
    if not repo:
        raise CannotTell(f"there is no repository at {call.cwd} now")
    return repo


def cannot_start(call: GitCall, command: ShellCommand, guard: GuardContext) -> bool:
    """Whether its directory, in the project or a temp directory, is not there and nothing before it can make it."""
    if command.remote or not call.cwd or os.path.lexists(call.cwd) or guard.zone(call.cwd) == "outside":
        return False
    return all(effects_of(earlier).reads_only for earlier in guard.earlier)


def is_throwaway(call: GitCall, command: ShellCommand, guard: GuardContext, only_files: bool = False) -> bool:
    """Whether the repository lies in a temp directory, or this line or this turn has made it.

    A new linked worktree shares its branches and stashes with its clone, so it counts only with `only_files`.
    """
    if command.remote or not call.cwd or call.git_dir or call.work_tree:
        return False
    folder = os.path.realpath(call.cwd)
    repo = find_repo(folder) if os.path.isdir(folder) else None
    if not repo:
        return is_made_by_line(folder, guard, only_files)
    if guard.worktree_of(repo.root) == repo.root or repo.root in guard.roots:
        return False
    is_temporary = guard.zone(repo.root) == guard.zone(repo.common_dir) == "temp"
    if not is_temporary and (repo.is_linked or not guard.work.made_clone(repo.root)):
        return False
    guard.looked_at.add("the repository that it runs in")
    return not _receives_files(repo.root, guard)


def is_made_by_line(folder: str, guard: GuardContext, linked_too: bool) -> bool:
    """Whether an earlier command of the line makes a repository that holds the folder, from nothing of value."""
    for command in guard.earlier:
        made = _new_repository(command, linked_too)
        root = os.path.realpath(made) if made else None
        if root and is_within(folder, root) and (not os.path.exists(root) or guard.zone(root) == "temp"):
            return not _receives_files(root, guard)
    source = guard.origin(folder, "copy")
    is_copy = source != folder and (repo := find_repo(source)) is not None and not repo.is_linked
    return is_copy and guard.zone(folder) == "temp"


def _new_repository(command: ShellCommand, linked_too: bool) -> str | None:
    operation = git_operation(command)
    if isinstance(operation, GitClone | GitInit):
        return operation.folder
    if isinstance(operation, GitOtherTree) and linked_too:
        return operation.new_worktree
    if command.argv[:3] == ("gh", "repo", "clone") and len(command.args) > 2:
        address, *named = command.args[2:]
        return command.path(named[0] if named and named[0] != "--" else os.path.basename(address))
    return None


def _receives_files(root: str, guard: GuardContext) -> bool:
    """Whether the line moves something into it from elsewhere."""
    moves = [(path, placed.source) for path, placed in guard.placed().items() if placed.kind == "move"]
    return any(is_within(os.path.realpath(path), root) and not is_within(source, root) for path, source in moves)
