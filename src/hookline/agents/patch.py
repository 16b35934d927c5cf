"""The files that a Codex patch touches."""

import re

# Codex trims the lines that it reads as headers, but inside a hunk one leading space makes a line context.
_HEADER = r"(?m)^([^\S\n]*)\*\*\* (Add File|Update File|Delete File|Move to): ([^\n]*)"


def patched_paths(patch: str) -> list[str]:
    """Each path that is added, changed, deleted, moved away or moved to, as the patch spells it."""
    paths: dict[str, None] = {}
    in_hunk = False
    for indent, action, path in re.findall(_HEADER, patch):
        if not (indent and in_hunk) and path.strip():
            paths[path.strip()] = None
            in_hunk = action in ("Update File", "Move to")
    return list(paths)
