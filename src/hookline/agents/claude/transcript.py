"""Claude Code's transcripts.

A stop leaves an attachment for most answers, and then a summary. In the summary, `preventedContinuation` means that a
hook halted the agent, and `level` is always "suggestion": neither says whether the agent was made to go on.
"""

import glob
import json
import os
import re
from collections.abc import Iterator, Sequence

from hookline.agents.claude.tools import EDITORS
from hookline.agents.happenings import FileEdited, Happening, HookAnswer, Kind, Place, Record, StopAttempt
from hookline.agents.hookjson.transcripts import JsonTranscripts, stop_terms, transcripts_under

_TYPES = frozenset(
    {
        *("user", "assistant", "system", "attachment", "summary", "progress", "queue-operation", "last-prompt"),
        *("file-history-snapshot", "custom-title", "ai-title", "permission-mode", "mode", "cost-state", "atis-latch"),
        *("api-request", "api-request-route", "api-request-shape", "api-request-blob", "worktree-state"),
        *("tools-used", "call-started"),
    }
)
_FEEDBACK = "Stop hook feedback:\n"
_OVERRIDDEN = "A hook blocked the turn from ending"
_UNNAMED = "a Stop hook"
_ATTACHMENTS: dict[str, tuple[Kind, str]] = {
    "hook_additional_context": ("context", "content"),
    "hook_non_blocking_error": ("error", "stderr"),
    "hook_error_during_execution": ("error", "content"),
    "hook_cancelled": ("error", "content"),
    "hook_system_message": ("message", "content"),
    "hook_stopped_continuation": ("halt", "message"),
    "hook_success": ("output", "content"),
}


class ClaudeTranscripts(JsonTranscripts):
    record_types = _TYPES
    terms = stop_terms(limit="each one resets Claude Code's limit")

    def find(self, folder: str, roots: Sequence[str] | None) -> Iterator[str]:
        projects = sorted(glob.glob(f"{glob.escape(folder)}/projects/*"))
        if roots is not None:
            # A project's folder is named after its directory, but loses all letters outside ASCII, and may be cut.
            starts = tuple(_letters(root)[:80] for root in roots)
            projects = [each for each in projects if _letters(os.path.basename(each)).startswith(starts)]
        return transcripts_under(projects)

    def directory(self, record: Record) -> str:
        cwd = record.get("cwd")
        return cwd if isinstance(cwd, str) else ""

    def reader(self) -> "ClaudeReader":
        return ClaudeReader()


class ClaudeReader:
    def __init__(self) -> None:
        self._attachments: list[Record] = []
        self._feedback: list[str] = []

    def feed(self, record: Record) -> Iterator[Happening]:
        if "cwd" in record:
            yield Place(str(record.get("sessionId", "")), str(record["cwd"]), str(record.get("agentId", "")))
        if record.get("subtype") == "stop_hook_summary":
            yield self._stop(record)
        elif record["type"] == "system" and str(record.get("content")).startswith(_OVERRIDDEN):
            yield from self.finish()
            yield "overridden"
        elif record["type"] == "attachment" and record["attachment"].get("hookEvent") in ("Stop", "SubagentStop"):
            self._attachments.append(record["attachment"])
        elif record["type"] == "assistant":
            yield from self.finish()
            yield from _calls(record)
        elif record["type"] == "user":
            yield from self._user_message(record)

    def finish(self) -> Iterator[Happening]:
        """A subagent's stop has no summary, and a summary may have been on a damaged line."""
        if self._feedback or self._attachments:
            yield self._stop({"hookErrors": self._feedback})

    def _user_message(self, record: Record) -> Iterator[Happening]:
        """A tool's result and a hook's feedback are also written as the user's messages."""
        blocks = _blocks(record)
        for block in blocks:
            if block["type"] == "tool_result":
                yield "result"
        texts = [block["text"] for block in blocks if block["type"] == "text"]
        if texts and texts[0].startswith(_FEEDBACK) and "promptSource" not in record:
            self._feedback.append(texts[0].removeprefix(_FEEDBACK))
        elif texts and not record.get("isMeta") and not record.get("isCompactSummary"):
            yield from self.finish()
            yield "new turn"

    def _stop(self, summary: Record) -> StopAttempt:
        attachments, self._attachments, self._feedback = self._attachments, [], []
        commands = [_command(info) for info in summary.get("hookInfos") or ()]
        attached = [answer for attachment in attachments for answer in _attached(attachment, attachments, commands)]
        answers = [
            *attached,
            *_errors(summary, attachments, attached, commands),
            *_summarised(summary, attached, commands),
        ]
        if summary.get("hasOutput") and not answers and not attachments:
            answers.append(HookAnswer(_either(commands), "output", ""))
        return StopAttempt(tuple(answers))


