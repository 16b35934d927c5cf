"""A short way to write a set-up, and to have it examined."""

import json
import os
from pathlib import Path

from hookline.agents.site import Site
from hookline.doctor.examination import examine
from hookline.system.places import Places

SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
ROOTS = {"claude": '"$CLAUDE_PROJECT_DIR"', "codex": '"$(git rev-parse --show-toplevel)"'}
SHEBANGS = {"sh": "#!/usr/bin/env bash\n", "py": "#!/usr/bin/env python3\n", "js": "#!/bin/sh\n"}


def group(command="true", matcher=None, **fields):
    handler = {"type": "command", "command": command} | fields
    return {"hooks": [handler]} | ({} if matcher is None else {"matcher": matcher})


def settings(hooks, agent="claude", **others):
    return {SETTINGS[agent]: json.dumps({"hooks": hooks} | others, indent=2, ensure_ascii=False)}


def inline(on, command="true", agent="claude", **fields):
    """`on` is an event, and perhaps a matcher after a space."""
    event, _, matcher = on.partition(" ")
    return settings({event: [group(command, matcher or None, **fields)]}, agent)


def script(on, kind, text, agent="claude", **fields):
    path = f"hooks/hook.{kind}"
    command = f"{ROOTS[agent]}/{path}"
    if kind == "js":
        return inline(on, f"node {command}", agent, **fields) | {path: text}
    imports = "import json, os, re, subprocess, sys\n" * (kind == "py")
    return inline(on, command, agent, **fields) | {path: SHEBANGS[kind] + imports + text}


def write(project, home, files):
    """A file that starts with #! is made executable, unless its name ends in a dash, which is left off."""
    for name, text in files.items():
        path = Path(home, name[2:]) if name.startswith("~/") else Path(project, name.removesuffix("-"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.replace("<project>", str(project)).encode())
        path.chmod(0o755 if "#!" in text[:20] and not name.endswith("-") else 0o644)


def findings(project, home, start=""):
    """The examination finds the programs that the examples name, whatever this machine has."""
    tools = Path(home, "bin")
    tools.mkdir(parents=True, exist_ok=True)
    for name in ("jq", "node", "python3"):
        (tools / name).touch(0o755)
    site = Site.at(os.path.join(project, start), {"HOME": str(home), "PATH": f"{tools}:/usr/bin:/bin"})
    site = site._replace(managed={agent: f"{home}/etc/{agent}" for agent in SETTINGS})
    return examine(site, Places(str(home), f"{home}/state", f"{home}/config")).findings


def faults(project, home, start=""):
    return {each.code for each in findings(project, home, start) if each.severity != "note"}
