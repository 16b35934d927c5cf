"""Plays OpenCode and its plugin: captured hook arguments go to the launcher that the installed plugin names."""

import json
import re
import shlex

from tests.contract.players import Heard, Player
from tests.support.world import captured


class OpenCode(Player):
    name = "opencode"
    credentials = ".local/share/opencode/auth.json"
    own_settings = "// 自分の設定\n"

    @property
    def settings(self):
        return self.world.home / ".config/opencode/plugins/hookline.js"

    @property
    def users_file(self):
        return self.settings.with_name("own.js")

    def handler(self, event):
        launcher = json.loads(re.search(r"\{ launcher, shellFiles \} = (.*);", self.settings.read_text())[1])[
            "launcher"
        ]
        return shlex.join([launcher, self.name, event, ""])

    def payload(self, step, call, subject="", tool=""):
        event, fields = self.fields(step, call, subject, tool)
        common = {"directory": str(self.cwd), "session": self.session, "lineage": [self.session]}
        return event, json.dumps(common | fields)

    def fields(self, step, call, subject, tool):
        if step == "start":
            return "session.start", {}
        if step == "stop":
            return "session.idle", {"turn": {"finish": "stop", "reply": subject}, "prompt": {"parts": [{}]}}
        if step == "prompt":
            fields = captured(self.name, "chat.message")
            fields["output"]["parts"][0]["text"] = subject
            return "chat.message", fields
        when, kind = step.split()
        name, arguments = {
            "shell": ("bash", {"command": subject}),
            "edit": ("write", {"filePath": subject, "content": "x"}),
            "read": ("read", {"filePath": subject}),
            "other": ("bash", {"command": subject}),
        }[kind]
        fields = captured(self.name, f"tool.execute.{when}.{name}")
        fields["input"] |= {"tool": tool or name, "callID": call}
        fields["output" if when == "before" else "input"]["args"] = arguments
        return f"tool.execute.{when}", fields

    def read_output(self, printed):
        event, payload = self.payload("after shell", "call", "./script")
        fields = json.loads(payload)
        fields["output"]["output"] = printed
        answer = json.loads(self.call_hook(event, json.dumps(fields)) or "{}")
        return answer.get("result", fields["output"])["output"]

    def hear(self, stdout):
        answer = json.loads(stdout or "{}")
        for_model = "".join(answer.get(key, "") for key in ("block", "prompt", "context"))
        return Heard("block" in answer or "prompt" in answer, for_model, answer.get("message", ""))
