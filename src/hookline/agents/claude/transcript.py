"""Claude Code's transcripts.

A stop leaves an attachment for most answers, and then a summary. In the summary, `preventedContinuation` means that a
hook halted the agent, and `level` is always "suggestion": neither says whether the agent was made to go on.
"""

import json
from collections.abc import Iterator

from hookline.agents.claude.tools import EDITORS
from hookline.agents.happenings import Answer, Edit, Happening, Kind, Place, Record, Stop

TYPES = frozenset(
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


class Reader:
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
            for call in (block for block in _blocks(record) if block["type"] == "tool_use"):
                yield "call"
                if path := call["input"].get(EDITORS.get(call["name"])):
                    yield Edit(str(path))
        elif record["type"] == "user":
            for block in _blocks(record):
                if block["type"] == "tool_result":
                    yield "result"
            texts = [block["text"] for block in _blocks(record) if block["type"] == "text"]
            if texts and texts[0].startswith(_FEEDBACK) and "promptSource" not in record:
                self._feedback.append(texts[0].removeprefix(_FEEDBACK))
            elif texts and not record.get("isMeta") and not record.get("isCompactSummary"):
                yield from self.finish()
                yield "new turn"

    def finish(self) -> Iterator[Happening]:
        """A subagent's stop has no summary, and a damaged line may have held one."""
        if self._feedback or self._attachments:
            yield self._stop({"hookErrors": self._feedback})

    def _stop(self, summary: Record) -> Stop:
        attachments, self._attachments, self._feedback = self._attachments, [], []
        ran = summary.get("hookInfos") or []
        commands = [str(info.get("command") or info.get("promptText") or _UNNAMED) for info in ran]
        # A hook that blocked has no duration.
        untimed = [command for command, info in zip(commands, ran, strict=True) if "durationMs" not in info]
        attached = [answer for attachment in attachments for answer in _attached(attachment, attachments, commands)]
        failures = {answer.message for answer in attached if answer.kind == "error"}
        answers = list(attached)
        for index, text in enumerate(summary.get("hookErrors") or ()):
            if index not in (summary.get("failedHookErrorIndexes") or ()) and text.strip() not in failures:
                answers.append(_block(text, attachments, untimed or commands))
            elif not failures:
                answers.append(Answer(_either(commands), "error", text.strip()))
        contexts = summary.get("hookAdditionalContext") or ()
        halts = [summary.get("stopReason") or ""] if summary.get("preventedContinuation") else []
        summarised: dict[Kind, list[str]] = {"context": list(contexts), "halt": halts}
        for kind, texts in summarised.items():
            if all(answer.kind != kind for answer in attached):
                answers += [Answer(_either(commands), kind, text.strip()) for text in texts]
        if summary.get("hasOutput") and not answers and not attachments:
            answers.append(Answer(_either(commands), "output", ""))
        return Stop(tuple(answers))


def _attached(attachment: Record, others: list[Record], commands: list[str]) -> Iterator[Answer]:
    if attachment["type"] not in _ATTACHMENTS:
        return
    kind, field = _ATTACHMENTS[attachment["type"]]
    given = attachment.get(field) or ("It timed out, or was cancelled." if kind == "error" else [])
    for text in given if isinstance(given, list) else [given]:
        printers = (other.get("command") for other in others if _printed(text, other.get("stdout") or ""))
        yield Answer(str(attachment.get("command") or next(printers, None) or _either(commands)), kind, text.strip())


def _printed(text: str, stdout: str) -> bool:
    return any(json.dumps(text, ensure_ascii=escaped) in stdout for escaped in (True, False))


def _block(text: str, attachments: list[Record], commands: list[str]) -> Answer:
    for block in (attachment.get("blockingError") or {} for attachment in attachments):
        if block.get("blockingError") == text and not text.startswith(f"[{block.get('command')}]: "):
            return Answer(str(block.get("command") or _either(commands)), "block", text.strip())
    # After exit status 2 the text is "[command]: stderr", and the command may hold anything.
    for command in commands or [text[1:].partition("]: ")[0]]:
        if text.startswith(f"[{command}]: "):
            return Answer(command, "block", text[len(command) + 4 :].strip())
    return Answer(_either(commands), "block", text.strip())


def _either(commands: list[str]) -> str:
    return " or ".join(dict.fromkeys(commands)) or _UNNAMED


def _blocks(record: Record) -> list[Record]:
    content = record.get("message", {}).get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)
