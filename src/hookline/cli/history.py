"""`hookline history`."""

import os
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import Any

import click

from hookline.cli.common import json_option, print_json, refuse_in_agent_shell, say
from hookline.cli.history_common import CALL_ID, absolute, current_folder, in_agent_shell, shown, the_history
from hookline.config import effective_config
from hookline.context import HookContext
from hookline.errors import HooklineError
from hookline.guard import NoWork, policy
from hookline.guard.context import GuardContext
from hookline.guard.secret_files import may_be_secret
from hookline.hiding.sources import known_secrets, secrets_of_text, sets_variables
from hookline.hiding.turns import Turn
from hookline.history import forget, listing, patch, versions
from hookline.history.listing import RecordedCall
from hookline.history.tree import Tree
from hookline.history.undo import History, no_such_call
from hookline.history.wording import WHY_NOT_KEPT
from hookline.model.change import Evidence, Kept, RecordedChange
from hookline.model.event import EventKind, EventSpec, HookEvent
from hookline.reports.table import cut, one_line, terminal_width
from hookline.reports.words import clock, counted, short_session
from hookline.storage import Journal
from hookline.storage.queries import iso
from hookline.system.files import is_within
from hookline.system.places import usual_places
from hookline.text import some

_MOST_CALLS, _MOST_FILES, _FILES_AT_ONCE = 20, 10, 50


@click.command()
@click.argument("path", required=False)
@click.option("--session", default="", metavar="ID", help="Only this session. The start of its id is enough.")
@click.option("--id", "call", type=CALL_ID, metavar="ID", help="Only this call, with all of its files.")
@click.option(
    "--limit", "-n", type=click.IntRange(0), help="So many calls; 0 is all. The default is 20, or all in JSON."
)
@click.option("--patch", "-p", "with_patch", is_flag=True, help="Show the changed lines, without secrets.")
@click.option("--show", metavar="PATH", help="Print the file as it was before the call.")
@click.option("--not-kept", is_flag=True, help="List every file and folder that has no copy now.")
@click.option("--forget", "to_forget", metavar="PATH", help="Remove every copy of this file or folder.")
@json_option
def command(
    path: str | None,
    session: str,
    call: int | None,
    limit: int | None,
    with_patch: bool,
    show: str | None,
    not_kept: bool,
    to_forget: str | None,
    as_json: bool,
) -> None:
    """The calls that changed files in this worktree, or under PATH, newest first. `hookline undo` takes them back."""
    named = [each for each in (path, show, to_forget) if each is not None]
    if len(named) > 1 or with_patch + not_kept + (show is not None) + (to_forget is not None) > 1:
        raise click.UsageError("Give only one path, and only one of --patch, --show, --not-kept and --forget.")
    cwd = current_folder()
    target = absolute(named[0], cwd) if named else None
    with the_history() as history:
        if target and to_forget:
            _forget(history, target, cwd)
        elif not history.store.exists and not (show or call):
            if not as_json:
                say("hookline has not recorded any call yet.")
        elif not history.store.exists:
            raise HooklineError("hookline has not recorded any call yet.")
        else:
            view = _View(history, cwd, target, session, call)
            if target and show:
                view.show_file(target)
            elif not_kept:
                view.list_not_kept(as_json)
            elif as_json:
                print_json(view.row(each, with_patch) for each in view.calls[: limit or None])
            else:
                view.list_calls(_MOST_CALLS if limit is None else limit, with_patch)


