"""Recursive and bulk deletion, judged by what is on disk."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from hookline.effects.expand import TooManyFiles, fixed_part
from hookline.effects.writes import RSYNC_OPTIONS, writes
from hookline.git import GitError
from hookline.guard import loss
from hookline.guard.context import SYSTEM_TEMP, GuardContext, real_parent
from hookline.guard.model import Risk, ask, block, some
from hookline.guard.rebuildable import is_cache, is_rebuildable
from hookline.guard.targets import Targets, Unknown
from hookline.shell import NUMBER, UNKNOWN_PATTERN, Glob, ShellCommand, as_pattern, is_known, parse_options, search_of
from hookline.system.files import is_within

_BY_NAME = "Delete only what you made, by name, or ask the person to do it."
_MOST_ASKED = 24
_LISTERS = ("find", "fd", "ls", "git", "grep", "rg", "cat", "sort", "head", "tail", "read")
_CREATORS = ("mkdir", "git", "cp", "mv", "tar", "unzip", "python", "python3", "uv", "npx", "cargo", "gh")


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    places = [command]
    if command.fallback and _may_not_be_there(command, guard):
        places.append(replace(command, directory=command.fallback))
    for place in places:
        try:
            yield from _CHECKS.get(command.program, _rm)(place, guard)
        except TooManyFiles:
            yield ask("delete more than the guard can look through", "Delete one folder at a time.")
        except GitError as error:
            yield ask(f"delete files that could not be checked ({error})", _BY_NAME)


def _may_not_be_there(command: ShellCommand, guard: GuardContext) -> bool:
    """Whether the `cd` before it would fail, and leave the command to run where the line began."""
    cwd = command.cwd
    return bool(cwd and not command.remote and not os.path.isdir(cwd) and not _is_new(cwd, guard))


def _is_new(path: str, guard: GuardContext) -> bool:
    """Whether it is not there yet, and an earlier command of the line, such as `mktemp`, may make it."""
    named = (each.path(arg) for each in guard.earlier if each.program in _CREATORS for arg in each.args)
    return not os.path.lexists(path) and ("XXX" in path or any(is_within(made, path) for made in named))


def _rm(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    options = parse_options(command.args, "r|R|recursive")
    if options.has("help", "version", "dry-run"):
        return
    is_recursive = options.has("recursive") or command.program != "rm"
    words = [word for word in options.operands if word and (is_recursive or _is_bulk(word, command, guard))]
    yield from _deleting(words, command, guard, is_recursive)


def _is_bulk(word: str, command: ShellCommand, guard: GuardContext) -> bool:
    if isinstance(word, Glob) or is_known(word):
        return isinstance(word, Glob)
    return command.is_under("xargs", "parallel") or any(feeder.program in _LISTERS for feeder in guard.feeders(word))


def _deleting(words: list[str], command: ShellCommand, guard: GuardContext, is_recursive: bool) -> Iterator[Risk]:
    paths: list[str] = []
    for word in words:
        if NUMBER in word:
            word = Glob(as_pattern(word).replace(NUMBER, "[0-9]*"))
        path = command.path(word)
        if command.remote:
            yield from _elsewhere(path, command)
            continue
        if isinstance(path, Glob) and is_known(path) and (risk := _by_form(path, guard, is_recursive)):
            yield risk
            continue
        try:
            found = Targets(guard, searches_outside=False).of(word, command)
        except Unknown:
            yield from _unknown(word, path, guard)
            continue
        if found == [path] and not isinstance(path, Glob):  # keep `link/` and `link/..`, which reach through a link
            found = [os.path.join(command.directory, word)]
            if (os.path.isfile(path) or os.path.islink(found[0])) and guard.root_of(real_parent(path)):
                continue  # `rm -rf file` deletes a single file
        paths += found
    yield from _judge(paths, guard, is_recursive)


def _by_form(pattern: str, guard: GuardContext, is_recursive: bool) -> Risk | None:
    """A glob over a whole folder is as good as the folder; one outside the project is judged without expanding it."""
    folder = os.path.realpath(fixed_part(pattern))
    is_everything = pattern[len(fixed_part(pattern)) :].strip("/") in ("*", "**", ".*")
    zone = guard.zone(folder)
    if is_everything and is_recursive and zone != "temp" and (risk := _vital(folder, guard)):
        return risk
    return _outside([pattern], guard) if zone == "outside" and not _is_new(folder, guard) else None


def _unknown(word: str, path: str, guard: GuardContext) -> Iterator[Risk]:
    """Whatever the unknown piece is, or if it is empty, the target lies in the folder before it."""
    if path.startswith("/") and ".." not in path.split("/"):
        folder = os.path.realpath(fixed_part(path))
        is_named = bool(re.sub(UNKNOWN_PATTERN, "", path[len(fixed_part(path)) :]).strip("/*."))
        if guard.zone(folder) == "temp" and folder not in guard.temp_folders:
            return
        if is_named and folder in guard.temp_folders:
            return
        if (root := guard.root_of(folder)) and is_rebuildable(folder[len(root) :]) and not loss.lost([folder], root):
            return
    if is_known(word) and ".." not in word and is_cache(word.removeprefix("./").partition("/")[0]):
        return  # only the directory is unknown, and no `node_modules` anywhere is a loss
    widened = re.sub(UNKNOWN_PATTERN, "", word)
    risk = f", and is `{widened}` if a variable is empty" if widened and widened != word else ""
    yield ask(f"delete a target that cannot be known before it runs{risk}", "Write the path out in full.")


def _elsewhere(path: str, command: ShellCommand) -> Iterator[Risk]:
    """On another machine or in a container, only the name is there to go by."""
    outer = [word for argv in command.wrappers for word in argv]
    is_throwaway = "run" in outer and not {"-v", "--volume", "--mount", "compose", "docker-compose"} & {*outer}
    if not (is_throwaway or is_rebuildable(path.partition("⟧")[2] or path)):
        yield ask("delete files on another machine or in a container, unchecked", _BY_NAME)


def _vital(path: str, guard: GuardContext) -> Risk | None:
    if is_within(guard.home, path):
        what = "the home directory" if path == guard.home else f"{path}, which holds the home directory"
        return block(f"delete everything in {what}", _BY_NAME)
    repo = guard.context.config.repo
    for root in (*guard.roots, *([repo.clone] if repo else [])):
        if is_within(root, path):
            return block(f"delete the whole project, {root}", _BY_NAME)
    if path in guard.worktrees and not path.startswith((*guard.roots, *guard.temp_folders)):
        return ask("delete another worktree of the project", "Use `git worktree remove`, which refuses to lose work.")
    if path in SYSTEM_TEMP:
        return ask(f"delete {path} itself, which every program shares", _BY_NAME)
    if path.count("/") == 1 and os.path.isdir(path):
        return block(f"delete the system directory {path}", _BY_NAME)
    return None


def _outside(paths: list[str], guard: GuardContext) -> Risk:
    shown = some([guard.shown(path) for path in paths])
    return ask(f"delete {shown}, outside the project and the temp directories", _BY_NAME)


def _judge(
    paths: list[str], guard: GuardContext, is_recursive: bool, spared: Callable[[str], bool] = lambda _: False
) -> Iterator[Risk]:
    moved = {path: source for path, (source, by) in guard.placed().items() if by.program == "mv"}
    paths = [real_parent(guard.origin(path, "mv")) for path in paths]
    paths += (source for path, source in moved.items() if any(is_within(path, each) for each in paths))
    outside: list[str] = []
    inside: dict[str, list[str]] = {}
    for path in dict.fromkeys(paths):
        is_directory = os.path.isdir(path) and not os.path.islink(path)
        if is_directory and not is_recursive:
            continue
        if is_directory and (risk := _vital(path, guard)):
            yield risk
        elif root := guard.root_of(path):
            if (risk := in_git_directory(path, root)) and os.path.lexists(path):
                yield risk
                return
            inside.setdefault(root, []).append(path)
        elif guard.zone(path) == "outside" and not _is_new(path, guard):
            outside.append(path)
    if outside and not (all(map(os.path.lexists, outside)) and _is_own(outside, outside, guard)):
        yield _outside(outside, guard)
    for root, targets in inside.items():
        lost = [path for path in loss.lost(targets, root) if not spared(path)]
        if lost and not _is_own(lost, targets, guard):
            shown = some(sorted(guard.shown(path) for path in lost))
            yield ask(f"delete work that git cannot restore: {shown}", "Commit it or move it aside first.")


def _is_own(lost: list[str], targets: list[str], guard: GuardContext) -> bool:
    """Each path asked about costs a process, so many files are asked about by the folder that holds them."""
    for paths in (lost, targets):
        if len(paths) <= _MOST_ASKED:
            return guard.work.made_only(paths)
    return guard.work.made_only([os.path.commonpath(lost)])


def in_git_directory(path: str, root: str) -> Risk | None:
    """The objection to deleting or overwriting a path in `.git`. Stale locks and half-done operations may go."""
    inner = path[len(root) :] + "/"
    if not inner.startswith("/.git/") or inner.endswith((".lock/", ".sample/", ".swp/", "MSG/")):
        return None
    if inner.startswith(("/.git/rebase-", "/.git/hooks/", "/.git/info/", "/.git/gc.", "/.git/sequencer")):
        return None
    return block("destroy the repository's history, which is kept in .git", "Use git's own commands to change it.")


def _find(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    search = search_of(command)
    if not search.deletes:
        return
    if command.remote:
        yield from _deleting(search.roots, command, guard, is_recursive=True)
        return
    try:
        found = [command.path(line) for line in Targets(guard, searches_outside=False).found_by(command)]
    except Unknown:
        for word in search.roots:
            yield from _unknown(word, command.path(word), guard)
        return
    for path in found:
        is_filtered = any(term not in ("-delete", "-depth", "-type", "-mindepth") for term, _ in search.terms)
        if path.endswith("/...") and not is_filtered and (risk := _vital(os.path.dirname(path), guard)):
            yield risk
    yield from _judge(found, guard, is_recursive=False)


def _rsync(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    options = parse_options(command.args, RSYNC_OPTIONS, exact=True)
    deletes = any(name == "del" or name.startswith("delete") for name in options.given)
    if not deletes or options.has("dry-run") or len(options.operands) < 2:
        return
    *sources, word = options.operands
    if ":" in word.partition("/")[0] or command.remote:
        yield ask(f"delete whatever {word} holds that the source does not", "Run it with `--dry-run` first.")
        return
    for source in sources:
        target = command.path(os.path.join(word, os.path.basename(source)))
        origin = command.path(source)
        if not is_known(target):
            yield from _unknown(word, target, guard)
        elif os.path.isdir(target) or not guard.root_of(os.path.realpath(target)):
            real = os.path.realpath(target)
            yield from _judge([real], guard, True, lambda path: os.path.lexists(origin + path[len(real) :]))  # noqa: B023


def _mv(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    """Moving is deleting when it takes away something vital, or when the target is `/dev/null`."""
    for write in writes(command).known if not command.remote else ():
        if write.kind == "delete" and _vital(real_parent(write.path), guard):
            yield ask(f"move {guard.shown(write.path)} away from everything that relies on it", _BY_NAME)
    if command.args[-1:] == ("/dev/null",):
        yield block("destroy what it moves, or replace /dev/null", "Use `rm` on what you mean to delete.")


def _shred(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    words = parse_options(command.args, "n|iterations= s|size=").operands
    if any(not is_known(path) or guard.zone(os.path.realpath(path)) != "temp" for path in map(command.path, words)):
        yield ask("overwrite files beyond any recovery", "Use `rm` on what you mean to delete.")


def _truncate(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    words = parse_options(command.args, "s|size= r|reference=").operands
    yield from _deleting([word for word in words if _is_bulk(word, command, guard)], command, guard, is_recursive=False)


_CHECKS = {
    "truncate": _truncate,
    "find": _find,
    "gfind": _find,
    "rsync": _rsync,
    "mv": _mv,
    "shred": _shred,
    "srm": _shred,
}
