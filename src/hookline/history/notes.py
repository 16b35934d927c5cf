"""What is noted as calls come and go. A tool call costs no look at the tree, only at the files that it names."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from hookline import shell
from hookline.agents import RuleResult
from hookline.context import HookContext
from hookline.git import GitError, find_repo
from hookline.history import intent, ledger
from hookline.history.attribution import Attribution, take_baseline
from hookline.history.disk import ABSENT, FOLDER, UNKNOWN, file_clock, fingerprint, written_at
from hookline.history.ledger import NEVER, RESTORED, WITNESSED, Call, Touch
from hookline.storage import JournalError, Row

_SLACK = 0.3
"""Seconds between the end of a tool and its hook's arrival."""
_TURN_ENDS = ("UserPromptSubmit", "Stop", "StopFailure", "Interrupt", "SessionEnd")


def observe(context: HookContext) -> Iterable[RuleResult]:
    """It answers nothing. Without a journal or git there is no evidence, and the engine reports the journal."""
    event, journal, repo = context.event, context.journal, context.config.repo
    with suppress(JournalError, GitError):
        if event.before_call:
            _settle_before_git(context)
        elif event.after_call:
            _call_ends(context)
        elif event.name == "PermissionRequest":
            journal.query("UPDATE calls SET began = ? WHERE session = ? AND ended IS NULL", NEVER, event.session)
        elif event.name == "PostToolBatch":
            for call in event.batch():
                _give_up(context, "AND kind != 'background' AND call = ?", call.call)
        elif event.name == "SessionStart":
            journal.drop(event.session, "ended")
            if repo:
                take_baseline(journal, event.session, repo)
        elif event.name in _TURN_ENDS:
            if event.prompt is not None:
                journal.put(event.session, "turn", file_clock(context.places.state))
            if event.name == "SessionEnd":
                journal.put(event.session, "ended", True)
            if event.name == "StopFailure":
                journal.claim(event.session, "owed", ledger.turn_start(journal, event.session))
            _give_up(context, "" if event.name == "SessionEnd" else "AND kind != 'background'")
    return ()


def call_begins(context: HookContext) -> Iterator[Row]:
    """The rows for a call that is about to be let through."""
    if any(planned := _intent(context)):
        yield from (call.row for call in _calls(context, context.event.call, planned))


def edited(context: HookContext) -> list[str]:
    """After a call: the files that an edit tool or a patch edited, or that a shell command plainly wrote."""
    event = context.event
    if event.command is None:
        return [os.path.realpath(path) for path in event.edits] if event.name == "PostToolUse" else []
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
    event = context.event
    if event.command is not None:
        planned = intent.of_commands(
            context.analysis.commands, event.cwd, bool(event.tool_input.get("run_in_background"))
        )
        if context.analysis.problem:
            planned.kinds[event.cwd] = intent.stronger(planned.kinds.get(event.cwd, "named"), "script")
        return planned
    if event.tool.startswith("mcp__"):
        return intent.Intent({event.cwd: "thin"}, {})
    patch = event.tool_input.get("command")
    return intent.of_edit(event.edits, moves=isinstance(patch, str) and "*** Move to: " in patch)


def _calls(context: HookContext, call: str, planned: intent.Intent) -> list[Call]:
    """One for each worktree that the call may write in."""
    kinds: dict[str, str] = {}
    for directory, kind in planned.kinds.items():
        root = context.root_of(directory) or ""
        kinds[root] = intent.stronger(kinds.get(root, kind), kind)
    event, now = context.event, file_clock(context.places.state)
    blank = Call(event.session, call, "", event.agent.name, "", now, now, None, "")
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
    return ledger.calls(context.journal, "session = ? AND call = ?", context.event.session, context.event.call)


def _call_ends(context: HookContext) -> None:
    event, now = context.event, context.time
    milliseconds = event.raw.get("duration_ms")
    began = now - milliseconds / 1000 - _SLACK if isinstance(milliseconds, int | float) else None
    calls = _calls_of_event(context)
    if any(call.ended and call.began != NEVER for call in calls):
        return  # A replay.
    if not calls and any(planned := _intent(context)):
        # Its beginning went unseen, as when hookline was installed or resumed in between.
        start = began or now - ledger.LONG_SECONDS
        fresh = [path for path in planned.named if event.edits or (written_at(path, start) or now) >= start]
        calls = _calls(context, event.call, planned._replace(named=dict.fromkeys(fresh, UNKNOWN)))
        calls = [call._replace(time=start, began=began or NEVER) for call in calls]
    if any(call.kind in ("git", "thin") for call in calls):
        # The line may have made a worktree, and written in it.
        held = {path: before for call in calls for path, before in call.before.items()}
        calls = _by_root(context, calls[0], {call.root: call.kind for call in calls}, held)
    if event.name == "PostToolUseFailure" and event.command is None:
        calls = [call._replace(named="{}") for call in calls]
    calls = [
        call._replace(began=max(call.time, began or call.began), ended=None if call.kind == "background" else now)
        for call in calls
    ]
    if calls:
        file_clock(context.places.state)
        _finish(context, calls, "a shell command that names it" if event.command is not None else event.tool)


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
        since = ledger.turn_start(context.journal, event.session)
        if ledger.calls(context.journal, "session = ? AND kind = 'script' AND time >= ? LIMIT 1", event.session, since):
            Attribution(context.journal, repo, [event.session])
