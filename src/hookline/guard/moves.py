"""Follows the files that a line moves before it deletes something."""

import os

from hookline.guard.context import GuardContext, real_parent
from hookline.guard.targets import Targets, UnknownPaths
from hookline.shell import ShellCommand, is_known
from hookline.system.files import is_within


def where_content_is(paths: list[str], guard: GuardContext) -> list[str]:
    """The real paths that now hold what will be at these. After `mv notes old`, deleting `old` deletes `notes`."""
    moves = [(path, placed.source) for path, placed in guard.placed().items() if placed.kind == "move"]
    found = dict.fromkeys(paths)
    for target, source in reversed(moves):  # So a file is followed back through several moves.
        for path in list(found):
            if is_within(target, path):
                found.update(dict.fromkeys(_known(source, guard)))
            elif is_within(path, target):
                found[source + path[len(target) :]] = None
    return list(dict.fromkeys(real_parent(path) for path in found if path.startswith("/")))


def _known(source: str, guard: GuardContext) -> list[str]:
    """The files that a source such as the `{}` of `find -exec mv` stands for."""
    if is_known(source):
        return [source]
    feeders = guard.feeders(source)
    try:
        return Targets(guard).of(source, feeders[0].directory) if feeders else []
    except UnknownPaths:
        return []


def moved_out(paths: list[str], command: ShellCommand, guard: GuardContext) -> list[str]:
    """What is safe from deleting these paths, because it must have been moved elsewhere first."""
    moves = {path: placed for path, placed in guard.placed().items() if placed.kind == "move"}
    moved_again = [placed.source for placed in moves.values()]
    deleted = [os.path.normpath(path) for path in paths]
    return [
        real_parent(placed.source)
        for target, placed in moves.items()
        if placed.stretch == command.stretch
        and is_known(placed.source + target)
        and not any(is_within(target, each) or is_within(each, target) for each in (*deleted, *moved_again))
    ]
