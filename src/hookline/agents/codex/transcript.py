"""Codex's rollouts. They have no record of a hook's run, only of what it did to the conversation."""

import re
from collections.abc import Iterator, Sequence
from html import unescape

from hookline.agents.happenings import FileEdited, Happening, HookAnswer, Place, Record, StopAttempt
from hookline.agents.hookjson.payload import text
from hookline.agents.hookjson.simulator.base import JsonSimulator
from hookline.agents.hookjson.transcripts import JsonTranscripts, stop_terms, transcripts_under
from hookline.agents.site import Site
from hookline.system import files

_TYPES = frozenset(
    {"session_meta", "response_item", "event_msg", "turn_context", "world_state", "token_usage_record", "compacted"}
)
_HOOK_PROMPT = re.compile(r'<hook_prompt hook_run_id="([^"]*)">(.*?)</hook_prompt>', re.DOTALL)
# Codex numbers the handlers of all its files, and within a file these events come last.
_LAST_EVENTS = {"SubagentStop": 1, "Stop": 2, "Interrupt": 3}


class CodexTranscripts(JsonTranscripts):
    record_types = _TYPES
    terms = stop_terms(limit="Codex has no limit")

    def __init__(self, simulator: JsonSimulator) -> None:
        self._simulator = simulator

    def find(self, folder: str, roots: Sequence[str] | None) -> Iterator[str]:
        return transcripts_under([f"{folder}/sessions", f"{folder}/archived_sessions"])

    def directory(self, record: Record) -> str:
        payload = record.get("payload")
        return text(payload, "cwd") if isinstance(payload, dict) else ""

    def reader(self) -> "CodexReader":
        return CodexReader()

    def hook_label(self, hook: str, site: Site) -> str:
        """A rollout has only "stop:NUMBER:FILE". The command is looked up in that file as it is now."""
        parts = re.fullmatch(r"([\w-]+):(\d+):(.+)", hook)
        if not parts:
            return hook
        event, number, path = "Stop" if parts[1] == "stop" else "SubagentStop", int(parts[2]), parts[3]
        numbered = []
        for source in self._simulator.sources(site) if files.read(path) else ():
            numbered += sorted(source.handlers, key=lambda handler: _LAST_EVENTS.get(handler.event, 0))
        here = [each for each in numbered if each.event == event and each.source.path == path]
        chosen = here if len(here) == 1 else [each for each in numbered[number : number + 1] if each in here]
        return f"{chosen[0].label} (in {path})" if chosen else path


class CodexReader:
    def __init__(self) -> None:
        self._last_stop: tuple[str, StopAttempt] | None = None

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
            yield from (FileEdited(str(path)) for path in item["changes"])
        elif kind == "item_completed" and item.get("type") == "HookPrompt":
            yield from self._stop(kind, [(part["hookRunId"], part["text"]) for part in item["fragments"]])
        elif kind == "message" and payload["role"] == "user":
            found = (_HOOK_PROMPT.fullmatch(part.get("text", "")) for part in payload["content"])
            yield from self._stop(kind, [(unescape(each[1]), unescape(each[2])) for each in found if each])

    def finish(self) -> Iterator[Happening]:
        return iter(())

    def _stop(self, form: str, blocks: list[tuple[str, str]]) -> Iterator[StopAttempt]:
        """A block is written twice, as a message and then as an item. Either is enough."""
        stop = StopAttempt(tuple(HookAnswer(run.strip(), "block", said.strip()) for run, said in blocks))
        is_echo = form == "item_completed" and self._last_stop == ("message", stop)
        self._last_stop = (form, stop)
        if blocks and not is_echo:
            yield stop