class _View:
    """It reads the record at once, so that no hook waits while the output is printed."""

    def __init__(self, history: History, cwd: str, target: str | None, session: str, call: int | None) -> None:
        self._history, self._cwd, self._is_one_call = history, cwd, call is not None
        with history.up_to_date([target or cwd], call) as (looker, trees):
            calls = listing.calls_in(looker.db, trees, call)
            self._taken = listing.taken_back(looker.db)
            self._not_kept = [
                (path, record.kept)
                for tree in trees
                for path, record in tree.without_copy()
                if not target or is_within(path, target)
            ]
            self._have = _available(looker.db, trees, calls)
        if call is not None and not calls:
            raise no_such_call(call)
        if session:
            calls = listing.of_session(calls, session)
        self.calls = [each for each in (each.within([target]) if target else each for each in calls) if each.has_effect]
        self._roots = [tree.root for tree in trees]
        self._is_secret = _secret_test(self._roots)

    def row(self, call: RecordedCall, with_patch: bool) -> dict[str, Any]:
        files = patch.net_changes(call.file_changes)
        row = {
            "id": call.id,
            "time": iso(call.time),
            "agent": call.agent or None,
            "session": call.session if call.agent else None,
            "command": call.command,
            "files": [self._in_worktree(change.path) for change in files],
            "not_kept": [self._in_worktree(change.path) for change in files if self._is_missing(change)],
            "refs": [each.ref.name for each in call.refs],
            "undone": not self._taken.rest_of(call).has_effect,
        }
        return row | {"patch": "".join(f"{line}\n" for line in self._patch(files))} if with_patch else row

    def list_calls(self, limit: int, with_patch: bool) -> None:
        if not self.calls:
            say("No recorded call has changed a file here.")
        for call in self.calls[: limit or None]:
            self._print_call(call, with_patch)
        if 0 < limit < len(self.calls):
            say(f"{counted(len(self.calls) - limit, 'older call')} not shown. `--limit 0` shows all.")
        by_reason = defaultdict(list)
        for path, kept in self._not_kept:
            by_reason[kept].append(path)
        if by_reason and not self._is_one_call:
            say("\nNo copy is kept of these. `hookline history --not-kept` lists all.", bold=True)
            for kept, paths in by_reason.items():
                names = [shown(path, self._cwd) for path in paths[:4]] + paths[4:]
                say(f"  {some(names, 4)}: {WHY_NOT_KEPT[kept]}")

    def list_not_kept(self, as_json: bool) -> None:
        found = sorted(self._not_kept)
        if as_json:
            print_json({"path": self._in_worktree(path), "reason": kept} for path, kept in found)
        else:
            lines = (f"{shown(path, self._cwd)}: {WHY_NOT_KEPT[kept]}" for path, kept in found)
            say("\n".join(lines) or "No file is left out.")

    def show_file(self, path: str) -> None:
        name = shown(path, self._cwd)
        change = next((each for call in self.calls for each in call.file_changes if each.path == path), None)
        if not change:
            raise HooklineError(f"No such call has changed the file {name}. `hookline history` lists the calls.")
        if not change.before.is_file:
            raise HooklineError(f"There was no file {name} before call {change.call}.")
        if in_agent_shell() and self._secret_among([change]):
            raise HooklineError(f"{name} may hold secrets, so only the user can print it, in a terminal of their own.")
        content = self._history.read(change.root, [(path, change.before)]).get((path, change.before))
        if content is None:
            raise HooklineError(f"There is no old version of {name}: {versions.why_missing(change.before_kept)}.")
        if sys.stdout.isatty():
            say(content.decode(errors="surrogateescape").replace("\r\n", "\n"), nl=False)
        else:
            sys.stdout.buffer.write(content)

    def _print_call(self, call: RecordedCall, with_patch: bool) -> None:
        who = f"{call.agent} {short_session(call.session)}" if call.agent else "user"
        undone = "" if self._taken.rest_of(call).has_effect else "(undone)  "
        title = one_line(f"{call.id}  {clock(call.time)}  {who}  {undone}{call.command}")
        say(cut(title, terminal_width()), bold=True)
        files = patch.net_changes(call.file_changes)
        # What cannot be restored comes first, so that it is never cut off unseen.
        listed = sorted(files, key=lambda change: not self._is_missing(change))
        most = len(files) if self._is_one_call else _MOST_FILES
        for change in listed[:most]:
            say(f"    {_what(change):8} {shown(change.path, self._cwd)}{self._note(change)}")
        if rest := listed[most:]:
            missing = sum(map(self._is_missing, rest))
            without = f", {missing:,} of them with no old version" if missing else ""
            say(f"    ... and {len(rest):,} more{without}. `hookline history --id {call.id}` lists all.")
        for each in call.refs:
            say(f"    deleted  {one_line(each.label)}")
        for line in self._patch(files) if with_patch else ():
            say(line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[0]))

    def _is_missing(self, change: RecordedChange) -> bool:
        before = change.before
        return before.is_file and before.id != change.after.id and before.id not in self._have

    def _note(self, change: RecordedChange) -> str:
        if self._is_missing(change):
            return f"  (no old version: {versions.why_missing(change.before_kept)})"
        if change.evidence is Evidence.UNFINISHED:
            return "  (or by you: the call was refused or interrupted)"
        if change.evidence is Evidence.AFTERWARDS:
            return "  (after the call, while a background command ran)"
        return "  (or by another session's call)" if change.evidence is Evidence.OVERLAP else ""

    def _in_worktree(self, path: str) -> str:
        return os.path.relpath(path, next((root for root in self._roots if is_within(self._cwd, root)), self._roots[0]))

    def _secret_among(self, files: list[RecordedChange]) -> set[str]:
        ids = {each.id for change in files for each in (change.before, change.after) if each.is_file and each.size}
        with self._history.store.transaction() as db:
            ids = patch.secret_ids(db, ids, self._is_secret)
        return {each.path for each in files if self._is_secret(each.path) or ids & {each.before.id, each.after.id}}

    @cached_property
    def _secret_values(self) -> set[str]:
        """Those of today, and those that the secret files had earlier. Any other file may have got one of them."""
        values: set[str] = set()
        roots = set(self._roots)
        for context in filter(None, map(_context_at, self._roots)):
            values.update(known_secrets(context, Turn()))
            if repo := context.config.repo:
                roots.add(repo.clone)
        is_secret = _secret_test(list(roots))
        with self._history.store.transaction() as db:
            for root in roots:
                for path, text in patch.secret_texts(db, root, lambda path: sets_variables(path) or is_secret(path)):
                    values.update(secret.text for secret in secrets_of_text(path, text))
        return values

    def _patch(self, files: list[RecordedChange]) -> Iterator[str]:
        secret = self._secret_among(files)
        hidden = {each.path: "(too large to show)" for each in files if _size(each) > patch.MOST_BYTES}
        hidden |= dict.fromkeys(secret, "(not shown: it may hold secrets)")
        for start in range(0, len(files), _FILES_AT_ONCE):
            batch = files[start : start + _FILES_AT_ONCE]
            contents = self._contents([change for change in batch if change.path not in hidden])
            for change in batch:
                yield from patch.header(change, one_line(self._in_worktree(change.path)))
                old, new = (contents.get((change.path, v)) if v.is_file else b"" for v in (change.before, change.after))
                if change.path in hidden or old is None or new is None:
                    yield hidden.get(change.path, "(not shown: a version has no copy)")
                else:
                    yield from patch.body(old, new, self._secret_values)

    def _contents(self, files: list[RecordedChange]) -> dict[versions.FileVersion, bytes]:
        found: dict[versions.FileVersion, bytes] = {}
        for root in {change.root for change in files}:
            wanted = [(each.path, v) for each in files if each.root == root for v in (each.before, each.after)]
            found |= self._history.read(root, wanted)
        return found


