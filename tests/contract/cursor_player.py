"""Plays Cursor. Its payloads are written from its documents, and were not captured."""

import json
import os

from hookline.agents.cursor.output import FOR_USER
from tests.contract.players import Heard, Player


class Cursor(Player):
    name = "cursor"
    credentials = ".cursor/auth.json"
    own_settings = (
        json.dumps({"version": 1, "hooks": {"stop": [{"command": "echo 自分の設定"}]}}, indent=2, ensure_ascii=False)
        + "\n"
    )
    hides_output = False

    @property
    def settings(self):
        return self.world.home / ".cursor/hooks.json"

    def handler(self, event):
        entries = json.loads(self.settings.read_text())["hooks"][event]
        return next(entry["command"] for entry in entries if "hookline" in entry["command"])

    def payload(self, step, call, subject="", tool=""):
        if step == "start":
            return self.documented("sessionStart", session_id=self.session)
        if step == "prompt":
            return self.documented("beforeSubmitPrompt", prompt=subject, attachments=[])
        if step == "stop":
            return self.documented("stop", status="completed", loop_count=0)
        when, kind = step.split()
        name, key = {
            "shell": ("Shell", "command"),
            "edit": ("Write", "file_path"),
            "read": ("Read", "file_path"),
            "other": (tool, "command"),
        }[kind]
        event = "preToolUse" if when == "before" else "postToolUse"
        return self.documented(event, tool_name=name, tool_input={key: subject}, tool_use_id=call, cwd=str(self.cwd))

    def documented(self, event, **fields):
        common = {
            "conversation_id": self.session,
            "generation_id": os.urandom(6).hex(),
            "hook_event_name": event,
            "workspace_roots": [str(self.cwd)],
            "transcript_path": None,
            "cursor_version": "3.0.0",
        }
        return event, json.dumps(common | fields)

    def hear_soon(self, step, *arguments):
        now, later = self.send(step, *arguments), self.shell("true")
        return Heard(now.stopped, now.model + later.model, now.user + later.user)

    def hear_output(self, printed):
        event, payload = self.payload("after shell", "call", "./script")
        return self.send_raw(event, json.dumps(json.loads(payload) | {"tool_output": printed}))

    def hear(self, stdout):
        answer = json.loads(stdout or "{}")
        context, _, passed_on = answer.get("additional_context", "").partition(FOR_USER)
        stopped = answer.get("permission") == "deny" or answer.get("continue") is False or "followup_message" in answer
        for_model = answer.get("agent_message", "") + answer.get("followup_message", "") + context.strip()
        return Heard(stopped, for_model, answer.get("user_message", "") + passed_on)
