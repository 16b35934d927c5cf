"""For each agent, a player that speaks its protocol to the handlers that `hookline init` wrote into its settings."""

import json
import os
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from tests.support.world import Reply


class Heard(NamedTuple):
    """What the agent makes of a hook's answer."""

    stopped: bool
    model: str
    user: str


class Player:
    """Subclasses give `settings`, `own_settings`, `credentials`, `handler`, `payload`, `hear` and `read_output`."""

    can_ask = False
    hides_output = True
    """If not, the subclass gives `hear_output` in place of `read_output`."""

    def __init__(self, world, cwd=None):
        self.world, self.cwd, self.session = world, cwd or world.project, os.urandom(8).hex()

    @property
    def users_file(self):
        """Where `own_settings` stand. Most agents keep them in one file with hookline's handlers."""
        return self.settings

    def send(self, step, *arguments, call=""):
        event, payload = self.payload(step, call or os.urandom(6).hex(), *arguments)
        return self.send_raw(event, payload)

    def hear_soon(self, step, *arguments):
        """Where the step's own event can carry no text, this also has what comes after the next call."""
        return self.send(step, *arguments)

    def send_raw(self, event, payload):
        return self.hear(self.call_hook(event, payload))

    def call_hook(self, event, payload):
        done = self.world.run("/bin/sh", "-c", self.handler(event), stdin=payload, cwd=self.cwd)
        assert done.stderr == ""
        return done.stdout

    def begin(self):
        self.send("start")
        self.send("prompt", "go")
        return self

    def shell(self, command):
        """Announce a command, run it, and report its end."""
        call = os.urandom(6).hex()
        assert not (heard := self.send("before shell", command, call=call)).stopped, heard
        self.world.run("bash", "-c", command, cwd=self.cwd)
        return self.send("after shell", command, call=call)

    def edit(self, name, text):
        call, path = os.urandom(6).hex(), str(self.cwd / name)
        assert not (heard := self.send("before edit", path, call=call)).stopped, heard
        self.world.write(path, text)
        return self.send("after edit", path, call=call)


class JsonPlayer(Player):
    own_settings = '{\n  "description": "自分の設定"\n}\n'

    def handler(self, event):
        groups = json.loads(self.settings.read_text())["hooks"][event]
        return next(hook["command"] for group in groups for hook in group["hooks"] if "hookline" in hook["command"])

    def payload(self, step, call, *arguments):
        name, fields = self.captured(step, *arguments)
        payload = self.world.payload(self.name, name, self.cwd, self.session, tool_use_id=call, **fields)
        return payload["hook_event_name"], json.dumps(payload)

    def after_printing(self, result):
        event, payload = self.payload("after shell", os.urandom(6).hex(), "./script")
        return Reply(0, self.call_hook(event, json.dumps(json.loads(payload) | {"tool_response": result})), "")

    def hear(self, stdout):
        reply = Reply(0, stdout, "")
        return Heard(reply.decision != "pass", reply.reason + reply.context, reply.message)


class Claude(JsonPlayer):
    name = "claude"
    can_ask = True
    credentials = ".claude/.credentials.json"

    @property
    def settings(self):
        return self.world.project / ".claude/settings.local.json"

    def read_output(self, printed):
        """What the model reads of a command that printed this."""
        result = {"stdout": printed, "stderr": "", "interrupted": False}
        return self.after_printing(result).specific.get("updatedToolOutput", result)["stdout"]

    def captured(self, step, subject="", tool=""):
        when = "PreToolUse" if step.startswith("before") else "PostToolUse"
        return {
            "start": ("SessionStart.startup", {}),
            "prompt": ("UserPromptSubmit", {"prompt": subject}),
            "stop": ("Stop", {}),
            "shell": (f"{when}.Bash", {"tool_input": {"command": subject}}),
            "edit": (f"{when}.Write", {"tool_input": {"file_path": subject, "content": "x"}}),
            "read": (f"{when}.Read", {"tool_input": {"file_path": subject}}),
            "other": (f"{when}.Bash", {"tool_name": tool, "tool_input": {"command": subject}}),
        }[step.split()[-1]]


class Codex(JsonPlayer):
    name = "codex"
    credentials = ".codex/auth.json"

    @property
    def settings(self):
        return self.world.home / ".codex/hooks.json"

    def read_output(self, printed):
        reply = self.after_printing(printed)
        return reply.reason if reply.decision == "block" else printed

    def captured(self, step, subject="", tool=""):
        when = "PreToolUse" if step.startswith("before") else "PostToolUse"
        patch = f"*** Begin Patch\n*** Add File: {subject}\n+x\n*** End Patch\n"
        return {
            "start": ("SessionStart", {}),
            "prompt": ("UserPromptSubmit", {"prompt": subject}),
            "stop": ("Stop", {}),
            "shell": (when, {"tool_input": {"command": subject}}),
            "edit": (f"{when}.apply_patch", {"tool_input": {"command": patch}}),
            "read": (when, {"tool_name": "view_image", "tool_input": {"path": subject}}),
            "other": (when, {"tool_name": tool, "tool_input": {"command": subject}}),
        }[step.split()[-1]]


class MadeUp(Player):
    name = "madeup"
    credentials = ".madeup/login"
    own_settings = "boot -> echo 自分の設定\n"

    @property
    def settings(self):
        return self.world.home / ".madeup/triggers.txt"

    def handler(self, event):
        lines = (line.split(" -> ", 1) for line in self.settings.read_text().splitlines())
        return next(command for name, command in lines if name == event and "hookline" in command)

    def payload(self, step, call, subject="", tool=""):
        fields = {"chat": self.session, "folder": str(self.cwd)}
        if step == "prompt":
            return "heard", urlencode(fields | {"words": subject})
        if step in ("start", "stop"):
            return {"start": "boot", "stop": "rest"}[step], urlencode(fields)
        when, kind = step.split()
        verb = {"shell": "terminal", "edit": "save", "read": "open", "other": tool}[kind]
        event = "will.act" if when == "before" else "did.act"
        return event, urlencode(fields | {"verb": verb, "object": subject, "number": call})

    def read_output(self, printed):
        event, payload = self.payload("after shell", os.urandom(6).hex(), "./script")
        stdout = self.call_hook(event, f"{payload}&{urlencode({'echo': printed})}")
        return dict(parse_qsl(stdout)).get("instead", printed)

    def hear(self, stdout):
        fields = dict(parse_qsl(stdout, strict_parsing=True))
        return Heard(fields.get("verdict") == "halt", fields.get("brain", ""), fields.get("screen", ""))
