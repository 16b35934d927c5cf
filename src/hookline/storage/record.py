"""What the journal keeps of an event. Never a prompt, a file's content or a tool's output."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hookline.agents import CALLERS
from hookline.agents.base import spec_of
from hookline.git import Repo
from hookline.model.answer import RuleResult
from hookline.model.change import Evidence, RecordedChange
from hookline.model.event import EventKind, HookEvent
from hookline.redact import redact
from hookline.shell import without_bodies
from hookline.storage import details
from hookline.storage.journal import Journal, Row
from hookline.storage.schema import LOAD_EVENT
from hookline.text import fit

MAX_SUBJECT, MAX_MESSAGE = 16_000, 2_000
MAX_CHANGED_FILES = 100

_PLAIN_OUTCOMES = {EventKind.AFTER_TOOL: "ok", EventKind.PERMISSION_DENIED: "denied"}
"""For the events that end a call: the outcome when no rule has anything to say."""
_BY_STRENGTH = ("pass", "tell", "say", "report", "error", "ask", "block")


class Recorder:
    """Makes the rows for one hook call."""

    def __init__(self, uid: str, time: float, repo: Repo | None, secrets: Collection[str] = ()) -> None:
        self._shared = {"time": time, "clone": repo.clone if repo else ""}
        self._root = repo.root if repo else ""
        self._uid = uid
        self._secrets = secrets

    def event(
        self, event: HookEvent, results: Sequence[RuleResult], ms: float, changes: Sequence[RecordedChange] = ()
    ) -> Iterator[Row]:
        yield "events", self._event_row(self._uid, event, _outcome(event, results), ms, changes)
        for position, result in enumerate(results):
            row = {"uid": self._uid, "position": position, "rule": result.rule, "outcome": result.outcome}
            message = _message(event, result, self._secrets)
            yield "firings", {**row, **self._shared, "ms": round(result.ms, 2), "message": message}

    def instruction_loads(self, event: HookEvent, loads: Sequence[Mapping[str, Any]]) -> Iterator[Row]:
        for number, load in enumerate(loads):
            uid = self._uid if event.kind is EventKind.INSTRUCTIONS_LOADED else f"{self._uid}.load{number}"
            own = {"event": LOAD_EVENT, "subject": redact(str(load[details.FILE])), "detail": json.dumps(load)}
            yield "events", self._event_row(uid, event, "pass", 0) | own

    def calls_that_never_ran(self, event: HookEvent, journal: Journal) -> Iterator[Row]:
        """A call that the agent refused, or found invalid, has no event of its own at its end."""
        sql = "SELECT event, outcome FROM events WHERE session = ? AND call = ?"
        for number, call in enumerate(event.finished_calls):
            seen = journal.query(sql, event.session, call.id)
            ended = any(spec_of(CALLERS[event.agent], name).kind in _PLAIN_OUTCOMES for name, _ in seen)
            blocked = any(outcome == "block" for _, outcome in seen)
            if not (ended or blocked):
                outcome = "denied" if seen else "invalid"
                yield "events", self._event_row(f"{self._uid}.call{number}", replace(event, call=call), outcome, 0)

    def _event_row(
        self, uid: str, event: HookEvent, outcome: str, ms: float, changes: Sequence[RecordedChange] = ()
    ) -> dict[str, Any]:
        return {
            "uid": uid,
            **self._shared,
            "agent": event.agent,
            "session": event.session,
            "subagent": event.subagent,
            "event": event.name,
            "root": self._root,
            "cwd": event.cwd,
            "tool": event.tool,
            "call": event.call_id,
            "subject": _subject(event, self._secrets),
            "outcome": outcome,
            "ms": round(ms, 2),
            "detail": json.dumps(_detail(event, changes), ensure_ascii=False),  # So that SQL can search for any path.
        }


def _outcome(event: HookEvent, results: Sequence[RuleResult]) -> str:
    if event.failed:
        return "failed"
    strongest = max((result.outcome for result in results), key=_BY_STRENGTH.index, default="pass")
    return _PLAIN_OUTCOMES.get(event.kind, "pass") if strongest == "pass" else strongest


def _message(event: HookEvent, result: RuleResult, secrets: Collection[str]) -> str:
    if event.holds_prompt and result.rule != "hookline":
        return ""  # A rule's output or exception may quote the prompt.
    answer = result.answer
    # Plain context is the rule's own text or a passing command's output, which may be a whole file.
    message = answer.reason or answer.message or (answer.context if result.mark else "")
    return fit(redact(message, secrets), MAX_MESSAGE)


def _subject(event: HookEvent, secrets: Collection[str]) -> str:
    if event.command is None:
        text = "\n".join(filter(None, (*event.edits, *event.reads, event.path)))
    else:
        text = without_bodies(event.command)
    # Cut twice: first so that redaction is quick, and again well short of any secret that the first cut halved.
    return fit(redact(text[: 4 * MAX_SUBJECT], secrets), MAX_SUBJECT)


def _detail(event: HookEvent, changes: Sequence[RecordedChange]) -> dict[str, Any]:
    detail = dict(event.details)
    if event.kind is EventKind.PROMPT:
        detail[details.TYPED] = event.prompt is not None
    if event.edits:
        detail[details.PATHS] = [redact(path) for path in event.edits[:200]]
    if files := _changed_files(changes):
        is_sure = all(each.evidence and (each.evidence.is_sure or each.evidence is Evidence.GIT) for each in changes)
        detail[details.CHANGES] = {"id": changes[0].call, **_capped(files), "sure": is_sure}
    return detail


def _changed_files(changes: Sequence[RecordedChange]) -> list[tuple[str, str]]:
    """Each file's kind of change and path. A file that changed several times in the call counts once."""
    first = {change.path: change.before for change in reversed(changes)}
    last = {change.path: change.after for change in changes}
    files = []
    for path, after in last.items():
        before = first[path]
        if before.is_file and not after.is_file:
            files.append(("deleted", path))
        elif after.is_file and after != before:
            files.append(("changed" if before.is_file else "added", path))
    return files


def _capped(files: Sequence[tuple[str, str]]) -> dict[str, Any]:
    kept = sorted(files, key=lambda file: (details.CHANGE_KINDS.index(file[0]), file[1]))[:MAX_CHANGED_FILES]
    lists = {wanted: [redact(path) for kind, path in kept if kind == wanted] for wanted in details.CHANGE_KINDS}
    return {**lists, "more": len(files) - len(kept)}
