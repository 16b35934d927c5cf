"""Git commands that discard changes, stashes, branches, reflogs or history. They are judged by their form."""

import os
from collections.abc import Callable, Iterator, Sequence

from hookline import git
from hookline.guard.context import GuardContext
from hookline.guard.model import Risk, ask, block, some
from hookline.shell import GitCall, Options, ShellCommand, git_call, is_literal, names, parse_options

_STASH_FIRST = "Run `git stash -u` instead, which keeps a copy."
_UNREACHABLE = "destroy the unreachable commits that a mistake is recovered from"
_LEAVE_TO_GC = "Plain `git gc` keeps the recent ones."
_REWRITES = ask("rewrite the repository's whole history", "Try it on a fresh clone, and let the person decide.")
_SOURCE_SUFFIXES = names(
    "py jsx ts tsx go rs rb java kt c h cpp cs php swift css html json toml yaml yml md txt lock sh"
)
_Rule = Callable[[Options, GitCall, GuardContext], Risk | None]


def _is_own_work(
    call: GitCall, scene: GuardContext, words: Sequence[str], untracked: bool, ignored: bool = False
) -> bool:
    """Whether there is something to lose under these paths, and this session made all of it."""
    repo = git.find_repo(call.cwd) if call.cwd and not (call.git_dir or call.work_tree) else None
    if not repo or not all(is_literal(word) and not set(word) & set("*?[:") for word in words):
        return False
    if any(each.program in ("git", "mv") and each.args[:1] not in _LOOKS for each in scene.earlier):
        return False  # the line itself changes what is there
    try:
        changes = git.status(repo.root, [os.path.realpath(call.path(word)) for word in words], ignored=ignored)
    except git.GitError:
        return False
    lost = [f"{repo.root}/{change.path}".rstrip("/") for change in changes if (change.code[0] in "?!") == untracked]
    return bool(lost) and scene.work.made_only(lost if len(lost) <= 24 else [os.path.commonpath(lost)])


_LOOKS = (("status",), ("diff",), ("log",))


def _revert(call: GitCall, scene: GuardContext, paths: Sequence[str], from_index: bool) -> Risk | None:
    if paths and from_index and _is_own_work(call, scene, paths, untracked=False):
        return None
    where = f"in {some(paths)}" if paths and list(paths) != ["."] else "in the working tree"
    return ask(f"discard the uncommitted changes {where}", "Run `git stash push -- PATH` instead, which keeps a copy.")


