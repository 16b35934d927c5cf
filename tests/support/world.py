"""A throwaway home and repository, with a cleared environment, in which the real commands run."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import hookline
from hookline.system.places import Places

PAYLOADS = Path(hookline.__file__).parent / "agents"
HOOKLINE = [sys.executable, "-P", "-m", "hookline"]
# Such as "reftable/sha256": how every repository keeps its refs and names its objects. See scripts/test-git-formats.
GIT_FORMAT = os.environ.get("HOOKLINE_TEST_GIT_FORMAT")


def captured(agent, name, **fields):
    """A payload that the real agent sent, with some fields replaced."""
    return json.loads((PAYLOADS / agent / "payloads" / f"{name}.json").read_text()) | fields


@dataclass
class Reply:
    """What the installed hook printed."""

    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout) if self.stdout.strip() else {}

    @property
    def specific(self):
        return self.json.get("hookSpecificOutput", {})

    @property
    def decision(self):
        given = self.specific.get("permissionDecision") or self.json.get("decision") or "pass"
        return "block" if given == "deny" or self.status == 2 else given

    @property
    def reason(self):
        return self.specific.get("permissionDecisionReason") or self.json.get("reason", "")

    @property
    def context(self):
        return self.specific.get("additionalContext", "")

    @property
    def message(self):
        return self.json.get("systemMessage", "")


class World:
    def __init__(self, base):
        self.base = Path(base).resolve()
        self.home = self.base / "home"
        self.tmp = self.base / "tmp"
        self.project = self.base / "my 案件"
        self.places = Places(str(self.home), f"{self.home}/.local/state/hookline", f"{self.home}/.config/hookline")
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "XDG_STATE_HOME": f"{self.home}/.local/state",
            "XDG_CONFIG_HOME": f"{self.home}/.config",
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        for folder in (self.home, self.tmp, self.project):
            folder.mkdir(parents=True)
        self.write(self.home / ".gitconfig", "[user]\nname = test\nemail = test@example.com\n[gc]\nauto = 0\n")
        self._make_repository()

    def _make_repository(self):
        if GIT_FORMAT:
            refs, objects = GIT_FORMAT.split("/")
            self.env["PATH"] = f"{Path(shutil.which('git')).parent}:{self.env['PATH']}"
            self.env |= {"GIT_DEFAULT_REF_FORMAT": refs, "GIT_DEFAULT_HASH": objects}
        self.git("init", "-q", "-b", "main", "--template=")
        if GIT_FORMAT:
            made = self.git("rev-parse", "--show-ref-format", "--show-object-format").replace("\n", "/")
            assert made == GIT_FORMAT, f"{self.git('--version')} did not make a {GIT_FORMAT} repository"
        self.commit({"README.md": "# project\n"})

    def write(self, path, text):
        """The path is absolute, or relative to the project."""
        path = self.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def run(self, *argv, cwd=None, env=None, stdin="", check=True, timeout=60):
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=self.project / (cwd or ""),
            env=self.env | (env or {}),
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            timeout=timeout,
        )
        done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
        assert not check or done.returncode == 0, f"{argv} exited {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def commit(self, files, cwd=None, message="change"):
        for path, text in files.items():
            self.write(Path(cwd or "", path), text)
        self.git("add", "-f", "--", *files, cwd=cwd)
        self.git("commit", "-qm", message, cwd=cwd)

    def worktree(self, name="other tree"):
        self.git("worktree", "add", "-q", "-b", name.replace(" ", "-"), self.base / name)
        return self.base / name

    def hookline(self, *args, **options):
        return self.run(*HOOKLINE, *args, **options)

    def rows(self, *args, **options):
        return [json.loads(line) for line in self.hookline(*args, "--json", **options).stdout.splitlines()]

    def init(self, config="", *args):
        """Commit a hookline.toml, and wire both agents."""
        self.commit({"hookline.toml": config})
        return self.hookline("init", "--agent", "claude", "--agent", "codex", *args)

    def installed_command(self, agent, event):
        path = self.project / ".claude/settings.local.json" if agent == "claude" else self.home / ".codex/hooks.json"
        hooks = json.loads(path.read_text())["hooks"]
        groups = hooks.get(event) or hooks["PreCompact" if agent == "codex" else "SubagentStart"]
        return next(hook["command"] for group in groups for hook in group["hooks"] if "hookline" in hook["command"])

    def payload(self, agent, name, cwd=None, session="session-1", **fields):
        return captured(agent, name, cwd=str(self.project / (cwd or "")), session_id=session, **fields)

    def fire(self, agent, name, *, env=None, **fields):
        """Send a captured payload, such as "PreToolUse.Edit", through the command that `init` installed."""
        payload = self.payload(agent, name, **fields)
        return self.send(agent, payload["hook_event_name"], json.dumps(payload, ensure_ascii=False) + "\n", env=env)

    def send(self, agent, event, payload, env=None, cwd=None):
        command = self.installed_command(agent, event)
        done = self.run("/bin/sh", "-c", command, stdin=payload, env=env, cwd=cwd, check=False)
        return Reply(done.returncode, done.stdout, done.stderr)

    def before_shell(self, command, agent="claude", **fields):
        name = "PreToolUse.Bash" if agent == "claude" else "PreToolUse"
        return self.fire(
            agent, name, **{"tool_input": {"command": command}, "tool_use_id": os.urandom(6).hex()} | fields
        )

    def resident_pid(self):
        try:
            pid = int(Path(self.places.resident).read_text().split()[3])
        except (FileNotFoundError, NotADirectoryError):
            return None
        return pid if pid in self.own_processes() else None

    def warm(self):
        """Start the resident, and wait for it."""
        deadline = time.monotonic() + 30
        while not (pid := self.resident_pid()):
            assert time.monotonic() < deadline, "the resident did not start"
            self.fire("codex", "PreModelRequest")
            time.sleep(0.1)
        return pid

    def own_processes(self):
        """Residents and their workers, which name this world's state directory in their arguments."""
        listing = subprocess.run(["ps", "-eww", "-o", "pid=,args="], capture_output=True).stdout
        mark = os.fsencode(self.places.state)
        return [int(line.split()[0]) for line in listing.splitlines() if mark in line and b"hookline." in line]

    def close(self):
        while os.path.exists(self.places.launcher) or os.path.exists(self.places.state):
            if not (pids := self.own_processes()):
                break
            for pid in pids:
                try:
                    os.kill(pid, signal.SIGKILL)
                except ProcessLookupError:
                    continue


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
