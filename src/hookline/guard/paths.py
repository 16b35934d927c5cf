"""Every write and deletion meets the same rules here: a policy's `protect`, and the files that a family guards.

`check_changes` turns each effect into the paths that it touches on disk, and `_check_path` judges one path. A word
that cannot be fully known is judged as it stands, because its known parts may be enough, as in `migrations/$NAME`.
"""

import os
from collections.abc import Iterator
from typing import NamedTuple

from hookline.effects.expand import TooManyFiles, fixed_part
from hookline.effects.model import Deletion, Effects, FileEffect, Write, landings
from hookline.guard import disk, git_folder, policy
from hookline.guard.context import GuardContext, real_parent
from hookline.guard.families import itself, machine
from hookline.guard.model import Harm, Risk
from hookline.guard.targets import Targets, UnknownPaths, matched_by_git
from hookline.shell import Glob, is_known, is_literal
from hookline.shell.model import resolve

_LEAVE_IT = "Leave it as it is, and tell the user if it has to change."
PROTECTED = Harm("protect.listed", "block", "change {paths}, which {policy} lists under `protect`", _LEAVE_IT)
TOO_LARGE = Harm(
    "protect.too-large", "ask", "change more of {paths} than the guard can check against `protect`", _LEAVE_IT
)


class _Touch(NamedTuple):
    """One path on disk that a call changes."""

    path: str
    deletes: bool = False
    tree: str | None = None
    """If the change reaches beneath the path: the folder whose files it removes, or brings there."""


def check_changes(effects: Effects, guard: GuardContext, text: str) -> Iterator[Risk]:
    """`text` is all that the call spells out, so it holds the new content if that is known."""
    for deletion in effects.deletions:
        for touch in _deleted(deletion, guard):
            yield from _check_path(touch, guard)
    for write in effects.writes:
        if write.makes_executable:
            continue
        if write.kind == "mode" and not is_literal(write.path) and "hooks" not in write.path:
            # A sweep over modes changes no content, so it is stopped only if it aims at a protected place.
            yield from _protected(_Touch(_resolved(write.path)), guard)
            continue
        for touch in _written(write, guard):
            yield from _check_path(touch, guard)
            if "git-hooks" in guard.families:
                yield from git_folder.check_config(touch.path, text)


def check_remote_changes(effects: Effects, guard: GuardContext) -> Iterator[Risk]:
    """On another machine, only the name is there to go by."""
    if "machine" in guard.families:
        for change in effects.changes:
            yield from machine.check_path(change.path)


def _guarded_files(guard: GuardContext) -> Targets:
    return Targets(guard, lambda top: [*itself.files_under(top, guard), *policy.files_under("protect", top, guard)])


def _expanded(word: str, directory: str, targets: Targets) -> list[str]:
    try:
        return targets.of(word, directory)
    except UnknownPaths:
        return [resolve(directory, word)]


def _named(effect: FileEffect, targets: Targets) -> list[str]:
    matched = matched_by_git(effect.pathspec, effect.directory) if effect.pathspec else []
    return matched or _expanded(effect.word, effect.directory, targets)


def _tree(path: str) -> str | None:
    return os.path.realpath(path) if os.path.isdir(path) and not os.path.islink(path) else None


def _deleted(deletion: Deletion, guard: GuardContext) -> Iterator[_Touch]:
    if deletion.on_host:
        return
    targets = _guarded_files(guard)
    if deletion.selection:
        try:
            paths = targets.selected_by(deletion.selection, deletion.word, deletion.directory)
        except UnknownPaths:
            paths = [deletion.path]
    else:
        paths = _named(deletion, targets)
    for path in paths:
        if not deletion.mirror_of:
            yield _Touch(path, deletes=True, tree=_tree(path) if deletion.recursive else None)
        elif targets.candidates and os.path.isdir(path):
            files = targets.candidates(path)
            yield from (_Touch(file, deletes=True) for file in files if not deletion.spares(file[len(path) :]))


def _written(write: Write, guard: GuardContext) -> Iterator[_Touch]:
    sources = [path for source in write.source_paths for path in _sources(source, write, guard)]
    # A change of mode, or a revert of a whole tree, is for its own family to judge.
    reaches_down = write.recursive and write.kind not in ("mode", "restore")
    for target in _destinations(write, guard):
        for path, source in landings(target, sources):
            if not (write.keeps_existing and os.path.lexists(path)):
                yield _Touch(guard.origin(path, "link"), tree=_tree(source or path) if reaches_down else None)


def _sources(source: str, write: Write, guard: GuardContext) -> list[str]:
    if is_literal(source):
        return [source]
    return _expanded(source, write.directory, Targets(guard)) or [source]


def _destinations(write: Write, guard: GuardContext) -> list[str]:
    if paths := _named(write, _guarded_files(guard)):
        return paths
    # The shell passes on a glob that matches nothing, such as `[id].tsx`. And `dir/$(cmd)` is in `dir` even if `cmd`
    # prints nothing.
    path = write.path
    return [str(path)] if isinstance(path, Glob) or path.startswith("/") else []


def _resolved(path: str) -> str:
    """The path with the links and the `..` of its fixed part resolved."""
    if not path.startswith("/"):
        return path
    folder = fixed_part(path)
    return os.path.join(os.path.realpath(folder), path[len(folder) :].lstrip("/"))


def _spellings(touch: _Touch) -> list[str]:
    """The path by its name, and by where its links lead. A deletion removes a link, and not what it points to."""
    path = touch.path
    if not is_known(path):
        return [path, _resolved(path)]
    return [real_parent(path)] if touch.deletes else [path, real_parent(path), os.path.realpath(path)]


def _check_path(touch: _Touch, guard: GuardContext) -> Iterator[Risk]:
    for path in dict.fromkeys(_spellings(touch)):
        if risks := _protected(touch._replace(path=path), guard):
            yield from risks
            return
        if "hookline" in guard.families:
            yield from itself.check_path(path, touch.tree, guard)
        if "machine" in guard.families:
            yield from machine.check_path(path)
        yield from git_folder.check_path(path, touch.deletes, guard)


def _protected(touch: _Touch, guard: GuardContext) -> list[Risk]:
    try:
        for path in _reached(touch, guard):
            if listed_in := policy.protected(path, guard):
                return [PROTECTED.risk([path], policy=listed_in)]
    except TooManyFiles:
        return [TOO_LARGE.risk([touch.path])]
    return []


def _reached(touch: _Touch, guard: GuardContext) -> Iterator[str]:
    path, tree = touch.path, touch.tree
    yield path
    if tree:
        for place in policy.places_under("protect", path, guard):
            yield from (path + file[len(tree) :] for file in disk.files_under(tree + place[len(path) :]))
