"""Recursive and bulk deletion, judged by what is on disk.

One named file is left to `local_files`. Any other deletion is expanded to real paths, and each path is judged by where
it lies. A vital folder is blocked, a path outside the project asks, and one inside asks if work would be lost (see
`loss`). If the paths cannot be known, the known part of the word decides.
"""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath

from hookline.effects.commands import effects_of
from hookline.effects.expand import TooManyFiles, fixed_part, matches
from hookline.effects.model import Deletion, FileEffect
from hookline.effects.rebuildable import is_cache, is_rebuildable, is_tools_own
from hookline.git import GitError, find_repo, restorable
from hookline.guard import git_folder, loss, moves, worktrees
from hookline.guard.context import SYSTEM_TEMP, GuardContext, real_parent
from hookline.guard.git_line import LineSoFar
from hookline.guard.model import Harm, Risk
from hookline.guard.targets import ANYTHING_BENEATH, Targets, UnknownPaths
from hookline.shell import NUMBER, UNKNOWN_PATTERN, Glob, Search, ShellCommand, as_pattern, is_known, search_of
from hookline.shell.model import program_name
from hookline.system.files import is_within

_BY_NAME = "Delete only what you made, by name, or ask the user to do it."
_USE_RM = "Use `rm` on what you mean to delete."
_SPELL_OUT = "Write the path out in full."
_UNKNOWN = "delete a target that cannot be known before it runs"
UNSAVED_WORK = Harm(
    "delete.unsaved-work", "ask", "delete work that git cannot restore: {paths}", "Commit it or move it aside first."
)
OUTSIDE = Harm("delete.outside", "ask", "delete {paths}, outside the project and the temp directories", _BY_NAME)
HOME = Harm("delete.home", "block", "delete everything in the home directory", _BY_NAME)
ABOVE_HOME = Harm(
    "delete.above-home", "block", "delete everything in {paths}, which holds the home directory", _BY_NAME
)
PROJECT = Harm("delete.project", "block", "delete the whole project, {paths}", _BY_NAME)
SHARED_TEMP = Harm("delete.shared-temp", "ask", "delete {paths} itself, which every program shares", _BY_NAME)
SYSTEM_FOLDER = Harm("delete.system-folder", "block", "delete the system directory {paths}", _BY_NAME)
UNKNOWN_TARGET = Harm("delete.unknown-target", "ask", _UNKNOWN, _SPELL_OUT)
EMPTY_VARIABLE = Harm("delete.empty-variable", "ask", _UNKNOWN + ", and is `{rest}` if a variable is empty", _SPELL_OUT)
REMOTE = Harm("delete.remote", "ask", "delete files on another machine or in a container, unchecked", _BY_NAME)
REMOTE_MIRROR = Harm(
    "delete.remote-mirror",
    "ask",
    "delete whatever {target} holds that the source does not",
    "Run it with `--dry-run` first.",
)
MOVES_VITAL = Harm("delete.moves-vital", "ask", "move {paths} away from everything that relies on it", _BY_NAME)
MOVES_TO_NULL = Harm("delete.moves-to-null", "block", "destroy what it moves, or replace /dev/null", _USE_RM)
SHREDS = Harm("delete.shreds", "ask", "overwrite files beyond any recovery", _USE_RM)
TOO_LARGE = Harm(
    "delete.too-large", "ask", "delete more than the guard can look through", "Delete one folder at a time."
)
UNCHECKED = Harm("delete.unchecked", "ask", "delete files that could not be checked ({error})", _BY_NAME)
DETACHED_WORKTREE = Harm(
    "delete.detached-worktree",
    "ask",
    "delete the worktree {paths}, with commits that no branch or tag has",
    "Make a branch there first.",
)

_MOST_ASKED = 24
_CONTAINERS = ("docker", "podman", "heroku")
_LISTERS = ("find", "fd", "ls", "git", "grep", "rg", "cat", "sort", "head", "tail", "read")
_USER_CACHES = (
    *(".cache/", "Library/Caches/", "Library/Developer/Xcode/DerivedData", ".npm/_", ".gradle/caches"),
    *(".cargo/registry", ".bun/install/cache", ".yarn/berry/cache", ".pnpm-store", ".nuget/packages", "go/pkg/mod"),
)
_UNFILTERED_TERMS = ("-delete", "-depth", "-type", "-mindepth")
_PASSING_ON_TERMS = ("-exec", "-execdir", "-print", "-print0", "-maxdepth")


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    for each in guard.in_each_directory(command):
        try:
            yield from _check_effects(each, guard)
        except TooManyFiles:
            yield TOO_LARGE.risk()
        except GitError as error:
            yield UNCHECKED.risk(error=str(error))


