"""Journals for the views to read, made from captured payloads by the real recorder, at times that a test chooses."""

import json
import os
import pty
import re
import subprocess
import time
from itertools import count

from hookline.agents import AGENTS
from hookline.git import find_repo
from hookline.model.answer import Answer, RuleResult
from hookline.model.change import NOTHING, Evidence, Kept, RecordedChange, Version
from hookline.storage import Journal
from hookline.storage.record import Recorder
from tests.support.world import HOOKLINE

HOSTILE = "<img src=x onerror=alert(1)></script><!-- [red]\x1b]0;title\x07\x1b[2J\x9b1m\u202e"


class Stored:
    def __init__(self, world):
        self.world = world
        self.journal = Journal(world.places.journal)
        self.time = time.time() - 3600
        self._numbers = count()

    def event(self, name, agent="claude", firings=(), after=1, changes=(), **fields):
        self.time += after
        event = AGENTS[agent].parse("", json.dumps(self.world.payload(agent, name, **fields)).encode(), {})
        recorder = Recorder(f"uid-{next(self._numbers)}", self.time, find_repo(event.cwd))
        rows = list(recorder.instruction_loads(event, AGENTS[agent].loaded_instructions(event, self.world.env)))
        if event.name != "InstructionsLoaded":
            rows += recorder.event(event, firings, 0.5, changes)
        self.journal.write(*rows)

    def call(self, command, end="PostToolUse.Bash", firings=(), changes=(), **fields):
        fields = {"tool_input": {"command": command}, "tool_use_id": f"call-{next(self._numbers)}"} | fields
        self.event("PreToolUse.Bash", firings=firings, **fields)
        if end:
            self.event(end, changes=changes, **fields | {"after": 1})

    def blocked(self, command, reason="It would discard work.", **fields):
        self.call(command, None, [RuleResult("guard", Answer("block", reason))], **fields)

    def change(self, path, before, after, evidence=Evidence.ALONE):
        """A change by the history's call 7. `before` and `after` are a content's id, "" for no file, or a Version."""
        old, new = (
            Version(0o100644, each, 1) if isinstance(each, str) and each else each or NOTHING
            for each in (before, after)
        )
        root = str(self.world.project)
        what = (f"{root}/{path}", self.time, old, Kept.COPY, new, False, "")
        return RecordedChange(1, root, *what, 7, "session-1", "claude", evidence)

    def load(self, path, reason="session_start", **fields):
        path = str(self.world.project / path)
        self.event("InstructionsLoaded.session_start", file_path=path, load_reason=reason, **fields)


def in_terminal(world, *args, columns=80):
    """What a command prints to a terminal, less its own colours."""
    ours, theirs = pty.openpty()
    env = world.env | {"COLUMNS": str(columns), "TERM": "xterm"}
    with subprocess.Popen([*HOOKLINE, *map(str, args)], cwd=world.project, env=env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        output = b""
        try:
            while piece := os.read(ours, 1 << 16):
                output += piece
        except OSError:
            pass  # how Linux says that the other end has closed
    os.close(ours)
    return re.sub(r"\x1b\[[0-9;]*m", "", output.decode()).replace("\r\n", "\n")


def is_inert(text):
    return text.replace("\n", "").isprintable()