def _calls(record: Record) -> Iterator[Happening]:
    for block in _blocks(record):
        if block["type"] == "tool_use":
            yield "call"
            if path := block["input"].get(EDITORS.get(block["name"])):
                yield FileEdited(str(path))


def _command(info: Record) -> str:
    return str(info.get("command") or info.get("promptText") or _UNNAMED)


def _errors(
    summary: Record, attachments: list[Record], attached: list[HookAnswer], commands: list[str]
) -> Iterator[HookAnswer]:
    """The summary lists blocks and failures together, as errors."""
    # A hook that blocked has no duration.
    untimed = [_command(info) for info in summary.get("hookInfos") or () if "durationMs" not in info]
    failures = {answer.message for answer in attached if answer.kind == "error"}
    for index, error in enumerate(summary.get("hookErrors") or ()):
        if index not in (summary.get("failedHookErrorIndexes") or ()) and error.strip() not in failures:
            yield _block(error, attachments, untimed or commands)
        elif not failures:
            yield HookAnswer(_either(commands), "error", error.strip())


def _summarised(summary: Record, attached: list[HookAnswer], commands: list[str]) -> Iterator[HookAnswer]:
    """Context and a halt, where no attachment has told of them already."""
    known = {answer.kind for answer in attached}
    if "context" not in known:
        for context in summary.get("hookAdditionalContext") or ():
            yield HookAnswer(_either(commands), "context", context.strip())
    if "halt" not in known and summary.get("preventedContinuation"):
        yield HookAnswer(_either(commands), "halt", (summary.get("stopReason") or "").strip())


def _attached(attachment: Record, others: list[Record], commands: list[str]) -> Iterator[HookAnswer]:
    if attachment["type"] not in _ATTACHMENTS:
        return
    kind, field = _ATTACHMENTS[attachment["type"]]
    given = attachment.get(field) or ("It timed out, or was cancelled." if kind == "error" else [])
    for text in given if isinstance(given, list) else [given]:
        printers = (other.get("command") for other in others if _printed(text, other.get("stdout") or ""))
        yield HookAnswer(
            str(attachment.get("command") or next(printers, None) or _either(commands)), kind, text.strip()
        )


def _printed(text: str, stdout: str) -> bool:
    return any(json.dumps(text, ensure_ascii=escaped) in stdout for escaped in (True, False))


def _block(text: str, attachments: list[Record], commands: list[str]) -> HookAnswer:
    for block in (attachment.get("blockingError") or {} for attachment in attachments):
        if block.get("blockingError") == text and not text.startswith(f"[{block.get('command')}]: "):
            return HookAnswer(str(block.get("command") or _either(commands)), "block", text.strip())
    # After exit status 2 the text is "[command]: stderr", and the command may contain anything.
    for command in commands or [text[1:].partition("]: ")[0]]:
        if text.startswith(f"[{command}]: "):
            return HookAnswer(command, "block", text[len(command) + 4 :].strip())
    return HookAnswer(_either(commands), "block", text.strip())


def _either(commands: list[str]) -> str:
    return " or ".join(dict.fromkeys(commands)) or _UNNAMED


def _blocks(record: Record) -> list[Record]:
    content = record.get("message", {}).get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _letters(name: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", name)
