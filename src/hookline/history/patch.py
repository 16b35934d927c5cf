"""What a call changed, as a unified diff that is safe to show."""

import difflib
import json
import os
import sqlite3
import stat
from collections.abc import Callable, Collection, Iterable, Iterator

from hookline.history import changes, versions
from hookline.history.forget import files_with_copy
from hookline.model.change import RecordedChange
from hookline.redact import redact

MOST_BYTES = 1_000_000
_MOST_LINES = 20_000
"""For the part that differs. `difflib` may need time in proportion to its square."""


def net_changes(found: Iterable[RecordedChange]) -> list[RecordedChange]:
    """One for each path: from before its first change to after its last."""
    net: dict[str, RecordedChange] = {}
    for change in found:
        net[change.path] = net.get(change.path, change)._replace(after=change.after)
    return sorted(net.values(), key=lambda change: change.path)


def secret_ids(db: sqlite3.Connection, ids: set[str], is_secret: Callable[[str], bool]) -> set[str]:
    """Of these contents, those that a secret file has had. A secret stays one when it is moved or copied."""
    sql = """
        SELECT root, path, before_id, after_id FROM changes JOIN trees ON trees.id = tree
        WHERE before_id IN (SELECT value FROM json_each(?1)) OR after_id IN (SELECT value FROM json_each(?1))
    """
    found = {each for each in ids if any(map(is_secret, files_with_copy(db, each)))}
    for root, path, before, after in db.execute(sql, [json.dumps([*ids])]):
        if is_secret(os.fsdecode(root + path)):
            found.update((before, after))
    return found & ids


def secret_texts(db: sqlite3.Connection, root: str, is_secret: Callable[[str], bool]) -> list[tuple[str, str]]:
    """Each recorded version of the worktree's secret files that can still be read: its path and its text."""
    key = os.fsencode(root)
    paths = db.execute("SELECT DISTINCT path FROM changes JOIN trees ON trees.id = tree WHERE root = ?", [key])
    wanted = {
        (change.path, version)
        for (path,) in paths.fetchall()
        if is_secret(root + os.fsdecode(path))
        for change in changes.select(db, "root = ? AND path = ?", [key, path])
        for version in (change.before, change.after)
        if version.is_file and version.size <= MOST_BYTES
    }
    found = versions.read(db, root, wanted)
    return [(path, content.decode("utf-8-sig", errors="replace")) for (path, _), content in found.items()]


def header(change: RecordedChange, name: str) -> Iterator[str]:
    before, after = change.before, change.after
    yield f"--- {f'a/{name}' if before.is_file else '/dev/null'}"
    yield f"+++ {f'b/{name}' if after.is_file else '/dev/null'}"
    if before.is_file and after.is_file and before.mode != after.mode:
        yield f"(mode {stat.filemode(before.mode)} to {stat.filemode(after.mode)})"


def body(before: bytes, after: bytes, secrets: Collection[str]) -> Iterator[str]:
    if before == after:
        return
    if b"\0" in before or b"\0" in after:
        yield "(a binary file)"
        return
    # Whole texts are redacted, because a diff may show only the middle of a private key.
    old, new = (_lines(redact(content.decode(errors="surrogateescape"), secrets)) for content in (before, after))
    if old == new:
        yield "(only line ends or redacted values changed)"
    elif len(set(old) ^ set(new)) > _MOST_LINES:
        yield "(too many changed lines to show)"
    else:
        lines = difflib.unified_diff(old, new, lineterm="")
        yield from (line for number, line in enumerate(lines) if number >= 2)


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []
