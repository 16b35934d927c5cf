"""What a patch changes, if the line spells the patch out."""

from collections.abc import Sequence

from hookline.effects.model import Changes, Deletion, Write, inside
from hookline.model.patch import read_diff, read_patch
from hookline.model.tools import FileEdit
from hookline.shell import ShellCommand, parse_options

_PATCH = (
    "p|strip= i|input= d|directory= o|output= r|reject-file= F|fuzz= B|prefix= D|ifdef= V|version-control= z|suffix= "
    "Y|basename-prefix= g|get= C|check|dry-run"
)


def of_edits(edits: Sequence[FileEdit]) -> Changes:
    """What a patch or an edit tool does."""
    changes: list[Write | Deletion] = []
    for edit in edits:
        if edit.action == "delete":
            changes.append(Deletion(edit.path))
        elif edit.moved_from:
            changes.append(Write(edit.path, kind="move", sources=(edit.moved_from,)))
        else:
            changes.append(Write(edit.path, replaces=edit.replaces))
    return changes


def files_in_diff(diff: str | None, strip: str | None) -> list[str]:
    """`strip` is the value of `-p`. Without a number, the programs differ in what they strip, so each way counts."""
    counts = [int(strip)] if strip and strip.isdecimal() and len(strip) < 4 else [0, 1, None]
    return list(dict.fromkeys(edit.path for count in counts for edit in read_diff(diff or "", count)))


def patch(command: ShellCommand) -> Changes:
    options = parse_options(command.args, _PATCH)
    if options.has("help", "version", "dry-run"):
        return []
    patched = options.values("output") or options.operands[:1] or files_in_diff(command.stdin, options.value("strip"))
    folder = options.value("directory") or ""
    return [Write(inside(folder, word)) for word in (*patched, *options.values("reject-file")) if word != "-"]


def apply_patch(command: ShellCommand) -> Changes:
    return of_edits(read_patch(command.stdin or "\n".join(command.args)))