def _reset(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    if options.has("hard"):
        advice = "Run `git stash -u` to set changes aside, or `git reset --keep` to move the branch without losing any."
        return block("discard every uncommitted change", advice)
    return (
        ask("discard the staged changes", "Use `git merge --abort`, or stash first.") if options.has("merge") else None
    )


def _is_path(word: str, call: GitCall) -> bool:
    """Whether the only operand of `git checkout` is a path. Git takes it as a branch if there is one."""
    if word in (".", "..") or word.startswith(("./", "../", "/", ":")) or word.endswith("/") or "*" in word:
        return True
    if not is_literal(word) or not call.cwd:
        return False
    if not os.path.lexists(call.path(word)) and word.rpartition(".")[2] not in _SOURCE_SUFFIXES - {word}:
        return False
    refs = [f"refs/heads/{word}", f"refs/tags/{word}", f"refs/remotes/*/{word}", f"refs/remotes/{word}"]
    return not (os.path.isdir(call.cwd) and git.succeeds(call.cwd, "for-each-ref", "--count=1", *refs))


def _lists_paths(word: str, scene: GuardContext) -> bool:
    pending = scene.feeders(word)
    while pending:
        feeder = pending.pop()
        if feeder.program == "find" or {"--name-only", "ls-files", "status"}.intersection(feeder.args):
            return True
        pending += feeder.fed_by
    return False


def _checkout(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    operands, dashes = options.operands, options.dashes
    if dashes is None and operands[:1] in (["direct"], ["inherit"], ["checkout"], ["on-demand"]):
        operands = operands[1:]  # meant as the value of `--track` or `--recurse-submodules`
    if dashes is None:
        dashes = 0 if operands and (_is_path(operands[0], call) or _lists_paths(operands[0], scene)) else 1
    paths = operands[dashes:]
    if options.has("ours", "theirs") and paths and "." not in paths:
        return None  # it takes one side of a conflict
    if paths or options.has("patch", "pathspec-from-file"):
        return _revert(call, scene, paths, from_index=operands[:dashes] in ([], ["HEAD"]))
    return _switch(options, call, scene)


def _switch(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    if options.has("force", "discard-changes"):
        return ask("discard every uncommitted change", _STASH_FIRST)
    branch = options.value("B", "force-create")
    return _overwritten(branch, next(iter(options.operands), "HEAD"), call) if branch else None


def _overwritten(branch: str, start: str, call: GitCall) -> Risk | None:
    """`checkout -B` and `branch -M` are how scripts make a branch, so they pass unless commits would be stranded."""
    if not (call.cwd and is_literal(branch + start) and (repo := git.find_repo(call.cwd))) or start.startswith("-"):
        return None
    others = ("--not", start, f"--exclude={branch}", "--branches", "--remotes", "--tags", "--")
    if git.succeeds(repo.root, "rev-list", "-1", f"refs/heads/{branch}", *others):
        return ask(f"replace {branch}, which has commits that no other branch has", "Choose another name.")
    return None


def _restore(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    if options.has("staged", "no-worktree") and not options.has("worktree"):
        return None
    if options.has("ours", "theirs") and "." not in options.operands:
        return None
    if options.operands or options.has("patch", "pathspec-from-file"):
        return _revert(call, scene, options.operands, from_index=options.value("source") in (None, "HEAD"))
    return None


def _clean(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    if not (options.has("force", "interactive") or "clean.requireforce" in call.settings):
        return None
    ignored = options.has("x", "X")
    if _is_own_work(call, scene, options.operands or ["."], untracked=True, ignored=ignored):
        return None
    kinds = "untracked and ignored files, such as .env" if ignored else "untracked files"
    return ask(f"delete {kinds}, which git cannot restore", "List them with `git clean -n`, and remove yours by name.")


def _rm(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    if not options.has("force") or options.has("cached"):
        return None
    if options.operands and _is_own_work(call, scene, options.operands, untracked=False):
        return None
    return ask("delete files along with their uncommitted changes", "Leave out `-f`, or use `--cached`.")


def _branch(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    if options.has("remotes"):
        return None
    if options.has("D") or (options.has("delete") and options.has("force")):
        return ask("delete a branch even if it is unmerged", "Use `git branch -d`, which refuses to lose commits.")
    if options.has("force") and options.operands and not options.has("move", "copy"):
        return ask("move a branch away from its commits", "Make a new branch, or note the old commit first.")
    if options.operands and (options.has("M", "C") or options.has("force")):
        return _overwritten(options.operands[-1], options.operands[0] if options.operands[1:] else "HEAD", call)
    return None


def _sweep(call: GitCall, scene: GuardContext, words: Sequence[str], verb: str) -> Risk | None:
    repo = git.find_repo(call.cwd) if call.cwd else None
    paths = [call.path(word) for word in words]
    if not repo or not all(map(is_literal, paths)):
        return None
    if words and not (paths := [os.path.realpath(path) for path in paths if os.path.isdir(path)]):
        return None  # files that are named one by one are meant
    if not (theirs := scene.work.others_files(repo.root, paths)):
        return None
    harm = f"{verb} files that another live session is working on: {some([scene.shown(path) for path in theirs])}"
    return ask(harm, "Name your own files instead.")


def _stash(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    action = options.operands[0] if options.operands and options.dashes != 0 else "push"
    if action in ("drop", "clear"):
        lost = "every stash" if action == "clear" else "a stash"
        return ask(f"delete {lost}, with the changes that only it holds", "Leave it, or use `git stash pop`.")
    if action in ("push", "save"):
        paths = [word for word in options.operands if word != "push"] if action == "push" else []
        return _sweep(call, scene, paths, "take away")
    return None


def _add(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    if options.operands or options.has("all", "update"):
        return _sweep(call, scene, [word for word in options.operands if word != ":/"], "stage")
    return None


def _commit(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    return _sweep(call, scene, [], "commit") if options.has("all") else None


def _gc(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    expiries = [value for key, value in call.settings.items() if key.startswith("gc.") and "expire" in key]
    expiries += options.values("prune", "unpack-unreachable", "cruft-expiration")
    return ask(_UNREACHABLE, _LEAVE_TO_GC) if {"now", "all"} & {*expiries} else None


def _update_ref(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    ref = next(iter(options.operands), "")
    if options.has("d", "stdin") or ref in ("HEAD", "refs/stash") or ref.startswith("refs/heads/"):
        return ask("delete or move a ref, with no check for unmerged commits", "Use `git branch -d` or `git reset`.")
    return None


def _fetch(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
    for refspec in options.operands[1:]:
        target = refspec.partition(":")[2]
        is_branch = target.startswith("refs/heads/") or (target and not target.startswith("refs/"))
        if is_branch and (refspec.startswith("+") or options.has("force")):
            return ask(f"overwrite the local branch {target}", "Fetch without force, then merge or rebase.")
    return None


def _when(risk: Risk, *, actions: str = "", flags: str = "", unless: str = "") -> _Rule:
    """A rule that needs one of these first operands, if any are given, and all of these flags."""

    def rule(options: Options, call: GitCall, scene: GuardContext) -> Risk | None:
        is_action = not actions or next(iter(options.operands), "") in actions.split()
        return risk if is_action and all(map(options.has, flags.split())) and not options.has(*unless.split()) else None

    return rule


_FORCE = "f|force"
_CONTEXT = "p|patch conflict= U|unified= inter-hunk-context= pathspec-from-file= 2|ours 3|theirs"
COMMIT_OPTIONS = "m|message= F|file= C|reuse-message= c|reedit-message= t|template= author= date= S=? u=? a|all amend"
_OVERWRITES = ask("overwrite the working tree, and so discard uncommitted changes", _STASH_FIRST)
_DIRTY_TREE = ask("discard the uncommitted changes in that tree", "Leave out `--force`: git then refuses to lose any.")
# Each subcommand's options, and its rule.
_SUBCOMMANDS: dict[str, tuple[str, _Rule]] = {
    "reset": ("hard mixed merge soft keep pathspec-from-file=", _reset),
    "checkout": (f"{_FORCE} b= B= orphan= {_CONTEXT}", _checkout),
    "switch": (f"{_FORCE} discard-changes c|create= C|force-create= orphan= conflict= d|detach", _switch),
    "restore": (f"S|staged W|worktree s|source= {_CONTEXT}", _restore),
    "clean": (f"{_FORCE} n|dry-run e|exclude= i|interactive", _clean),
    "rm": (f"{_FORCE} n|dry-run cached", _rm),
    "branch": (f"{_FORCE} d|delete r|remotes m|move c|copy u|set-upstream-to= format= sort=", _branch),
    "stash": ("m|message=", _stash),
    "add": ("A|all u|update n|dry-run", _add),
    "commit": (COMMIT_OPTIONS, _commit),
    "gc": ("prune=?", _gc),
    "repack": ("unpack-unreachable=? cruft-expiration=", _gc),
    "update-ref": ("m=", _update_ref),
    "fetch": (f"{_FORCE} depth= j|jobs=", _fetch),
    "prune": ("n|dry-run expire=", _when(ask(_UNREACHABLE, _LEAVE_TO_GC))),
    "reflog": (
        "n|dry-run",
        _when(ask("erase the reflog, by which lost commits are found", _LEAVE_TO_GC), actions="expire delete drop"),
    ),
    "tag": ("d|delete m|message= F|file=", _when(ask("delete a tag", "Note its commit first."), flags="delete")),
    "worktree": (f"{_FORCE} b= B=", _when(_DIRTY_TREE, actions="remove", flags="force")),
    "submodule": (_FORCE, _when(_DIRTY_TREE, actions="deinit update", flags="force")),
    "read-tree": ("reset n|dry-run", _when(_OVERWRITES, flags="reset u")),
    "checkout-index": (f"{_FORCE} prefix=", _when(_OVERWRITES, flags="force", unless="prefix")),
    "filter-branch": ("", _when(_REWRITES)),
    "filter-repo": ("replace-text= path= analyze", _when(_REWRITES, unless="analyze version")),
    "lfs": ("", lambda options, *_: _REWRITES if options.operands[:2] == ["migrate", "import"] else None),
}


def check(command: ShellCommand, scene: GuardContext) -> Iterator[Risk]:
    call = git_call(command)
    if call is None:
        yield _REWRITES  # BFG
    elif call.subcommand in _SUBCOMMANDS:
        spec, rule = _SUBCOMMANDS[call.subcommand]
        options = parse_options(call.args, spec)
        if not options.has("dry-run", "help", "h") and (risk := rule(options, call, scene)):
            yield risk
    elif call.subcommand.startswith("!"):
        yield ask("run an alias that it defines on the spot", "Run the aliased command itself.")
    elif _undoes_changes(command, call):
        yield _OVERWRITES


def _undoes_changes(command: ShellCommand, call: GitCall) -> bool:
    """`git diff | git apply -R` and `git show HEAD:file > file` are checkouts under another name."""
    if call.subcommand == "apply" and {"-R", "--reverse"} & {*call.args} and not {"--check", "--cached"} & {*call.args}:
        return any(feeder.argv[:2] in (("git", "diff"), ("git", "stash")) for feeder in command.fed_by)
    if call.subcommand not in ("show", "cat-file") or not command.redirections:
        return False
    shown = {call.path(arg.partition(":")[2]) for arg in call.args if ":" in arg}
    return any(each.writes and each.target in shown and os.path.exists(each.target) for each in command.redirections)
