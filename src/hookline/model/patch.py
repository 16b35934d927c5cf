"""The patch format that begins with `*** Begin Patch`. Models send it to an edit tool, and also to a shell."""

import re

from hookline.model.tools import FileEdit

_HEADER = r"(?m)^([^\S\n]*)\*\*\* (Add File|Update File|Delete File|Move to): ([^\n]*)"


def read_patch(patch: str) -> list[FileEdit]:
    """Each file that the patch adds, changes, deletes or moves. Paths are as the patch spells them."""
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
