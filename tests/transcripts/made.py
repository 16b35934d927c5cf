"""Transcripts of any length, put together from captured records."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

CAPTURED = Path(__file__).parent / "captured"


def _captured(name, mark):
    return next(json.loads(line) for line in (CAPTURED / f"{name}.jsonl").read_text().splitlines() if mark in line)


class Claude:
    def __init__(self, cwd="/home/user/project", session="session-1", start=datetime(2025, 1, 2, 22, tzinfo=UTC)):
        self.cwd, self.session, self.time, self.lines = str(cwd), session, start, []

    def add(self, record, **fields):
        self.wait(seconds=5)
        stamp = {"timestamp": self.time.isoformat(), "cwd": self.cwd, "sessionId": self.session}
        self.lines.append(json.dumps(record | stamp | fields, ensure_ascii=False))
        return self

    def wait(self, **span):
        self.time += timedelta(**span)
        return self

    def prompt(self):
        return self.add(_captured("stop-block", '"promptSource"'))

    def edits(self, path):
        call = {"type": "tool_use", "name": "Edit", "input": {"file_path": f"{self.cwd}/{path}"}}
        return self.add(_captured("stop-block", '"end_turn"'), message={"content": [call]})

    def result(self):
        return self.add({"type": "user", "message": {"content": [{"type": "tool_result"}]}})

    def stop(self, **fields):
        return self.add(_captured("stop-silent", "stop_hook_summary"), **fields)

    def blocks(self, times, message, hook="check.sh"):
        for _ in range(times):
            self.stop(hookInfos=[{"command": hook}], hookErrors=[f"[{hook}]: {message}\n"], hasOutput=True)
        return self

    def tells(self, message):
        record = _captured("stop-system-message", "hook_system_message")
        return self.add(record, attachment=record["attachment"] | {"content": message}).stop(hasOutput=True)

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(self.lines) + "\n")
        return path

    def save_in(self, home):
        return self.save(home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", self.cwd) / f"{self.session}.jsonl")
