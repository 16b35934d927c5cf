"""Make the fixes that cannot change what the author meant. All else in a file stays as it was, byte for byte."""

import difflib
import json
import os
import stat
from collections.abc import Iterable, Iterator

from hookline.agents.hookjson.simulator.settings import Handler
from hookline.agents.site import Site
from hookline.doctor.findings import Edit, Finding
from hookline.system import files

Splice = tuple[int, int, str]


def possible(edit: Edit | None, site: Site) -> Edit | None:
    """Managed settings, installed plugins and read-only files are not the user's to change."""
    if not edit:
        return None
    real = os.path.realpath(edit.path)
    ours = any(files.is_within(real, os.path.realpath(folder)) for folder in (site.root, site.home))
    writable = os.stat(real).st_mode & stat.S_IWUSR and os.access(os.path.dirname(real), os.W_OK)
    placed = not edit.handler or _place_of_command(edit.handler)
    return edit if ours and writable and placed and "/plugins/cache/" not in real else None


def apply(findings: Iterable[Finding], site: Site) -> Iterator[str]:
    """Yields the lines of a diff."""
    edits = list(dict.fromkeys(each.edit for each in findings if each.edit))
    for path in dict.fromkeys(edit.path for edit in edits):
        yield from _mend(path, site.shown(path), [edit for edit in edits if edit.path == path])


def _place_of_command(handler: Handler) -> tuple[int, int] | None:
    span = handler.source.spans.get((*handler.pointer, "command"))
    return (span.start, span.end) if span and span.end > span.start else None


def _mend(path: str, shown: str, edits: list[Edit]) -> Iterator[str]:
    kinds = {edit.kind for edit in edits}
    before = (files.read(path) or b"").decode(errors="surrogateescape")
    after = _spliced(before, [*(s for edit in edits if edit.kind == "text" for s in edit.splices), *_commands(edits)])
    if "crlf" in kinds:
        after = after.replace("\r\n", "\n")
    if "bom" in kinds:
        after = after.removeprefix("\ufeff")
    old_mode = stat.S_IMODE(os.stat(path).st_mode)
    mode = old_mode | (old_mode & 0o444) >> 2 if "chmod" in kinds else old_mode
    if (after, mode) == (before, old_mode):
        return
    files.replace(path, after.encode(errors="surrogateescape"), mode)
    if mode != old_mode:
        yield f"{shown}: mode {old_mode:o} is now {mode:o}"
    if "crlf" in kinds:
        yield f"{shown}: CRLF is now LF"
    if "bom" in kinds:
        yield f"{shown}: the BOM is removed"
    old, new = (text.removeprefix("\ufeff").splitlines() for text in (before, after))
    yield from difflib.unified_diff(old, new, shown, shown, n=1, lineterm="")


def _commands(edits: list[Edit]) -> Iterator[Splice]:
    """Each changed command, as a new string in its settings file. JSON's strings are TOML's too."""
    for handler in dict.fromkeys(edit.handler for edit in edits if edit.handler):
        if place := _place_of_command(handler):
            # In Latin-1 a character is a byte, which is what the splices count.
            command = handler.command.encode(errors="surrogatepass").decode("latin-1")
            fixed = _spliced(command, [splice for edit in edits if edit.handler is handler for splice in edit.splices])
            text = fixed.encode("latin-1").decode(errors="surrogatepass")
            yield *place, json.dumps(text, ensure_ascii=False)


def _spliced(text: str, splices: Iterable[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text
