"""Working out what an undo must write in one worktree. Nothing is written here.

Each path begins as it is now, and the chosen changes are reversed on it, the newest first. If the path is still as a
change left it, it gets the version from before that change. If someone has edited it since, a three-way merge keeps
their edit. If that fails, the path is left alone.

A path is also left alone if its old content cannot be read, or if there is no copy of the content that it holds now.
"""

import os
import stat
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from hookline.git import restoring
from hookline.history import reading, versions
from hookline.history.tree import PathRecord, Tree
from hookline.history.wording import WHY_NOT_KEPT
from hookline.model.change import Kept, RecordedChange, Version


class PathStep(NamedTuple):
    """What to do at one path."""

    path: str
    now: PathRecord
    """What must still stand there when the step is taken."""
    wanted: Version
    first: RecordedChange
    """The oldest of the changes that it takes back."""
    merged: bytes | None = None
    """The wanted content, if a merge made it."""
    source: "PathStep | None" = None
    """For a file with no copy that the call only moved: the step for the path where it is now."""

    @property
    def keeps_content(self) -> bool:
        return self.now.version[1:] == self.wanted[1:] and _same_type(self.now.version, self.wanted)

    @property
    def writes_content(self) -> bool:
        return self.wanted.is_file and not self.keeps_content


class LeftAlone(NamedTuple):
    path: str
    reason: str
    old_version_in: int | None = None
    """The call for which `hookline history --show` gives the old version."""


class TreePlan(NamedTuple):
    root: str
    steps: list[PathStep]
    """Moves come first, in the order in which they must be made."""
    left: list[LeftAlone]
    rebuildable: list[str]
    """The deleted folders of build output. They stay deleted, and that is no failure."""


class _CannotRevert(Exception):
    pass


def plan(tree: Tree, chosen: Iterable[RecordedChange], half_done: Collection[str] = ()) -> TreePlan:
    """`half_done` are the paths that a killed undo had removed. It may have been about to put something else there."""
    chains = _chains(chosen)
    result = TreePlan(tree.root, [], [], [])
    steps = []
    for path, chain in sorted(chains.items()):
        now, first = tree.get(path) or PathRecord(), chain[0]
        if first.before.is_folder and first.before_kept and not now.version.exists:
            if first.before_kept is Kept.BUILD_OUTPUT:
                result.rebuildable.append(path)
            else:
                result.left.append(LeftAlone(path, f"it was not copied, because {WHY_NOT_KEPT[first.before_kept]}"))
            continue
        step = PathStep(path, now, now.version, first)
        try:
            if path in half_done and not now.version.exists:
                step = step._replace(wanted=chain[-1].after)
            for change in reversed(chain):
                step = _reversed(tree, step, change)
        except _CannotRevert as error:
            is_readable = versions.available(tree.db, tree.root, [first.before])
            result.left.append(LeftAlone(path, str(error), first.call if is_readable else None))
            continue
        if step.wanted != now.version:
            steps.append(step)
    safe = _safe(tree, steps, result.left)
    result.steps.extend(_reachable(tree.root, safe, result.left))
    return result


def _chains(chosen: Iterable[RecordedChange]) -> dict[str, list[RecordedChange]]:
    """Each path's changes, the oldest first. Those with no other change between them are joined into one."""
    chains: dict[str, list[RecordedChange]] = defaultdict(list)
    for _, change in sorted({change.id: change for change in chosen}.items()):
        chain = chains[change.path]
        if chain and chain[-1].after == change.before:
            chain[-1] = chain[-1]._replace(after=change.after)
        else:
            chain.append(change)
    return chains


def _same_type(one: Version, other: Version) -> bool:
    return stat.S_IFMT(one.mode) == stat.S_IFMT(other.mode)


def _holds(step: PathStep, version: Version) -> bool:
    """Whether the content that the step has reached is this version's. Permissions do not count."""
    state = step.wanted
    if version.id.startswith("~") and state.id == step.now.version.id != version.id:
        # The file was not read at that time, but may have been since. Then its id is of another kind.
        with suppress(OSError):
            state = reading.unread_version(os.lstat(step.path))
    return state[1:] == version[1:] and _same_type(state, version)


