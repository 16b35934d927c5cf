"""Plays Copilot CLI, with the payloads that it sent."""

import json
from datetime import UTC, datetime

from tests.contract.players import Heard, Player


class Copilot(Player):
    name = "copilot"
    credentials = ".copilot/config.json"
    own_settings = '{"version": 1, "hooks": {"Stop": [{"type": "command", "bash": "echo 自分の設定"}]}}\n'
    can_ask = True

    @property
    def settings(self):
        return self.world.home / ".copilot/hooks/hookline.json"

    @property
    def users_file(self):
        return self.settings.with_name("own.json")

    def handler(self, event):
        (handler,) = json.loads(self.settings.read_text())["hooks"][event]
        return handler["bash"]

    def payload(self, step, call, subject="", tool=""):
        before = step.startswith("before")
        when = "PreToolUse" if before else "PostToolUse"
        name, fields = {
            "start": ("SessionStart", {}),
            "prompt": ("UserPromptSubmit", {"prompt": subject}),
            "stop": ("Stop", {}),
            "shell": (f"{when}.Bash", {"tool_input": {"command": subject}}),
            "edit": (f"{when}.Write", {"tool_input": {"path": subject, "file_text": "x"}}),
            "read": ("PreToolUse.Read", {"tool_input": {"path": subject}}),
            # With a `command`, a tool that Copilot CLI does not have would show that another program is calling.
            "other": (f"{when}.Bash", {"tool_name": tool, "tool_input": {"input": subject}}),
        }[step.split()[-1]]
        return self.captured(name, **fields)

    def captured(self, name, **fields):
        payload = self.world.payload(self.name, name, self.cwd, self.session, timestamp=datetime.now(UTC).isoformat())
        return name.partition(".")[0], json.dumps(payload | fields)

    def read_output(self, printed):
        result = {"result_type": "success", "text_result_for_llm": printed}
        _, answer = read_lines(self.call_hook(*self.captured("PostToolUse.Bash", tool_result=result)))
        return answer.get("modifiedResult", {}).get("textResultForLlm", printed)

    def hear(self, stdout):
        message, answer = read_lines(stdout)
        for_model = "".join(answer.get(key, "") for key in ("permissionDecisionReason", "reason", "additionalContext"))
        return Heard("permissionDecision" in answer or "decision" in answer, for_model, message)


def read_lines(stdout):
    """What the user is shown, and the answer."""
    lines = [json.loads(line) for line in stdout.splitlines()]
    message = lines.pop(0)["message"] if lines and lines[0].get("type") == "progress" else ""
    (answer,) = lines or [{}]
    return message, answer
