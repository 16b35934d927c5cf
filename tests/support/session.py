"""Plays an agent's session through the installed hook: each call is announced, really made, and then reported."""

import json
import os
import time


class Session:
    def __init__(self, world, agent="claude", name=None, cwd=None, start=True):
        self.world, self.agent, self.cwd = world, agent, world.project / (cwd or "")
        self.id = name or os.urandom(8).hex()
        if start:
            self.fire("SessionStart.startup" if agent == "claude" else "SessionStart")
            self.prompt()

    def fire(self, name, **fields):
        return self.world.fire(self.agent, name, **{"cwd": self.cwd, "session": self.id} | fields)

    def prompt(self, text="go"):
        return self.fire("UserPromptSubmit", prompt=text)

    def stop(self, **fields):
        return self.fire("Stop", **fields)

    def ask(self, command, **fields):
        """Only the event before a shell command."""
        return self.world.before_shell(command, self.agent, **{"cwd": self.cwd, "session": self.id} | fields)

    def begin(self, command, **fields):
        """Announce a shell command. Returns the function that reports its end."""
        call = {"tool_input": {"command": command}, "tool_use_id": os.urandom(6).hex()} | fields
        reply = self.ask(command, **call)
        assert reply.decision == "pass", reply.reason
        began = time.monotonic()

        def end(failed=False, **more):
            if self.agent == "codex":
                return self.fire("PostToolUse", **call)
            timing = {"duration_ms": round((time.monotonic() - began) * 1000)} | more
            return self.fire("PostToolUseFailure.Bash" if failed else "PostToolUse.Bash", **call, **timing)

        return end

    def shell(self, command, **fields):
        end = self.begin(command, **fields)
        return end(self.world.run("bash", "-c", command, cwd=self.cwd, check=False).returncode != 0)

    def script(self, command, **fields):
        """Run a command from a script, so that the command line does not show what it writes."""
        path = self.world.write(self.world.tmp / f"{os.urandom(4).hex()}.sh", f"#!/bin/bash\n{command}\n")
        path.chmod(0o755)
        return self.shell(str(path), **fields)

    def edit(self, path, text, **fields):
        path = self.cwd / path
        if self.agent == "claude":
            tool, arguments = "Write", {"file_path": str(path), "content": text}
        else:
            tool, arguments = "apply_patch", {"command": f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n"}
        call = {"tool_input": arguments, "tool_use_id": os.urandom(6).hex()} | fields
        assert (reply := self.fire(f"PreToolUse.{tool}", **call)).decision == "pass", reply.reason
        self.world.write(path, text)
        return self.fire(f"PostToolUse.{tool}", **call)

    def owners(self):
        return {row["path"]: row["owner"] for row in self.world.rows("changes", "--session", self.id, cwd=self.cwd)}


def rule(name="check", **keys):
    """A [[rule]] table. JSON's strings, numbers and lists are TOML's too."""
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in ({"name": name} | keys).items())
    return f"[[rule]]\n{''.join(lines)}\n"


def open_gates(world):
    """What `hookline status --check` lists: each rule's name and state."""
    done = world.hookline("status", "--check", "--json", check=False)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == (1 if rows else 0), done.stderr
    return [(row["rule"], row["state"]) for row in rows]
