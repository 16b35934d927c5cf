"""Drive an agent's terminal UI with tmux, against the scripted model. Only there can a user interrupt a turn."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager

from tests.support.more_agents import opencode_command
from tests.support.rig import claude_command, codex_command

_READY = {"claude": "shortcuts", "codex": "Ask Codex", "opencode": "Ask anything"}
_NO_MODEL_OFFER = 'notice.model_migrations={"gpt-5.5"="gpt-6-sol"}'


class Terminal:
    def __init__(self, socket, env, requests):
        self._socket, self._env = socket, env
        self.requests = requests

    def tmux(self, *args, check=True):
        argv = ["tmux", "-u", "-f", "/dev/null", "-S", self._socket, *args]
        return subprocess.run(argv, env=self._env, capture_output=True, text=True, check=check).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p", "-J")

    def press(self, key):
        self.tmux("send-keys", key)

    def type(self, text):
        self.tmux("send-keys", "-l", text)
        self.wait_for(lambda: text in self.screen())
        time.sleep(0.3)  # An Enter that comes at once is taken for a part of pasted text.
        self.press("Enter")

    def model_saw(self, text):
        return bool(self.requests) and text in json.dumps(self.requests[-1], ensure_ascii=False)

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, f"it never came true. The screen shows:\n{self.screen()}"
            time.sleep(0.1)


@contextmanager
def terminal(world, agent, script):
    """The agent, started in the project and ready for a prompt."""
    if agent == "claude":
        _skip_onboarding(world)
        command = claude_command(world.env | {"CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false"}, script, "Bash,Write")
    elif agent == "opencode":
        command = opencode_command(world.project, world.env, script)
    else:
        command = codex_command(world.project, world.env, script, "danger-full-access", "gpt-5.5")
    # A socket's path must be short, so it is not in the test's own folder.
    with command as (argv, env, requests), tempfile.TemporaryDirectory() as folder:
        if agent == "codex":
            argv += ["-c", "check_for_update_on_startup=false", "-c", _NO_MODEL_OFFER]
        ui = Terminal(f"{folder}/tmux", env, requests)
        ui.tmux("new-session", "-d", "-x", "160", "-y", "50", "-c", world.project, *argv)
        try:
            ui.wait_for(lambda: _READY[agent] in ui.screen())
            yield ui
        finally:
            pid = ui.tmux("display-message", "-p", "#{pane_pid}", check=False).strip()
            ui.tmux("kill-server", check=False)
            deadline = time.monotonic() + 10
            while pid and os.path.exists(f"/proc/{pid}/cwd") and time.monotonic() < deadline:
                time.sleep(0.05)  # Its last hooks could otherwise start a resident after the test.


def _skip_onboarding(world):
    settings = {
        "hasCompletedOnboarding": True,
        "theme": "dark",
        "customApiKeyResponses": {"approved": ["test-key"]},
        "projects": {str(world.project): {"hasTrustDialogAccepted": True}},
    }
    world.write(world.home / ".claude.json", json.dumps(settings))
