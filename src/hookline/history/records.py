"""The files that `require_change` names. Such a record may be ignored by git, or lie outside the repository."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice

from hookline.context import HookContext
from hookline.patterns import as_globs, expanded

_MOST = 2000


def to_follow(context: HookContext) -> list[str]:
    """The stop rules' records that a worktree's own record may not cover: those outside it, and single files."""
    root = context.config.repo.root if context.config.repo else context.event.cwd
    patterns = [each for rule in context.config.rules if "stop" in rule.on for each in expanded(rule.require_change)]
    wanted = [each for each in patterns if each.startswith(("~/", "/", "../")) or "*" not in each]
    return on_disk(wanted, root, context.places.home) if wanted else []


def on_disk(patterns: Sequence[str], directory: str, home: str) -> list[str]:
    globs = dict.fromkeys(each for pattern in patterns for each in as_globs(pattern))
    spelled = [home + each[1:] if each.startswith("~/") else each for each in globs]
    return list(islice((path for pattern in spelled for path in _matches(pattern, directory)), _MOST))


def _matches(pattern: str, directory: str) -> Iterator[str]:
    import glob

    for spelling in {pattern, pattern.lstrip("/")}:
        # Walking the whole tree for a pattern such as **/NOTES.md would cost more than all the rest.
        deep = not spelling.startswith("**")
        for found in glob.iglob(spelling, root_dir=directory, recursive=deep, include_hidden=True):
            path = os.path.realpath(os.path.join(directory, found))
            if os.path.isfile(path):
                yield path
            elif "**" not in spelling:
                yield from (f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names)
