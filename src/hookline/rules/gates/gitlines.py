"""Which commands commit or push, and on which worktree."""

import os
import shlex

from hookline import git, shell
from hookline.git import Repo
from hookline.shell import GitCall, Options, ShellCommand, parse_options
from hookline.system import files

COMMIT_OPTIONS = (
    "a|all amend m|message= F|file= C|reuse-message= c|reedit-message= fixup= squash= author= date= t|template= "
    "cleanup= trailer= i|include o|only p|patch interactive dry-run short porcelain pathspec-from-file= "
    "S|gpg-sign=? u|untracked-files=? h|help allow-empty allow-empty-message"
)
PUSH_OPTIONS = (
    "n|dry-run d|delete all branches mirror tags repo= o|push-option= receive-pack= exec= recurse-submodules= "
    "force f force-with-lease=? signed=? h|help"
)
_REQUEST = (
    "B|target-branch|base= H|source-branch|head= t|title= b|body= F|body-file= description= a|assignee= l|label= "
    "m|milestone= p|project= r|reviewer= R|repo= T|template= dry-run h|help"
)
_MERGE_REQUEST = (
    "b|target-branch|base= s|source-branch|head= t|title= d|description= a|assignee= l|label= R|repo= h|help"
)
_BUILT_IN = shell.names(
    "add blame branch checkout cherry-pick clean clone commit config diff fetch grep init log ls-files merge mv pull "
    "push rebase remote reset restore rev-parse revert rm show stash status switch tag worktree"
)
_GATED = {"commit": (COMMIT_OPTIONS, ("short", "porcelain")), "push": (PUSH_OPTIONS, ("delete",))}


def trigger_of(command: ShellCommand, call: GitCall | None) -> str | None:
    if call:
        spec, idle = _GATED.get(call.subcommand, ("", ()))
        return call.subcommand if spec and not parse_options(call.args, spec).has("dry-run", "help", *idle) else None
    if command.program not in ("gh", "glab"):
        return None
    options = request_options(command)
    opens = options.operands[:2] in (["pr", "create"], ["pr", "new"], ["mr", "create"], ["mr", "new"])
    return "push" if opens and not options.has("dry-run", "help") else None


def request_options(command: ShellCommand) -> Options:
    return parse_options(command.args, _REQUEST if command.program == "gh" else _MERGE_REQUEST, exact=True)


def expansion(command: ShellCommand, call: GitCall | None, cwd: str) -> list[ShellCommand]:
    """What a git alias from the person's settings stands for. Any other command stands for itself."""
    if not call or call.subcommand in _BUILT_IN or not call.subcommand.replace("-", "").isalnum():
        return [command]
    place = call.cwd if call.cwd and os.path.isdir(call.cwd) else cwd
    alias = git.succeeds(place if os.path.isdir(place) else "/", "config", f"alias.{call.subcommand}")
    if not alias:
        return [command]
    # The shell analysis knows inline aliases, so the setting is handed to it as one.
    words = ("git", "-c", f"alias.{call.subcommand}={alias}", *command.args)
    return list(shell.analyse(shlex.join(words), command.cwd, {}).commands)


def tree_of(command: ShellCommand, call: GitCall | None) -> Repo | None:
    """The worktree that the command acts on, or None if that cannot be known."""
    places = [(call or command).directory, *filter(None, (call.git_dir, call.work_tree) if call else ())]
    if not all(map(shell.is_literal, places)):
        return None
    if call and call.git_dir:
        git_dir = os.path.realpath(call.git_dir)
        linked = os.fsdecode(files.read(f"{git_dir}/gitdir") or b"").strip()
        repo = git.find_repo(os.path.dirname(os.path.join(git_dir, linked) if linked else git_dir))
        if not repo or git_dir not in (repo.git_dir, f"{repo.root}/.git"):
            return None
        # Without --work-tree git takes the current directory for the tree, which only a push never looks at.
        tree = os.path.realpath(call.work_tree or call.directory)
        return repo if call.subcommand == "push" or tree == repo.root else None
    if call and call.work_tree and (repo := git.find_repo(places[0])):
        return repo if os.path.realpath(call.work_tree) == repo.root else None
    if not os.path.isdir(places[0]):
        return git.find_repo(command.fallback) if command.fallback and shell.is_literal(command.fallback) else None
    return git.find_repo(places[0])