def _check_effects(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    effects = effects_of(command)
    removed: list[FileEffect] = [write for write in effects.writes if write.kind == "truncate"]
    for deletion in effects.deletions:
        if deletion.kind == "move":
            yield from _moving(deletion, command, guard)
        elif deletion.mirror_of:
            yield from _mirroring(deletion, command, guard)
        elif deletion.selection:
            yield from _selecting(deletion, deletion.selection, command, guard)
        elif deletion.kind == "remove":
            removed.append(deletion)
    yield from _removing([each for each in removed if each.recursive or _is_bulk(each, command, guard)], command, guard)
    shredded = [write.path for write in effects.writes if write.kind == "shred"]
    if any(not is_known(path) or guard.zone(os.path.realpath(path)) != "temp" for path in shredded):
        yield SHREDS.risk(shredded)


def _is_bulk(effect: FileEffect, command: ShellCommand, guard: GuardContext) -> bool:
    if isinstance(effect.word, Glob):
        return True
    if is_known(effect.word):
        return False
    is_listed = any(feeder.program in _LISTERS for feeder in guard.feeders(effect.word))
    return is_listed or command.is_under("xargs", "parallel")


def _moving(deletion: Deletion, command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    """Moving is deleting when it takes away something vital, or when the target is `/dev/null`."""
    path = deletion.path
    if not command.remote and is_known(path):
        real = real_parent(path)
        is_worktree = guard.worktree_of(real) == real and not real.startswith((*guard.roots, *guard.temp_folders))
        if is_worktree or _vital(real, guard):
            yield MOVES_VITAL.risk([path])
    if deletion.moved_to == "/dev/null":
        yield MOVES_TO_NULL.risk([path])


def _mirroring(deletion: Deletion, command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    if deletion.on_host or command.remote:
        yield REMOTE_MIRROR.risk(target=deletion.word)
    elif not is_known(deletion.path):
        yield from _unknown(deletion, guard)
    else:
        for target in matches(deletion.path) or [deletion.path]:
            yield from _mirroring_to(os.path.realpath(target), deletion, command, guard)


def _mirroring_to(folder: str, deletion: Deletion, command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    if os.path.isdir(folder) or not guard.root_of(folder):
        yield from _judge([folder], command, guard, spared=lambda path: deletion.spares(path[len(folder) :]))


def _selecting(deletion: Deletion, search: Search, command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    if command.remote:
        yield from _remote(deletion.path, command)
        return
    try:
        found = Targets(guard, searches_outside=False).selected_by(search, deletion.word, deletion.directory)
    except UnknownPaths:
        yield from _unknown(deletion, guard)
        return
    if all(term in _UNFILTERED_TERMS for term, _ in search.terms):
        emptied = [os.path.dirname(path) for path in found if path.endswith(ANYTHING_BENEATH)]
        yield from filter(None, (_vital(folder, guard) for folder in emptied))
    yield from _judge(found, command, guard, recursive=False)


def _removing(effects: list[FileEffect], command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    paths: list[str] = []
    for effect in map(_any_number, effects):
        if command.remote:
            yield from _remote(effect.path, command)
        elif risk := _by_form(effect, guard):
            yield risk
        else:
            try:
                found = _on_disk(effect, guard)
                yield from _emptying_shared_temp(effect, found, guard)
                paths += found
            except UnknownPaths:
                yield from _unknown(effect, guard)
    if paths:
        yield from _judge(paths, command, guard, recursive=any(effect.recursive for effect in effects))


def _emptying_shared_temp(effect: FileEffect, found: list[str], guard: GuardContext) -> Iterator[Risk]:
    """A `find /tmp` that picks nothing out gives `rm` everything there, by `-exec`, `-execdir` or `xargs`."""
    searches = [search_of(feeder) for feeder in guard.feeders(effect.word) if feeder.program in ("find", "gfind")]
    if any(all(term in _UNFILTERED_TERMS + _PASSING_ON_TERMS for term, _ in each.terms) for each in searches):
        folders = [os.path.dirname(path) for path in found if path.endswith(ANYTHING_BENEATH)]
        yield from (SHARED_TEMP.risk([folder]) for folder in folders if folder in SYSTEM_TEMP)


def _any_number(effect: FileEffect) -> FileEffect:
    """`backup-$(date +%F)` may be any backup that has a number there."""
    if NUMBER not in effect.word:
        return effect
    return replace(effect, word=Glob(as_pattern(effect.word).replace(NUMBER, "[0-9]*")))


def _on_disk(effect: FileEffect, guard: GuardContext) -> list[str]:
    path = effect.path
    if isinstance(path, Glob) or not is_known(path):
        return [*Targets(guard, searches_outside=False).of(effect.word, effect.directory), *_moved_there(effect, guard)]
    # Not `path`, because `link/` and `link/..` reach through the link.
    spelled = os.path.join(effect.directory, effect.word)
    is_single_file = os.path.isfile(path) or os.path.islink(spelled)
    return [] if is_single_file and guard.root_of(real_parent(path)) else [spelled]


def _moved_there(effect: FileEffect, guard: GuardContext) -> Iterator[str]:
    """What a glob will also match, once the earlier commands of the line have moved it there."""
    for path, placed in guard.placed().items():
        example = PurePosixPath(effect.directory, path.replace(NUMBER, "0"))
        if placed.kind == "move" and example.match(effect.path):
            yield path


def _by_form(effect: FileEffect, guard: GuardContext) -> Risk | None:
    """A glob over a whole folder is as good as the folder. One outside the project is judged without expanding it."""
    pattern = effect.path
    if not isinstance(pattern, Glob) or not is_known(pattern):
        return None
    folder = os.path.realpath(fixed_part(pattern))
    is_everything = pattern[len(fixed_part(pattern)) :].strip("/") in ("*", "**", ".*")
    zone = guard.zone(folder)
    if is_everything and effect.recursive and zone != "temp" and (risk := _vital(folder, guard)):
        return risk
    is_spare = guard.is_new(folder) or _is_in_users_cache(folder, guard)
    return OUTSIDE.risk([pattern]) if zone == "outside" and not is_spare else None


def _unknown(effect: FileEffect, guard: GuardContext) -> Iterator[Risk]:
    word = effect.word
    if _lies_in_spare_folder(effect.path, guard):
        return
    if is_known(word) and ".." not in word and is_cache(word.removeprefix("./").partition("/")[0]):
        return  # Only the directory is unknown, and no `node_modules` anywhere is a loss.
    rest = re.sub(UNKNOWN_PATTERN, "", word)
    yield EMPTY_VARIABLE.risk([effect.path], rest=rest) if rest and rest != word else UNKNOWN_TARGET.risk([effect.path])


def _lies_in_spare_folder(path: str, guard: GuardContext) -> bool:
    """Whatever the unknown piece is, and also if it is empty, the target lies in the folder before it."""
    if not path.startswith("/") or ".." in path.split("/"):
        return False
    folder = os.path.realpath(fixed_part(path))
    if folder in guard.temp_folders:  # `/tmp/$NAME` may be all of /tmp, but `/tmp/run-$ID` may not.
        return bool(re.sub(UNKNOWN_PATTERN, "", path[len(fixed_part(path)) :]).strip("/*."))
    if root := guard.root_of(folder):
        return is_rebuildable(folder[len(root) :]) and not loss.lost([folder], root)
    return guard.zone(folder) == "temp" or _is_in_users_cache(folder, guard)


def _remote(path: str, command: ShellCommand) -> Iterator[Risk]:
    """On another machine or in a container, only the name is there to go by."""
    reaching = [argv for argv in command.wrappers if program_name(argv[0]) in (*_CONTAINERS, "ssh", "kubectl")]
    words = set(reaching[-1]) if reaching and program_name(reaching[-1][0]) in _CONTAINERS else set()
    # `docker run` makes a new container. Without a volume, nothing in it outlives the command.
    is_throwaway = "run" in words and words.isdisjoint(("-v", "--volume", "--mount", "compose"))
    if not (is_throwaway or is_rebuildable(path.partition("⟧")[2] or path)):
        yield REMOTE.risk()


def _vital(path: str, guard: GuardContext) -> Risk | None:
    if is_within(guard.home, path):
        return (HOME if path == guard.home else ABOVE_HOME).risk([path])
    repo = guard.context.config.repo
    for root in (*guard.roots, *([repo.clone] if repo else [])):
        if is_within(root, path):
            return PROJECT.risk([root])
    if path in SYSTEM_TEMP:
        return SHARED_TEMP.risk([path])
    if path.count("/") == 1 and os.path.isdir(path):
        return SYSTEM_FOLDER.risk([path])
    return None


def _judge(
    paths: list[str],
    command: ShellCommand,
    guard: GuardContext,
    recursive: bool = True,
    spared: Callable[[str], bool] = lambda _: False,
) -> Iterator[Risk]:
    outside: list[str] = []
    inside: dict[str, list[str]] = {}
    scratch: list[str] = []
    for path in moves.where_content_is(paths, guard):
        is_folder = os.path.isdir(path) and not os.path.islink(path)
        if is_folder and not recursive:
            continue
        if (is_folder or path in SYSTEM_TEMP) and (risk := _vital(path, guard)):
            yield risk
        elif root := guard.root_of(path):
            if git_folder.holds_history(path, root) and os.path.lexists(path):
                yield git_folder.HISTORY.risk([f"{root}/.git"])
                return
            inside.setdefault(root, []).append(path)
        elif guard.zone(path) == "temp":
            scratch.append(path)
        elif not guard.is_new(path) and not _is_in_users_cache(path, guard):
            outside.append(path)
    if outside and not (all(map(os.path.lexists, outside)) and _is_own(outside, outside, guard)):
        yield OUTSIDE.risk(outside)
    if lost := _not_kept(_lost(inside, scratch, guard), moves.moved_out(paths, command, guard), spared):
        yield UNSAVED_WORK.risk(lost)
    for root, targets in inside.items():
        yield from _changed_by_git_first(root, targets, command, guard)
    if recursive:
        yield from _detached_worktrees([*scratch, *chain(*inside.values())], command, guard)


def _changed_by_git_first(root: str, targets: list[str], command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    """Files that are saved now may not be after an earlier command of the line, such as `git stash pop`."""
    repo = find_repo(root) if guard.earlier else None
    if not repo:
        return
    line = LineSoFar(repo, command, guard)
    if unstashed := [path for path in line.unstashed() if any(is_within(path, target) for target in targets)]:
        yield UNSAVED_WORK.risk(unstashed)
    elif subcommand := line.unsettling(but_stashes=True):
        asked = targets if len(targets) <= _MOST_ASKED else [os.path.commonpath(targets)]
        if any(restorable.tracks(repo, path) for path in asked):
            yield UNCHECKED.risk(error=f"`{subcommand}` changes them first")


def _detached_worktrees(paths: list[str], command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    repo = guard.context.config.repo
    folders = [path for path in paths if os.path.isdir(path) and not is_tools_own(os.path.basename(path))]
    for tree in repo.list_worktrees() if repo and folders else ():
        if any(is_within(tree, folder) for folder in folders) and worktrees.keeps_own_commits(tree, command, guard):
            yield DETACHED_WORKTREE.risk([tree])


def _not_kept(lost: list[str], moved_out: list[str], spared: Callable[[str], bool]) -> list[str]:
    return sorted(path for path in lost if not spared(path) and not any(is_within(path, each) for each in moved_out))


def _is_in_users_cache(path: str, guard: GuardContext) -> bool:
    """One program's cache may go, but not the folder that holds them all."""
    return any(path.startswith(f"{guard.home}/{folder}") for folder in _USER_CACHES)


def _lost(inside: dict[str, list[str]], scratch: list[str], guard: GuardContext) -> list[str]:
    found = []
    for root, targets in inside.items():
        guard.looked_at.add("the files that it would delete")
        lost = loss.lost([path for path in targets if not is_within(path, f"{root}/.git")], root)
        if lost and not _is_own(lost, targets, guard):
            found += lost
    everything = [*scratch, *(path for targets in inside.values() for path in targets)]
    return found or guard.work.moved_into([path for path in everything if not is_tools_own(os.path.basename(path))])


def _is_own(lost: list[str], targets: list[str], guard: GuardContext) -> bool:
    repos = [path for path in lost if os.path.isdir(f"{path}/.git")]
    rest = [path for path in lost if path not in repos or not guard.work.made_clone(path)]
    if not rest:
        return True
    # Each path asked about costs a process, so many files are asked about by the folder that holds them.
    for paths in (rest, targets):
        if len(paths) <= _MOST_ASKED:
            return guard.work.made_only(paths)
    return guard.work.made_only([os.path.commonpath(rest)])
