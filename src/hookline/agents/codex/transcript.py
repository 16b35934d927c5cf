"""Codex's rollouts. They have no record of a hook's run, only of what it did to the conversation."""

import re
from collections.abc import Iterator
from html import unescape

from hookline.agents.happenings import Answer, Edit, Happening, Place, Record, Stop

TYPES = frozenset(
    {"session_meta", "response_item", "event_msg", "turn_context", "world_state", "token_usage_record", "compacted"}
)
_HOOK_PROMPT = re.compile(r'<hook_prompt hook_run_id="([^"]*)">(.*?)</hook_prompt>', re.DOTALL)


class Reader:
    def __init__(self) -> None:
        self._last_stop: tuple[str, Stop] | None = None

    def feed(self, record: Record) -> Iterator[Happening]:
        payload = record["payload"]
        kind, item = payload.get("type", ""), payload.get("item") or {}
        if record["type"] == "session_meta":
            session = str(payload.get("session_id") or payload["id"])
            yield Place(session, str(payload["cwd"]), "" if payload["id"] == session else str(payload["id"]))
        elif kind in ("task_started", "task_complete", "turn_aborted"):
            yield "new turn"
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            yield "call"
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield "result"
        elif kind == "item_completed" and item.get("type") == "FileChange":
            yield from (Edit(str(path)) for path in item["changes"])
        elif kind == "item_completed" and item.get("type") == "HookPrompt":
            yield from self._stop(kind, [(part["hookRunId"], part["text"]) for part in item["fragments"]])
        elif kind == "message" and payload["role"] == "user":
            found = (_HOOK_PROMPT.fullmatch(part.get("text", "")) for part in payload["content"])
            yield from self._stop(kind, [(unescape(each[1]), unescape(each[2])) for each in found if each])

    def finish(self) -> Iterator[Happening]:
        return iter(())

    def _stop(self, form: str, blocks: list[tuple[str, str]]) -> Iterator[Stop]:
        """A block is written twice, as a message and then as an item. Either is enough."""
        stop = Stop(tuple(Answer(run.strip(), "block", text.strip()) for run, text in blocks))
        is_echo = form == "item_completed" and self._last_stop == ("message", stop)
        self._last_stop = (form, stop)
        if blocks and not is_echo:
            yield stop
