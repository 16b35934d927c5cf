"""Which files a patch touches."""

import os
import re

from hookline.model.tools import FileEdit

PATCH_PROGRAMS = ("apply_patch", "applypatch")
"""The names under which a shell line runs a patch that begins with `*** Begin Patch`."""
_HEADER = r"(?m)^([^\S\n]*)\*\*\* (Add File|Update File|Delete File|Move to): ([^\n]*)"
# A removed line may also begin with `--- `, so the line after it tells a header.
_DIFF_HEADERS = r"(?m)^(?:\+\+\+ |Index: |--- (?=.*\n(?:\+\+\+ |@@ |\*{15}))|\*\*\* (?=.*\n--- .*\n\*{15}))([^\t\r\n]+)"
_GIT_HEADER = r"(?m)^diff --git ([^\r\n]+)"
_GIT_RENAME = r"(?m)^(?:rename from|rename to|copy to) ([^\r\n]+)"
_TIME = r" (?:\d{4}-\d\d-\d\d|[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d) \d\d:.*"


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
            edits.append(
                FileEdit(path, "delete" if action == "Delete File" else "change", replaces=action == "Add File")
            )
        in_hunk = action in ("Update File", "Move to")
    return list(dict.fromkeys(edits))


def read_diff(diff: str, strip: int | None = 1) -> list[FileEdit]:
    """Each file of a diff, with `strip` folders taken from the front of its path. None takes all of them."""
    names = [re.sub(_TIME, "", name) for name in re.findall(_DIFF_HEADERS, diff)]
    names += (name for both in re.findall(_GIT_HEADER, diff) for name in _same_file(both))
    paths = [_stripped(_unquoted(name), strip) for name in names if name.strip() != "/dev/null"]
    # Git writes these names without `a/` and `b/`.
    paths += (_stripped(_unquoted(name), strip and strip - 1) for name in re.findall(_GIT_RENAME, diff))
    return [FileEdit(path) for path in dict.fromkeys(paths) if path]


def _same_file(both: str) -> list[str]:
    """The name in `a/NAME b/NAME`. For an empty or binary file, or a change of mode, no other line has it."""
    middle = len(both) // 2
    old, new = both[:middle], both[middle + 1 :]
    return [new] if old.split("/", 1)[-1] == new.split("/", 1)[-1] else []


def _unquoted(name: str) -> str:
    """Git puts a name that is not plain ASCII in quotes, with C's escapes for its bytes."""
    name = name.rstrip()
    if not re.fullmatch(r'"(?:[ !#-\[\]-~]|[^\0-\x7f]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*"', name):
        return name
    raw = name[1:-1].encode(errors="replace").decode("unicode_escape").encode("latin-1")
    return os.fsdecode(raw).replace("\0", "")


def _stripped(path: str, count: int | None) -> str:
    parts = re.split("/+", path)
    return "/".join(parts[-1:] if count is None else parts[count:]) or parts[-1]
