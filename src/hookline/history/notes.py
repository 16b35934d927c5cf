"""What is noted as calls come and go. A tool call costs no look at the tree, only at the files that it names."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from hookline import shell
from hookline.context import HookContext
from hookline.git import GitError, find_repo
from hookline.history import intent, ledger
from hookline.history.attribution import Attribution, take_baseline
from hookline.history.disk import ABSENT, FOLDER, UNKNOWN, file_clock, fingerprint, written_at
from hookline.history.ledger import NEVER, RESTORED, WITNESSED, Call, Touch
from hookline.model.answer import RuleResult
from hookline.model.event import EventKind
from hookline.model.tools import EditCall, OtherCall, ShellCall
from hookline.storage import JournalError, Row

_SLACK = 0.3
"""Seconds between the end of a tool and its hook's arrival."""
_TURN_ENDS = (EventKind.PROMPT, EventKind.STOP, EventKind.STOP_ON_ERROR, EventKind.INTERRUPT, EventKind.SESSION_END)


def observe(context: HookContext) -> Iterable[RuleResult]:
    """It answers nothing. Without a journal or git there is no evidence, and the engine reports the journal."""
    event, journal = context.event, context.journal
    with suppress(JournalError, GitError):
        if event.before_call:
            _settle_before_git(context)
        elif event.after_call:
            _call_ends(context)
        elif event.kind is EventKind.PERMISSION_REQUEST:
            journal.query("UPDATE calls SET began = ? WHERE session = ? AND ended IS NULL", NEVER, event.session)
        elif event.kind is EventKind.SESSION_START:
            context.session.ended.delete()
            if context.config.repo:
                take_baseline(journal, event.session, context.config.repo)
        elif event.kind in _TURN_ENDS:
            _turn_ends(context)
        for call in event.finished_calls:
            _give_up(context, "AND kind != 'background' AND call = ?", call.id)
    return ()


def _turn_ends(context: HookContext) -> None:
    event, session = context.event, context.session
    if event.prompt is not None:
        session.turn_began.set(file_clock(context.places.state))
    if event.kind is EventKind.STOP_ON_ERROR:
        session.unchecked_since.set_if_empty(session.turn_began.get() or 0.0)
    if event.kind is EventKind.SESSION_END:
        session.ended.set(True)
        _give_up(context, "")
    else:
        _give_up(context, "AND kind != 'background'")


def call_begins(context: HookContext) -> Iterator[Row]:
    """The rows for a call that is about to be let through."""
    if any(planned := _intent(context)):
        yield from (call.row for call in _calls(context, context.event.call_id, planned))


def edited(context: HookContext) -> list[str]:
    """After a call: the files that an edit tool or a patch edited, or that a shell command plainly wrote."""
    event = context.event
    if event.command is None:
        return [] if event.failed else [os.path.realpath(path) for path in event.edits]
    named = {path: before for call in _calls_of_event(context) for path, before in call.before.items()}
    return [path for path, before in named.items() if (now := fingerprint(path)) != FOLDER and _differs(before, now)]


@contextmanager
def own_work(context: HookContext, name: str, command: str, directory: str, paths: Iterable[str]) -> Iterator[None]:
    """What a rule writes is the session's own work, so that a formatter cannot hide an edit.

    With no command, the rule is a function, which may write anything.
    """
    planned = intent.Intent({directory: "script"}, {})
    if command:
        planned = intent.of_commands(shell.analyse(command, directory, {}).commands, directory)
    planned.named.update(intent.of_edit(paths, moves=False).named)
    calls = _calls(context, f"{context.uid}:{name}:{directory}", planned)
    with suppress(JournalError):
        context.journal.write(*(call.row for call in calls))
    try:
        yield
    finally:
        with suppress(JournalError):
            _finish(context, [call._replace(ended=time.time()) for call in calls], f'its rule "{name}"')


def _intent(context: HookContext) -> intent.Intent:
    call, cwd = context.event.call, context.event.cwd
    if isinstance(call, ShellCall):
        planned = intent.of_commands(context.analysis.commands, cwd, call.background)
        if context.analysis.problem:
            planned.kinds[cwd] = intent.stronger(planned.kinds.get(cwd, "named"), "script")
        return planned
    if isinstance(call, EditCall):
        return intent.of_edit(context.event.edits, moves=any(edit.moved_from for edit in call.edits))
    may_write = isinstance(call, OtherCall) and call.mcp_tool
    return intent.Intent({cwd: "thin"} if may_write else {}, {})