def _reversed(tree: Tree, step: PathStep, change: RecordedChange) -> PathStep:
    state, before, after = step.wanted, change.before, change.after
    if before == after:
        return step
    has_later_mode = state.mode != after.mode and _same_type(state, before)
    mode = state.mode if has_later_mode else before.mode
    changed_only_mode = before[1:] == after[1:] and _same_type(before, after)
    if _holds(step, before) or changed_only_mode:
        return step._replace(wanted=state._replace(mode=mode)) if _same_type(state, before) else step
    if _holds(step, after):
        return step._replace(wanted=before._replace(mode=mode), merged=None)
    if not state.exists:
        raise _CannotRevert("it was deleted after the call")
    if not all(stat.S_ISREG(each.mode) for each in (state, before, after)):
        raise _CannotRevert("it has changed since the call")
    content = _merge(tree, step, change)
    return step._replace(wanted=Version(mode, reading.content_id(content, tree.hash), len(content)), merged=content)


def _merge(tree: Tree, step: PathStep, change: RecordedChange) -> bytes:
    keys = [(step.path, version) for version in (change.after, step.wanted, change.before)]
    found = versions.read(tree.db, tree.root, keys)
    if step.merged is not None:
        found[step.path, step.wanted] = step.merged
    if not all(key in found for key in keys):
        raise _CannotRevert("it has changed since the call, and a version that a merge needs has no copy")
    contents = [found[key] for key in keys]
    if any(b"\0" in content for content in contents):
        raise _CannotRevert("it is a binary file, and has changed since the call")
    merged = restoring.merged(*contents)
    if merged is None:
        raise _CannotRevert("a later edit conflicts with the undo")
    return merged


def _safe(tree: Tree, steps: list[PathStep], left: list[LeftAlone]) -> list[PathStep]:
    """The steps that lose nothing, and whose content can be had."""
    have = versions.available(tree.db, tree.root, (each for step in steps for each in (step.now.version, step.wanted)))
    by_path = {step.path: step for step in steps}
    safe = _moves(by_path, have)
    for step in by_path.values():
        if _lacks_content(step, have):
            left.append(
                LeftAlone(step.path, f"there is no old version: {versions.why_missing(step.first.before_kept)}")
            )
        elif _would_lose(step, have):
            reason = f"there is no copy of what it holds now: {versions.why_missing(step.now.kept)}"
            left.append(LeftAlone(step.path, reason, step.first.call if step.first.before.id in have else None))
        else:
            safe.append(step)
    return safe


def _lacks_content(step: PathStep, have: set[str]) -> bool:
    return step.writes_content and step.merged is None and step.wanted.id not in have


def _would_lose(step: PathStep, have: set[str]) -> bool:
    now = step.now.version
    return now.is_file and now.size > 0 and not step.keeps_content and now.id not in have


def _moves(steps: dict[str, PathStep], have: set[str]) -> list[PathStep]:
    """Takes out of `steps` those that can move their file back. A path that a file moves away from is then empty."""
    sources = {step.now.version.id: step for step in steps.values() if _would_lose(step, have)}
    waiting = [path for path, step in steps.items() if _lacks_content(step, have)]
    moves = []
    while waiting:
        step = steps.get(waiting.pop())
        if not step or not _lacks_content(step, have) or _would_lose(step, have) or step.wanted.id not in sources:
            continue
        source = sources.pop(step.wanted.id)
        moves.append(steps.pop(step.path)._replace(source=source))
        if source.wanted.exists:
            steps[source.path] = source._replace(now=PathRecord())
            waiting.append(source.path)
        else:
            del steps[source.path]
    return moves


def _reachable(root: str, steps: list[PathStep], left: list[LeftAlone]) -> list[PathStep]:
    """The steps with only real folders above them, once the other steps are taken."""
    replaced = {step.path for step in steps if not step.wanted.is_file}
    reachable = []
    for step in steps:
        obstacle = obstacle_above(root, step.path)
        if obstacle and obstacle not in replaced:
            reason = f"{os.path.basename(obstacle)} is not a real folder any more"
            left.append(LeftAlone(step.path, reason, step.first.call if step.first.before.is_file else None))
        else:
            reachable.append(step)
    return reachable


def obstacle_above(root: str, path: str) -> str | None:
    """The outermost link or file that stands where the path needs a folder. The root must be no link either."""
    if os.path.realpath(root) != root:
        return root
    folder = root
    for name in path[len(root) + 1 :].split("/"):
        if os.path.islink(folder) or (os.path.lexists(folder) and not os.path.isdir(folder)):
            return folder
        folder = f"{folder}/{name}"
    return None
