"""What the history does at each event."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress

from hookline.context import HookContext
from hookline.effects.rebuildable import is_rebuildable
from hookline.git import GitError, contents
from hookline.git.restorable import unsaved_files
from hookline.history import calls, losses, plan, running, upkeep, wording
from hookline.history.plan import CallKind, Plan
from hookline.history.settings import HistorySettings
from hookline.history.store import HistoryError, store_beside
from hookline.history.tree import LOOSE, Tree
from hookline.history.work import Work
from hookline.model.answer import Answer, RuleResult
from hookline.model.change import Evidence, Kept
from hookline.model.event import EventKind
from hookline.storage import JournalError
from hookline.system.files import is_within

RULE = "hookline"
"""The name of its results in the journal. A user's rule may be named "history", but not this."""
_TURN_ENDS = (EventKind.PROMPT, EventKind.STOP, EventKind.STOP_ON_ERROR, EventKind.INTERRUPT, EventKind.SESSION_END)


def observe(context: HookContext) -> Iterator[RuleResult]:
    """The first stage of every event. After a call, it fills in `context.changes` for the later stages."""
    event = context.event
    try:
        if event.after_call:
            yield from _after_call(context)
        elif store_beside(context.journal.path).exists:
            _between_calls(context)
            # A call that was interrupted has no event at its end, so its losses are told now.
            if lost := losses.lost_work(context):
                yield RuleResult(RULE, Answer(message=wording.lost(lost, event.cwd).message), "report")
    except HistoryError as error:
        _note_gap(context)
        yield from _tell_once(context, "store", wording.no_store(error))
    with suppress(JournalError):  # The engine reports the journal.
        _note_turn(context)


def before_call(context: HookContext, will_ask: bool) -> Iterator[RuleResult]:
    """The last stage before a call may run. When it returns, the copies are stored."""
    planned = plan.of_event(context)
    if planned.kind is CallKind.READS:
        return
    try:
        with calls.looker_for(context) as looker:
            trees = calls.look_before(context, looker, planned)
            at_risk = _without_copy(trees, planned.destroyed)
            if (will_ask or at_risk) and planned.doubt is not Evidence.BACKGROUND:
                planned = planned._replace(doubt=Evidence.PERMISSION)
            calls.start(context, trees, planned)
    except HistoryError as error:
        _note_gap(context)
        yield from _without_store(context, planned, error)
        return
    if at_risk and not Work(context).made_only([path for path, _ in at_risk]):
        yield RuleResult(RULE, Answer("ask", wording.would_lose(at_risk, context.event.cwd)))
    else:
        yield from _tell_failures(context, looker.failures)


def not_run(context: HookContext) -> None:
    """For a call that was blocked after `before_call`."""
    with suppress(HistoryError), store_beside(context.journal.path).transaction() as db:
        if call := running.call_id(db, context.event.session, calls.key_of(context)):
            running.remove(db, call)


def edited(context: HookContext) -> list[str]:
    """After a call: the files that it surely wrote or deleted. Of those that it does not name, only what git sees."""
    event = context.event
    paths = [] if event.failed else [os.path.realpath(path) for path in event.edits]
    unnamed: dict[str, list[str]] = {}
    for change in context.changes:
        is_file = change.before.is_file or change.after.is_file
        if is_file and change.before.id != change.after.id and change.evidence:
            if change.evidence is Evidence.NAMED:
                paths.append(change.path)
            elif change.evidence.is_sure:
                unnamed.setdefault(change.root, []).append(change.path)
    for root, found in unnamed.items():
        ignored: set[str] = set()
        if root != LOOSE:
            with suppress(GitError):
                ignored = contents.ignored_among(root, found)
        paths += (path for path in found if path not in ignored)
    return list(dict.fromkeys(paths))


def _after_call(context: HookContext) -> Iterator[RuleResult]:
    planned = plan.of_event(context)
    if planned.kind is CallKind.READS:
        return
    context.changes, failures = calls.finish(context, planned)
    if lost := losses.lost_work(context):
        yield RuleResult(RULE, wording.lost(lost, context.event.cwd), "report")
    yield from _tell_failures(context, failures)


def _between_calls(context: HookContext) -> None:
    event = context.event
    if event.kind is EventKind.PERMISSION_REQUEST:
        with store_beside(context.journal.path).transaction() as db:
            running.mark_waiting_for_user(db, event.session)
    elif event.finished_calls:
        with calls.looker_for(context) as looker:
            context.changes = calls.give_up(context, looker, [call.id for call in event.finished_calls])
    elif event.kind in _TURN_ENDS and not event.subagent:
        with calls.looker_for(context) as looker:
            context.changes = calls.give_up(context, looker, None)
            if event.kind in (EventKind.PROMPT, EventKind.STOP):
                for root in _roots_to_check(context, looker.db):
                    looker.check_watcher(root)
            if event.kind is EventKind.PROMPT:
                upkeep.when_due(looker.db, looker.settings(LOOSE))


def _roots_to_check(context: HookContext, db: sqlite3.Connection) -> set[str]:
    """At a prompt, the worktree that the turn begins in. At a stop, those in which the turn has made calls."""
    if context.event.kind is EventKind.PROMPT:
        return {calls.root_for(context, context.event.cwd)}
    try:
        return set(running.roots_of(db, context.event.session, context.session.turn_began.get() or 0.0))
    except JournalError:
        return set()


def _note_turn(context: HookContext) -> None:
    event, session = context.event, context.session
    if event.prompt is not None:
        session.turn_began.set(time.time())
    elif event.kind is EventKind.SESSION_START:
        session.ended.delete()
    elif event.kind is EventKind.SESSION_END:
        session.ended.set(True)


def _without_copy(trees: list[Tree], destroyed: tuple[str, ...]) -> list[tuple[str, Kept]]:
    """The files at or under these paths of which a copy was wanted, and could not be made."""
    found = []
    for tree in (tree for tree in trees if tree.root != LOOSE):
        for target in (path for path in destroyed if is_within(path, tree.root) and os.path.lexists(path)):
            record = tree.nearest(target)
            if record and record.kept.is_failure:
                found.append((target, record.kept))
            elif os.path.isdir(target):
                found += [(path, each.kept) for path, each in tree.below(target) if each.kept.is_failure]
    return found


def _without_store(context: HookContext, planned: Plan, error: HistoryError) -> Iterator[RuleResult]:
    for path in planned.destroyed:
        root = calls.root_for(context, path)
        if root == LOOSE or HistorySettings.of(context.config_at(root)).excludes(os.path.relpath(path, root)):
            continue
        unsaved = (each.path for each in unsaved_files(path) if os.path.lexists(each.path))
        if lost := next((each for each in unsaved if not is_rebuildable(os.path.relpath(each, root))), None):
            yield RuleResult(RULE, Answer("ask", wording.would_lose_without_store(lost, context.event.cwd, error)))
            return
    yield from _tell_once(context, "store", wording.no_store(error))


def _tell_failures(context: HookContext, failures: list[tuple[str, Kept]]) -> Iterator[RuleResult]:
    for reason in dict.fromkeys(reason for _, reason in failures):
        paths = [path for path, why in failures if why is reason]
        yield from _tell_once(context, reason, wording.not_kept(paths, reason, context.event.cwd))


def _note_gap(context: HookContext) -> None:
    """The stop rules must know that they may not see all of the session's changes."""
    with suppress(JournalError):
        context.session.has_history_gap.set(True)


def _tell_once(context: HookContext, topic: str, message: str) -> Iterator[RuleResult]:
    if context.first_time(f"history:{topic}"):
        yield RuleResult(RULE, Answer(message=message))