def _calls(context: HookContext, call: str, planned: intent.Intent) -> list[Call]:
    """One for each worktree that the call may write in."""
    kinds: dict[str, str] = {}
    for directory, kind in planned.kinds.items():
        root = context.root_of(directory) or ""
        kinds[root] = intent.stronger(kinds.get(root, kind), kind)
    event, now = context.event, file_clock(context.places.state)
    blank = Call(event.session, call, "", event.agent, "", now, now, None, "")
    return _by_root(context, blank, kinds, planned.named)


def _by_root(context: HookContext, blank: Call, kinds: Mapping[str, str], held: Mapping[str, str]) -> list[Call]:
    named: dict[str, dict[str, str]] = {root: {} for root in kinds}
    for path, before in held.items():
        named.setdefault(context.root_of(os.path.dirname(path)) or "", {})[path] = before
    return [
        blank._replace(root=root, kind=kinds.get(root, "named"), named=json.dumps(paths))
        for root, paths in named.items()
    ]


def _calls_of_event(context: HookContext) -> list[Call]:
    return ledger.calls(context.journal, "session = ? AND call = ?", context.event.session, context.event.call_id)


def _call_ends(context: HookContext) -> None:
    event, now = context.event, context.time
    began = None if event.duration is None else now - event.duration - _SLACK
    calls = _calls_of_event(context)
    if any(call.ended and call.began != NEVER for call in calls):
        return  # A replay.
    calls = calls or _calls_with_unseen_start(context, began)
    if any(call.kind in ("git", "thin") for call in calls):
        # The line may have made a worktree, and written in it.
        held = {path: before for call in calls for path, before in call.before.items()}
        calls = _by_root(context, calls[0], {call.root: call.kind for call in calls}, held)
    if event.failed and event.command is None:
        calls = [call._replace(named="{}") for call in calls]
    calls = [
        call._replace(began=max(call.time, began or call.began), ended=None if call.kind == "background" else now)
        for call in calls
    ]
    if calls:
        file_clock(context.places.state)
        _finish(context, calls, "a shell command that names it" if event.command is not None else event.tool)


def _calls_with_unseen_start(context: HookContext, began: float | None) -> list[Call]:
    """For a call whose first event never came, as when hookline was installed or resumed while it ran."""
    event, now = context.event, context.time
    planned = _intent(context)
    if not any(planned):
        return []
    start = began or now - ledger.LONG_SECONDS
    fresh = [path for path in planned.named if event.edits or (written_at(path, start) or now) >= start]
    calls = _calls(context, event.call_id, planned._replace(named=dict.fromkeys(fresh, UNKNOWN)))
    return [call._replace(time=start, began=began or NEVER) for call in calls]


def _finish(context: HookContext, calls: list[Call], evidence: str) -> None:
    rows = [call.row for call in calls]
    for call in calls:
        repo = find_repo(call.root) if call.root else None
        seen = {path: (before, evidence) for path, before in call.before.items()}
        if call.kind in ("git", "thin"):
            seen = _restored(context, call) | seen
        for path, (before, how) in seen.items():
            if _differs(before, after := fingerprint(path)):
                place = (call.agent, repo.clone if repo else "", call.root)
                rows.append(
                    Touch(call.session, path, call.ended or time.time(), *place, before, after, WITNESSED, how).row
                )
    context.journal.write(*rows)


def _restored(context: HookContext, call: Call) -> dict[str, tuple[str, str]]:
    """The session's own files that git has just put back as they once were: by a checkout, a stash or its pop."""
    chains: dict[str, list[Touch]] = {}
    for touch in ledger.touches(context.journal, "session = ? AND root = ? AND certainty", call.session, call.root):
        chains.setdefault(touch.path, []).append(touch)
    return {
        path: (chain[-1].after, RESTORED)
        for path, chain in chains.items()
        if (written_at(path, call.time) or call.time) >= call.time
        and any(fingerprint(path) in (touch.before, touch.after) for touch in (chain[0], *chain[-2:]))
    }


def _differs(before: str, after: str) -> bool:
    return before != after and (before, after) != (UNKNOWN, ABSENT)


def _give_up(context: HookContext, condition: str, *values: str) -> None:
    """Close the calls whose end was never reported."""
    sql = "UPDATE calls SET began = ?, ended = ? WHERE session = ? AND ended IS NULL "
    context.journal.query(sql + condition, NEVER, context.time, context.event.session, *values)


def _settle_before_git(context: HookContext) -> None:
    """A checkout, a stash or a rebase rewrites files, and with them the times that show which script wrote them."""
    event, repo = context.event, context.config.repo
    if not (repo and event.command and any("stop" in rule.on for rule in context.config.rules)):
        return
    if any(intent.kind_of(command) == "git" for command in context.analysis.commands):
        since = context.session.turn_began.get() or 0.0
        if ledger.calls(context.journal, "session = ? AND kind = 'script' AND time >= ? LIMIT 1", event.session, since):
            Attribution(context.journal, repo, [event.session])
