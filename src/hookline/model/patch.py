"""Which files a patch touches."""

import re

from hookline.model.tools import FileEdit

PATCH_PROGRAMS = ("apply_patch", "applypatch")
"""The names under which a shell line runs a patch that begins with `*** Begin Patch`."""
_HEADER = r"(?m)^([^\S\n]*)\*\*\* (Add File|Update File|Delete File|Move to): ([^\n]*)"


def read_patch(patch: str) -> list[FileEdit]:
    """Each file that a `*** Begin Patch` text adds, changes, deletes or moves. Paths are as the patch spells them."""
    edits: list[FileEdit] = []
    in_hunk = False
    for indent, action, spelled in re.findall(_HEADER, patch):
        path = spelled.strip()
        # A header may be indented. But inside a hunk, a leading space marks a line of the file's own text.
        if not path or (indent and in_hunk):
            continue
        if action == "Move to" and in_hunk:
            source = edits.pop().path
            edits += [FileEdit(source, "delete"), FileEdit(path, moved_from=source)]
        else:
            edits.append(FileEdit(path, "delete" if action == "Delete File" else "change"))
        in_hunk = action in ("Update File", "Move to")
    return list(dict.fromkeys(edits))


def read_diff(diff: str, has_prefixes: bool = True) -> list[FileEdit]:
    """Each file of a unified diff. With `has_prefixes`, its paths begin with `a/` and `b/`."""
    header = r"(?m)^(?:--- a/|\+\+\+ b/)([^\t\r\n]+)" if has_prefixes else r"(?m)^(?:---|\+\+\+) ([^\t\r\n]+)"
    return [FileEdit(path) for path in dict.fromkeys(re.findall(header, diff))]
