"""One file that git does not have and that nothing can rebuild, such as `.env` or a database.

Any other single file may be removed or overwritten without a question, and without starting git. So the name is looked
at first.
"""

import os
import re
from collections.abc import Iterator

from hookline.effects.commands import effects_of, is_output_shown
from hookline.effects.expand import matches
from hookline.effects.model import Effects, landings
from hookline.effects.rebuildable import is_irreplaceable
from hookline.git import GitError, find_repo, restorable
from hookline.guard import disk, loss, moves
from hookline.guard.context import GuardContext, real_parent
from hookline.guard.model import Harm, Risk
from hookline.shell import ShellCommand, is_known, is_literal

_EFFECT = "{paths}, which git does not have and nothing can rebuild"
REMOVES = Harm("delete.local-file", "ask", f"delete {_EFFECT}", "Move it aside instead.")
REPLACES = Harm("delete.replaces-local-file", "ask", f"overwrite {_EFFECT}", "Append to it, or make a copy first.")

_BACKUP_MARK = r"(?i)[._-](bak|backup|old|orig)([._-]?\d[\d_-]*)?(?=$|\.)|~$"


def check(effects: Effects, command: ShellCommand | None, guard: GuardContext) -> Iterator[Risk]:
    """`command` is None for a call that is not a shell line."""
    named = [each.path for each in effects.deletions if each.kind == "remove" and not each.selection]
    for path in moves.where_content_is([path for path in named if is_literal(path)], guard):
        is_last = _is_only_copy(path, command, guard) or _is_last_copy_made_by_line(path, command, guard)
        if is_last and not _is_saved_first(path, command, guard):
            yield REMOVES.risk([path])
    for path, source in _replaced(effects):
        if _is_only_copy(path, command, guard) and not disk.same_content(path, source):
            is_safe = _is_saved_first(path, command, guard) or _is_rewritten(path, command, guard)
            if not is_safe and not _runs_only_if_missing(path, command, guard):
                yield REPLACES.risk([path])


def _replaced(effects: Effects) -> Iterator[tuple[str, str]]:
    """Each real path whose content is replaced, with the file that it gets, or ""."""
    for write in effects.writes:
        if (write.replaces or write.kind == "truncate") and is_known(write.path):
            sources = [path for source in write.source_paths for path in matches(source)]
            for target in matches(write.path):
                for path, source in landings(target, sources):
                    real = real_parent(path) if write.kind in ("move", "link") else os.path.realpath(path)
                    yield real, source or write.copy_of


def _removed(command: ShellCommand | None, guard: GuardContext) -> set[str]:
    """The real paths that the line has deleted by name once this command has run, and has not written again."""
    removed: set[str] = set()
    for effects in map(effects_of, [*guard.earlier, command] if command else []):
        removed.difference_update(real_parent(each.path) for each in effects.writes)
        removed.update(real_parent(each.path) for each in effects.deletions if each.kind == "remove")
    return removed


def _is_last_backup(path: str, command: ShellCommand | None, guard: GuardContext) -> bool:
    """`.env.bak` is a spare copy only while `.env` is there."""
    folder, name = os.path.split(path)
    original = os.path.join(folder, re.sub(_BACKUP_MARK, "", name))
    if original == path or not is_irreplaceable(original):
        return False
    return original in _removed(command, guard) or not (os.path.exists(original) or original in guard.placed())


def _is_last_copy_made_by_line(path: str, command: ShellCommand | None, guard: GuardContext) -> bool:
    """Whether the line has copied an irreplaceable file here, and has then deleted or replaced that file."""
    original = guard.origin(path, "copy")
    if original == path or not _is_only_copy(original, command, guard):
        return False
    is_gone = original in _removed(command, guard) or original in guard.placed()
    return is_gone and not _is_saved_first(original, command, guard)


def _is_only_copy(path: str, command: ShellCommand | None, guard: GuardContext) -> bool:
    is_backup = _is_last_backup(path, command, guard)
    if not (is_backup or is_irreplaceable(path)):
        return False
    if os.path.islink(path) or not os.path.isfile(path) or not os.path.getsize(path):
        return False
    if guard.zone(path) == "temp" or "/.git/" in path:
        return False
    guard.looked_at.add("the files that it would delete")
    spares = {f"{path}.{end}" for end in ("example", "sample", "bak", "backup")} - _removed(command, guard)
    if any(disk.same_content(path, spare) for spare in spares):
        return False
    try:
        repo = find_repo(path)
        if repo and restorable.tracks(repo, path):
            return False
        if not loss.lost([path], guard.root_of(path) or guard.home):
            return False
    except GitError:
        return True
    # A backup that the session made still holds the user's content.
    return is_backup or not guard.work.made_only([path])


def _is_saved_first(path: str, command: ShellCommand | None, guard: GuardContext) -> bool:
    """Whether the line has copied or moved it to a place that is still there, and that this command leaves alone."""
    changed = [each.path for each in effects_of(command).changes] if command else []
    places = [place for place, placed in guard.placed().items() if placed.source == path and placed.kind != "link"]
    return bool(set(places).difference(changed, _removed(command, guard)))


def _is_rewritten(path: str, command: ShellCommand | None, guard: GuardContext) -> bool:
    """Whether the new content is made from the old, as in `sed s/a/b/ .env > new && mv new .env`."""
    if not command:
        return False
    if command.wrappers and any("read" in word for word in (*command.wrappers[-1], command.stdin or "")):
        return True  # Inline code that also reads.
    for earlier in guard.earlier:
        is_named = any(os.path.realpath(earlier.path(word)) == path for word in earlier.args if is_literal(word))
        is_kept = earlier.output == "captured" or any(not write.keeps_existing for write in effects_of(earlier).writes)
        feeds_sponge = command.program == "sponge"
        if is_named and not is_output_shown(earlier) and (is_kept or feeds_sponge):
            return True
    return False


def _runs_only_if_missing(path: str, command: ShellCommand | None, guard: GuardContext) -> bool:
    """`[ -f .env ] || cp .env.example .env`, and the same with `!`."""
    for test in guard.earlier[-3:] if command else ():
        words = [word for word in test.args if word not in ("]", "]]")]
        if test.program not in ("test", "[", "[[") or len(words) < 2 or words[-2] not in ("-f", "-e", "-s"):
            continue
        if command and os.path.realpath(test.path(words[-1])) == path:
            is_alternative = test is guard.earlier[-1] and test.stretch != command.stretch
            return words[0] == "!" or is_alternative
    return False
