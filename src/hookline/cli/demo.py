"""Everything shown here is what the installed command really answers, in a home and a repository made for it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click

from hookline.agents.installing import hook_command
from hookline.cli.common import say
from hookline.errors import HooklineError
from hookline.resident import control
from hookline.simulate import events, outcome
from hookline.system import processes
from hookline.system.places import Places

_CONFIG = """\
[env]
dotenv = true

[[rule]]
name = "tone"
on = "prompt"
say = "結論から書いてください。"

[[rule]]
name = "no-tabs"
on = ["edit", "push"]
paths = ["*.py"]
run = "! grep -n $'\\\\t' {files}"

[[rule]]
name = "changelog"
on = "stop"
paths = ["src/**"]
require_change = ["CHANGELOG.md"]

[[rule]]
name = "freeze"
on = "tool"
call = "rules.py:no_deploys"
"""
_FILES = {
    "hookline.toml": _CONFIG,
    "rules.py": 'from hookline import block\n\ndef no_deploys(event):\n    if event.runs("kubectl apply"):\n'
    '        return block("Deploys are frozen until Monday.")\n',
    "src/app.py": "print('hello')\n",
    "CHANGELOG.md": "# Changes\n",
    "web/.env": "API_URL=http://localhost:3000\n",
    ".gitignore": ".env\n",
    "tidy.sh": "rm notes.md\n",
}
_NOTES = "The only copy of an idea.\n"
_BROKEN_HOOK = {
    "hooks": {"PreToolUse": [{"matcher": "bash", "hooks": [{"type": "command", "command": "echo No >&2; exit 1"}]}]}
}
_COLOURS = {"block": "red", "ask": "yellow", "pass": "green"}


@click.command()
@click.option("--keep", is_flag=True, help="Leave the scratch folder in place, to look around.")
def command(keep: bool) -> None:
    """Show hookline at work in a scratch home and repository. It needs no agent or account."""
    with tempfile.TemporaryDirectory(prefix="hookline-demo-") as folder:
        demo = _Demo(Path(tempfile.mkdtemp(prefix="hookline-demo-") if keep else folder).resolve())
        try:
            _play(demo)
        finally:
            demo.close()
    say(f"\nThe scratch folder is {demo.project.parent}." if keep else "\nThe scratch folder is gone again.")
    say("To begin, run `hookline init` in a repository of your own.", bold=True)


def _play(demo: "_Demo") -> None:
    _heading("A scratch repository with this hookline.toml")
    say(_CONFIG.rstrip())
    demo.show("init", "--agent", "claude", "--agent", "codex", "--yes")

    _heading("A session starts, in a fresh Python. From then on the resident answers")
    demo.fire("claude", "start", label="(the session starts)")
    demo.wait_for_resident()
    demo.fire("claude", "prompt", "Tidy up the project")

    _heading("A script deletes notes that git never had. hookline made a copy first")
    (demo.project / "notes.md").write_text(_NOTES)
    demo.fire("claude", "bash", "sh tidy.sh", tool_use_id="tidy-1")
    demo.run("sh", "tidy.sh")
    demo.fire("claude", "bash", "sh tidy.sh", label="(has run it)", after=True, tool_use_id="tidy-1")
    demo.show("undo")
    say("\n$ cat notes.md", bold=True)
    say(demo.run("cat", "notes.md").rstrip())

    _heading("The guard reads commands as the shell does")
    for line in ("git status", "echo 'never rm -rf /'", "cd src && git reset --hard", "sh -c 'rm -rf ~/Documents'"):
        demo.fire("claude", "bash", line)
    demo.fire("claude", "read", "web/.env", label="(reads web/.env)")
    demo.fire("codex", "bash", "git push --force origin main", session="session-b")

    _heading("A Python rule")
    demo.fire("claude", "bash", "sudo kubectl apply -f app.yaml")

    _heading("Gates on edit and push")
    demo.fire("claude", "edit", "src/app.py", label="(is about to edit src/app.py)", tool_use_id="edit-1")
    (demo.project / "src/app.py").write_text("if True:\n\tprint('hello')\n")
    demo.fire("claude", "edit", "src/app.py", label="(has edited it)", after=True, tool_use_id="edit-1")
    demo.fire("claude", "bash", "git commit -am 'Greet' && git push")

    _heading("Two sessions share the folder. Only the one that edited is blocked")
    demo.fire("codex", "stop", label="(wants to finish)", session="session-b")
    demo.fire("claude", "stop", label="(wants to finish)")
    demo.show("changes")

    _heading("The environment follows the directory")
    demo.show("env", cwd="web")

    _heading("The doctor, on a hand-written hook that looks fine")
    (demo.project / ".claude/settings.json").write_text(json.dumps(_BROKEN_HOOK, indent=2))
    demo.show("doctor", "--agent", "claude", check=False)

    _heading("And the record")
    demo.show("log")


def _heading(text: str) -> None:
    say(f"\n== {text}", bold=True, fg="cyan")


class _Demo:
    def __init__(self, folder: Path) -> None:
        self.project, home = folder / "my project", folder / "home"
        self._places = Places(str(home), f"{home}/state/hookline", f"{home}/config/hookline")
        self._env = {name: os.environ[name] for name in ("PATH", "TERM", "LANG", "NO_COLOR") if name in os.environ}
        self._env |= {"HOME": str(home), "XDG_STATE_HOME": f"{home}/state", "XDG_CONFIG_HOME": f"{home}/config"}
        home.mkdir()
        for name, text in _FILES.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text, encoding="utf-8")
        author = ("-c", "user.name=demo", "-c", "user.email=demo@example.com")
        for arguments in (("init", "-q"), ("add", "-A"), (*author, "commit", "-qm", "Begin")):
            self.run("git", *arguments)

    def run(self, *argv: str) -> str:
        return subprocess.run(argv, cwd=self.project, env=self._env, check=True, capture_output=True, text=True).stdout

    def show(self, *arguments: str, cwd: str = "", check: bool = True) -> None:
        say(f"\n$ {f'cd {cwd} && ' if cwd else ''}hookline {' '.join(arguments)}", bold=True)
        argv = [sys.executable, "-P", "-m", "hookline", *arguments]
        if subprocess.run(argv, cwd=self.project / cwd, env=self._env, stdin=subprocess.DEVNULL).returncode and check:
            raise HooklineError(f"`hookline {arguments[0]}` failed in the demo.")

    def fire(
        self, agent: str, kind: str, *arguments: str, label: str = "", session: str = "session-a", **fields: Any
    ) -> None:
        payload = getattr(events, kind)(agent, *arguments, cwd=str(self.project), session=session, **fields)
        name = payload["hook_event_name"]
        hook = ["/bin/sh", "-c", hook_command(agent, name)]
        began = time.perf_counter()
        done = subprocess.run(
            hook, cwd=self.project, env=self._env, input=json.dumps(payload), capture_output=True, text=True
        )
        ms = (time.perf_counter() - began) * 1000
        result = outcome(agent, name, (done.returncode, done.stdout, done.stderr))
        click.secho(f"{result.decision:<6}", fg=_COLOURS[result.decision], bold=True, nl=False)
        say(f"{ms:6.1f} ms  {agent:<7}{label or arguments[0]}")
        for audience, text in (
            ("model", result.model),
            ("user", result.person if result.decision != "block" else ""),
        ):
            if text:
                say(f"{'':17}to the {audience}: " + text.replace("\n", f"\n{'':19}"), dim=True)

    def wait_for_resident(self) -> None:
        deadline = time.monotonic() + 5
        while not control.running(self._places) and time.monotonic() < deadline:
            time.sleep(0.02)

    def close(self) -> None:
        pid, deadline = control.running(self._places), time.monotonic() + 1
        control.stop(self._places)
        while pid and processes.is_running(pid) and time.monotonic() < deadline:
            time.sleep(0.02)
