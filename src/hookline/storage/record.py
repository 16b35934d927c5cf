"""What the journal keeps of an event. Never a prompt, a file's content or a tool's output."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hookline.agents import HookEvent, RuleResult
from hookline.git import Repo
from hookline.redact import redact
from hookline.shell import without_bodies
from hookline.storage.database import Journal, Row
from hookline.storage.instructions import loads
from hookline.text import fit

MAX_SUBJECT, MAX_MESSAGE = 16_000, 2_000

# Every other field may hold the person's or the model's words.
_DETAILS = frozenset(
    {
        *("source", "trigger", "notification_type", "agent_type", "duration_ms", "stop_hook_active", "is_interrupt"),
        *("event", "old_cwd", "command_name", "from_model", "to_model", "task_id", "mcp_server_name"),
    }
)
_DETAILS_BY_EVENT = {
    "SessionStart": ("transcript_path", "model"),
    "Stop": ("transcript_path",),
    "StopFailure": ("error",),
    "SessionEnd": ("reason",),
    "Interrupt": ("reason",),
}
_PLAIN_OUTCOMES = {"PostToolUse": "ok", "PostToolUseFailure": "failed", "PermissionDenied": "denied"}
_BY_STRENGTH = ("pass", "tell", "say", "report", "error", "ask", "block")
_ROLLOUT_TAIL = 1 << 18


class Recorder:
    """Makes the rows for one hook call."""

    def __init__(self, uid: str, time: float, repo: Repo | None) -> None:
        self._shared = {"time": time, "clone": repo.clone if repo else ""}
        self._root = repo.root if repo else ""
        self._uid = uid

    def event(self, event: HookEvent, results: Sequence[RuleResult], ms: float, outcome: str = "") -> Iterator[Row]:
        strongest = max((result.outcome for result in results), key=_BY_STRENGTH.index, default="pass")
        plain = "failed" if _failed_in_codex(event) else _PLAIN_OUTCOMES.get(event.name, "pass")
        outcome = outcome or (plain if strongest == "pass" or plain == "failed" else strongest)
        yield self._row(self._uid, event, _subject(event), outcome, ms, _detail(event))
        for position, result in enumerate(results):
            answer = result.answer
            # Plain context is the rule's own text or a passing command's output, which may be a whole file.
            message = answer.reason or answer.message or (answer.context if result.mark else "")
            if "prompt" in event.raw and result.rule != "hookline":
                message = ""  # A rule's output or exception may quote the prompt.
            row = {"rule": result.rule, "outcome": result.outcome, "ms": round(result.ms, 2)}
            kept = fit(redact(message), MAX_MESSAGE)
            yield "firings", {"uid": self._uid, "position": position, **self._shared, **row, "message": kept}

    def instruction_loads(self, event: HookEvent, variables: Mapping[str, str]) -> Iterator[Row]:
        for number, load in enumerate(loads(event, variables)):
            loaded = event._replace(name="InstructionsLoaded")
            uid = self._uid if event.name == loaded.name else f"{self._uid}.load{number}"
            yield self._row(uid, loaded, redact(str(load.get("file_path", ""))), "pass", 0, load)

    def calls_that_never_ran(self, batch: HookEvent, journal: Journal) -> Iterator[Row]:
        """Only the batch shows a call that the agent refused, or found invalid."""
        for number, call in enumerate(batch.batch()):
            seen = journal.query(
                "SELECT event, outcome FROM events WHERE session = ? AND call = ?", call.session, call.call
            )
            if not any(name in _PLAIN_OUTCOMES or outcome == "block" for name, outcome in seen):
                outcome = "denied" if seen else "invalid"
                yield self._row(f"{self._uid}.call{number}", call, _subject(call), outcome, 0, _detail(call))

    def _row(self, uid: str, event: HookEvent, subject: str, outcome: str, ms: float, detail: Mapping[str, Any]) -> Row:
        return "events", {
            "uid": uid,
            **self._shared,
            "agent": event.agent.name,
            "session": event.session,
            "subagent": event.subagent,
            "event": event.name,
            "root": self._root,
            "cwd": event.cwd,
            "tool": event.tool,
            "call": event.call,
            "subject": subject,
            "outcome": outcome,
            "ms": round(ms, 2),
            "detail": json.dumps(detail) if detail else "{}",
        }


def _subject(event: HookEvent) -> str:
    if event.command is None:
        named = [value for key in ("file_path", "directory") if isinstance(value := event.raw.get(key), str)]
        text = "\n".join((*event.edits, *event.reads, *named))
    else:
        text = without_bodies(event.command)
    # Cut twice: first so that redaction is quick, and again well short of any secret that the first cut halved.
    return fit(redact(text[: 4 * MAX_SUBJECT]), MAX_SUBJECT)


def _detail(event: HookEvent) -> dict[str, Any]:
    keys = (*_DETAILS.intersection(event.raw), *_DETAILS_BY_EVENT.get(event.name, ()))
    detail: dict[str, Any] = {key: value for key in keys if isinstance(value := event.raw.get(key), str | int | float)}
    if event.name == "UserPromptSubmit":
        detail["typed"] = event.prompt is not None
    if event.edits:
        detail["paths"] = [redact(path) for path in event.edits[:200]]
    return detail


def _failed_in_codex(event: HookEvent) -> bool:
    """Codex sends no exit status, but has written it to the rollout by now."""
    rollout = event.raw.get("transcript_path")
    if (event.agent.name, event.name) != ("codex", "PostToolUse") or event.command is None:
        return False
    if not isinstance(rollout, str) or not os.path.isfile(rollout):
        return False
    with open(rollout, "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _ROLLOUT_TAIL))
        tail = file.read()
    start = tail.rfind(b'"CommandExecution","id":' + json.dumps(event.call).encode())
    status = start >= 0 and re.search(rb'"exit_code":(-?\d+)', tail[start:].partition(b"\n")[0])
    return bool(status and int(status[1]))
