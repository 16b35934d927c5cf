"""Payloads as an agent really sends them: each is a captured one, with the caller's values put in."""

import json
import os
from abc import ABC
from pathlib import Path
from typing import Any

from hookline.agents.hookjson.protocol import JsonAgent
from hookline.agents.inspecting import BadSubject, Payload, PayloadBuilder
from hookline.errors import HooklineError, nearest

SESSION = "00000000-0000-4000-8000-000000000000"
# Where an event has no capture of its bare name, the usual case is the one with the first of these suffixes.
_USUAL = ("", ".Bash", ".startup", ".other", ".session_start", ".change", ".permission_prompt", ".project_settings")


class CapturedPayloads(PayloadBuilder, ABC):
    """Each agent adds `edit` and `read`, since their tools for files differ."""

    def __init__(self, agent: JsonAgent, folder: Path, captured_in: str) -> None:
        """`captured_in` is the project's path as it stands in the files."""
        self._agent, self._folder, self._captured_in = agent, folder, captured_in

    def event(self, name: str, *, cwd: str, session: str = SESSION, **fields: Any) -> Payload:
        event = name.partition(".")[0]
        spec = self._agent.events.get(event)
        if spec is None:
            hint = nearest(event, list(self._agent.events))
            raise HooklineError(f'{self._agent.title} has no event "{event}". {hint}')
        known = [capture for capture in self.captures() if capture.partition(".")[0] == event]
        if name != event and name not in known:
            raise HooklineError(f'There is no captured payload "{name}". {nearest(name, known)}')
        if known:
            payload = self._load(next((name + suffix for suffix in _USUAL if name + suffix in known), known[0]), cwd)
        else:
            payload = self._load("SessionEnd.other", cwd) | dict.fromkeys(spec.fields.split(), "example")
            del payload["reason"]
        if "tool_use_id" in payload:
            payload["tool_use_id"] = f"{payload['tool_use_id'].partition('_')[0]}_{os.urandom(6).hex()}"
        return payload | {"hook_event_name": event, "cwd": cwd, "session_id": session} | fields

    def about(self, name: str, subject: str, *, cwd: str) -> Payload:
        capture = f"{name}.{subject}"
        payload = self.event(capture if capture in self.captures() else name, cwd=cwd)
        spec = self._agent.spec(payload["hook_event_name"])
        if not spec.matcher:
            raise BadSubject(f"{name} takes no argument. Use --set FIELD=VALUE.")
        if spec.values and subject not in spec.values.split():
            raise BadSubject(f'{name} has no {spec.matcher} "{subject}". {nearest(subject, spec.values.split())}')
        return payload | {spec.matcher: subject}

    def bash(self, command: str, *, after: bool = False, **fields: Any) -> Payload:
        fields.setdefault("tool_input", {"command": command})
        return self.event(tool_event(after), **fields)

    def prompt(self, text: str, **fields: Any) -> Payload:
        return self.event("UserPromptSubmit", prompt=text, **fields)

    def stop(self, *, active: bool = False, **fields: Any) -> Payload:
        fields.setdefault("stop_hook_active", active)
        return self.event("Stop", **fields)

    def start(self, source: str = "startup", **fields: Any) -> Payload:
        capture = f"SessionStart.{source}"
        return self.event(capture if capture in self.captures() else "SessionStart", source=source, **fields)

    def captures(self) -> list[str]:
        return sorted(path.stem for path in self._folder.glob("*.json"))

    def _load(self, name: str, cwd: str) -> Payload:
        text = (self._folder / f"{name}.json").read_text(encoding="utf-8")
        payload: Payload = json.loads(text.replace(f'"{self._captured_in}', json.dumps(cwd)[:-1]))
        return payload


def tool_event(after: bool) -> str:
    return "PostToolUse" if after else "PreToolUse"


def call_fields(payload: Payload) -> Payload:
    return {key: payload[key] for key in ("tool_input", "tool_response") if key in payload}
