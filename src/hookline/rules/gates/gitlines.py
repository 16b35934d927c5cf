"""Which commands commit or push, and on which worktree."""

import os
import shlex

from hookline import git, shell
from hookline.effects.git import GitCommit, GitMerge, GitOperation, GitPush, GitUnknown, git_operation
from hookline.git import Repo
from hookline.git.call import ask
from hookline.rules.gates import merges
from hookline.shell import Options, ShellCommand, parse_options

_MOST_ALIASES = 5
"""How many aliases are followed when one stands for another. Git itself refuses a circle of them."""
_REQUEST = (
    "B|target-branch|base= H|source-branch|head= t|title= b|body= F|body-file= description= a|assignee= l|label= "
    "m|milestone= p|project= r|reviewer= R|repo= T|template= dry-run h|help"
)
_MERGE_REQUEST = (
    "b|target-branch|base= s|source-branch|head= t|title= d|description= a|assignee= l|label= R|repo= h|help"
)


def trigger_of(command: ShellCommand, operation: GitOperation | None) -> str | None:
    """Which gate the command meets: "commit", "push" or none. Opening a pull request counts as a push."""
    match operation:
        case GitCommit(is_dry_run=False):
            return "commit"
        case GitMerge() if merges.may_commit(operation):
            return "commit"
        case GitPush(is_dry_run=False, only_deletes=False):
            return "push"
    if command.program not in ("gh", "glab"):
        return None
    options = request_options(command)
    opens = options.operands[:2] in (["pr", "create"], ["pr", "new"], ["mr", "create"], ["mr", "new"])
    return "push" if opens and not options.has("dry-run", "help") else None


def request_options(command: ShellCommand) -> Options:
    return parse_options(command.args, _REQUEST if command.program == "gh" else _MERGE_REQUEST, exact=True)


def text_file(command: ShellCommand, operation: GitOperation | None) -> str | None:
    """The file that holds the commit's message, or the pull request's description."""
    if isinstance(operation, GitCommit):
        return operation.message_file and operation.call.path(operation.message_file)
    word = None if operation else request_options(command).value("body-file")
    return word and command.path(word)


def expansion(command: ShellCommand, cwd: str, depth: int = 0) -> list[ShellCommand]:
    """What a git alias from the user's settings stands for. Any other command stands for itself."""
    operation = git_operation(command)
    if not isinstance(operation, GitUnknown) or not operation.call.subcommand.replace("-", "").isalnum():
        return [command]
    call = operation.call
    place = call.cwd if call.cwd and os.path.isdir(call.cwd) else cwd
    alias = ask(place if os.path.isdir(place) else "/", "config", f"alias.{call.subcommand}")
    if not alias or depth > _MOST_ALIASES:
        return [command]
    # The shell analysis knows inline aliases, so the setting is handed to it as one.
    words = ("git", "-c", f"alias.{call.subcommand}={alias}", *command.args)
    commands = shell.analyse(shlex.join(words), command.cwd, {}).commands
    return [found for each in commands for found in expansion(each, cwd, depth + 1)]


def tree_of(command: ShellCommand, operation: GitOperation | None) -> Repo | None:
    """The worktree that the command acts on, or None if that cannot be known."""
    directory = operation.call.directory if operation else command.directory
    if not shell.is_literal(directory):
        return None
    if operation and (operation.call.git_dir or operation.call.work_tree):
        return _named_tree(operation)
    if os.path.isdir(directory):
        return git.find_repo(directory)
    return git.find_repo(command.fallback) if command.fallback and shell.is_literal(command.fallback) else None


def _named_tree(operation: GitOperation) -> Repo | None:
    """With `--git-dir` or `--work-tree`. None if it pairs a repository with files that are not its worktree's."""
    call = operation.call
    if not all(shell.is_literal(path) for path in (call.git_dir, call.work_tree) if path):
        return None
    repo = git.find_by_git_dir(call.git_dir) if call.git_dir else git.find_repo(call.directory)
    # Without `--work-tree`, git takes the current directory for the tree. Only a push never looks at it.
    tree = os.path.realpath(call.work_tree or call.directory)
    return repo if repo and (tree == repo.root or isinstance(operation, GitPush)) else None
