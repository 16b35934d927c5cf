"""What the history tells the user and the model."""

import os
from collections.abc import Sequence

from hookline.model.answer import Answer
from hookline.model.change import Kept, RecordedChange
from hookline.text import some

WHY_NOT_KEPT = {
    Kept.BUILD_OUTPUT: "it is build output or a dependency",
    Kept.OTHER_REPOSITORY: "it is a repository of its own",
    Kept.EXCLUDED: "the history is off for it",
    Kept.TOO_LARGE: "it is larger than the limit for one file",
    Kept.TOO_MUCH_AT_ONCE: "there was too much to copy at once",
    Kept.NO_SPACE: "the history or the disk is full",
    Kept.UNREADABLE: "it cannot be read",
    Kept.NOT_SEEN: "hookline had not seen it before the call",
}


def listed(paths: Sequence[str], cwd: str) -> str:
    return some([os.path.relpath(path, cwd) for path in paths], 8)


def undo_line(call: int | None) -> str:
    return f"`hookline undo --id {call}`"


def about_changes(source: str, what: str, changes: Sequence[RecordedChange], cwd: str) -> Answer:
    """Tell the model and the user what a call did, and how to take it back. `what` has `{paths}` in it."""
    paths = listed([change.path for change in changes], cwd)
    no_copy = [
        each.path for each in changes if each.before.is_file and each.before_kept not in (Kept.COPY, Kept.IN_GIT)
    ]
    if any(change.evidence and change.evidence.is_the_calls for change in changes):
        text = f"{source}: this call {what.format(paths=paths)}."
        advice = "If the user did not ask for that, take it back now, and tell them."
    else:
        text = f"{source}: while this call ran, something {what.format(paths=paths)}. "
        text += "It may have been the user or another session."
        advice = "Take it back only if you know that this call did it. Otherwise, tell the user."
    if len(no_copy) < len(changes):
        text += f" To take the call back, run {undo_line(changes[0].call)}."
    if no_copy:
        text += f" hookline has no copy of {listed(no_copy, cwd)}."
    return Answer(context=f"{text} {advice}", message=text)


def lost(changes: Sequence[RecordedChange], cwd: str) -> Answer:
    what = "deleted, emptied or reverted work that git cannot restore: {paths}"
    return about_changes("hookline history", what, changes, cwd)


def not_kept(paths: Sequence[str], reason: Kept, cwd: str) -> str:
    return (
        f"hookline history: undo cannot restore {listed(paths, cwd)}, because {WHY_NOT_KEPT[reason]}. "
        "`hookline history --not-kept` lists all files that have no copy."
    )


def would_lose(files: Sequence[tuple[str, Kept]], cwd: str) -> str:
    return (
        f"hookline history: this call would destroy {listed([path for path, _ in files], cwd)}. Git cannot restore "
        f"that, and hookline has no copy, because {WHY_NOT_KEPT[files[0][1]]}. Make a copy first, if it is needed."
    )


def would_lose_without_store(path: str, cwd: str, error: Exception) -> str:
    return (
        f"hookline history: this call would destroy {listed([path], cwd)}. Git cannot restore that, and hookline "
        f"could not make a copy. {error}"
    )


def no_store(error: Exception) -> str:
    return f"hookline history: {error} Until that is fixed, calls cannot be undone, and stop rules miss their changes."