def _size(change: RecordedChange) -> int:
    return max(change.before.size, change.after.size)


def _what(change: RecordedChange) -> str:
    if not change.after.is_file:
        return "deleted"
    return "changed" if change.before.is_file else "created"


def _available(db: sqlite3.Connection, trees: Iterable[Tree], calls: list[RecordedCall]) -> set[str]:
    have: set[str] = set()
    for tree in trees:
        olds = (change.before for call in calls for change in call.changes if change.root == tree.root)
        have |= versions.available(db, tree.root, olds)
        # A file with no copy that was only moved is still there.
        have.update(record.version.id for _, record in tree.without_copy() if record.kept is not Kept.BUILD_OUTPUT)
    return have


def _context_at(root: str) -> HookContext | None:
    """None if the repository is gone, or its config cannot be read."""
    places = usual_places()
    config = effective_config(places, root)
    if config.faults or not config.repo or config.repo.root != root:
        return None
    event = HookEvent(agent="", spec=EventSpec("history", EventKind.BEFORE_TOOL), cwd=root)
    return HookContext(event, config, places, Journal(places.journal), os.environ, "")


def _secret_test(roots: list[str]) -> Callable[[str], bool]:
    """The guard's own test, but by name alone: the file on the disk says nothing about its old versions."""

    @cache
    def guard_at(root: str) -> GuardContext | None:
        context = _context_at(root)
        return GuardContext(context, NoWork()) if context else None

    @cache
    def is_secret(path: str) -> bool:
        root = max((root for root in roots if is_within(path, root)), key=len, default=None)
        if may_be_secret(path) or not root:
            return may_be_secret(path)
        # Without the repository or a readable config, the `secrets` lists are unknown, and may name any file.
        guard = guard_at(root)
        return not guard or bool(policy.secret(path, guard))

    return is_secret


def _forget(history: History, path: str, cwd: str) -> None:
    refuse_in_agent_shell("remove copies from the history")
    name = shown(path, cwd)
    if not history.store.exists:
        say(f"There is no copy of {name}.")
        return
    with history.up_to_date([path]) as (looker, trees):
        if not trees:
            raise HooklineError(f"{name} is in no worktree that hookline has recorded.")
        result = forget.forget(looker.db, trees, path)
    forget.erase_log(history.store)
    say(f"Removed {result.copies:,} {'copy' if result.copies == 1 else 'copies'} of {name}.")
    if result.same_content:
        others = some([shown(each, cwd) for each in result.same_content])
        say(
            f"A copy stays for other files with the same content: {others}. Forget them too, to remove it.", fg="yellow"
        )
    say("hookline will copy it again, unless you add it to `exclude` under [history] in hookline.toml or your config.")
