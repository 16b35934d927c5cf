"""Plays Gemini CLI. Its payloads have no call id, and a stop block's reason comes back as a prompt."""

import json

from tests.contract.players import JsonPlayer


class Gemini(JsonPlayer):
    name = "gemini"
    credentials = ".gemini/oauth_creds.json"
    own_settings = '{\n  // 自分の設定\n  "ui": {}\n}\n'

    @property
    def settings(self):
        return self.world.home / ".gemini/settings.json"

    def handler(self, event):
        text = self.settings.read_text().replace("// 自分の設定", "")
        return json.loads(text)["hooks"][event][0]["hooks"][0]["command"]

    def send(self, step, *arguments, call=""):
        heard = super().send(step, *arguments, call=call)
        if step == "stop" and heard.stopped:
            super().send("prompt", heard.model)
        return heard

    def payload(self, step, call, subject="", tool=""):
        when = "BeforeTool" if step.startswith("before") else "AfterTool"
        name, fields = {
            "start": ("SessionStart", {}),
            "prompt": ("BeforeAgent", {"prompt": subject}),
            "stop": ("AfterAgent", {}),
            "shell": (f"{when}.run_shell_command", {"tool_input": {"command": subject}}),
            "edit": (f"{when}.write_file", {"tool_input": {"file_path": subject, "content": "x"}}),
            "read": (f"{when}.read_file", {"tool_input": {"file_path": subject}}),
            "other": (f"{when}.run_shell_command", {"tool_name": tool, "tool_input": {"command": subject}}),
        }[step.split()[-1]]
        payload = self.world.payload(self.name, name, self.cwd, self.session, **fields)
        return payload["hook_event_name"], json.dumps(payload)

    def read_output(self, printed):
        reply = self.after_printing({"llmContent": printed, "returnDisplay": printed})
        return reply.reason.partition("\n\n<hook_context>")[0] if reply.decision == "block" else printed
