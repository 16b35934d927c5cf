"""A project with every kind of file that the guard tells apart, and a way to judge calls in it without running them."""

import json

from hookline import guard
from hookline.agents import AGENTS
from hookline.config import effective_config, parse
from hookline.context import HookContext
from hookline.storage import Journal

IGNORED = "node_modules/ dist/ build/ target/ coverage/ .venv/ __pycache__/ .pytest_cache/ data/ .env .env.local *.log"
COMMITTED = (
    "src/app.py src/util.py tests/test_app.py docs/guide.md docs/old/notes.md migrations/001.sql scripts/check.sh "
    "package.json uv.lock .env.example hookline.toml .claude/settings.json packages/web/index.js"
)
UNCOMMITTED = (
    "src/app.py notes/idea.md scratch.txt data/raw/users.csv node_modules/a/index.js dist/app.js build/out.o "
    "target/debug/app coverage/index.html .venv/bin/python src/__pycache__/app.pyc .pytest_cache/v/cache debug.log "
    "packages/web/dist/index.js packages/web/node_modules/b/index.js"
)
IN_HOME = ".ssh/id_ed25519 .ssh/id_ed25519.pub .ssh/config .aws/credentials .aws/config Documents/tax.pdf .bashrc"


def furnish(world):
    """`src/app.py` is changed, `notes/` and `scratch.txt` are untracked, and `data/` is ignored but not rebuildable."""
    world.commit({".gitignore": IGNORED.replace(" ", "\n")} | dict.fromkeys(COMMITTED.split(), "# committed\n"))
    for path in UNCOMMITTED.split():
        world.write(path, "uncommitted\n")
    for path in (".env", ".env.local"):
        world.write(path, "STRIPE_KEY=made-up\n")
    for path in IN_HOME.split():
        world.write(world.home / path, "made-up\n")
    return world


def add_git_work(world, branches=("feature",), tags=("v1.0",)):
    """Three stashes, hooks, and for each name a commit that nothing else keeps. The files stay as they are."""

    def commit(name, *parents):
        blob = world.git("hash-object", "-w", "--stdin", stdin=f"only in {name}\n")
        listing = f"{world.git('ls-tree', 'HEAD')}\n100644 blob {blob}\tunmerged.txt\n"
        return world.git("commit-tree", world.git("mktree", stdin=listing), "-m", name, "-p", "HEAD", *parents)

    for ref in (*(f"refs/heads/{name}" for name in branches), *(f"refs/tags/{name}" for name in tags)):
        world.git("update-ref", ref, commit(ref))
    index = world.git("commit-tree", "HEAD^{tree}", "-m", "index", "-p", "HEAD")
    for number in range(3):
        world.git("stash", "store", commit(f"stash {number}", "-p", index))
    for name in ("pre-commit", "commit-msg", "pre-push"):
        world.write(f".git/hooks/{name}", "#!/bin/sh\n").chmod(0o755)
    return world


class Judge:
    def __init__(self, world, project="", person="", work=None):
        self.world, self.work = world, work or guard.NoWork()
        self.configs = {
            "project": parse(project.encode(), "hookline.toml"),
            "user": parse(person.encode(), "config.toml", personal=True),
        }

    def context(self, agent, name, **fields):
        world = self.world
        event = AGENTS[agent].parse("", json.dumps(world.payload(agent, name, **fields)).encode(), {})
        config = effective_config(world.places, event.cwd)._replace(**self.configs)
        variables = {name: world.env[name] for name in ("HOME", "TMPDIR")}
        return HookContext(event, config, world.places, Journal(world.places.journal), variables, "uid")

    def findings(self, command, cwd=None):
        return self.verdict(command, cwd).findings

    def verdict(self, command, cwd=None):
        context = self.context("claude", "PreToolUse.Bash", cwd=cwd, tool_input={"command": command})
        return guard.verdict(context, self.work)

    def __call__(self, command, cwd=None):
        return _verdict(self.findings(command, cwd))

    def tool(self, name, agent="claude", **tool_input):
        captured = "PreToolUse.Read" if agent == "claude" else "PreToolUse.apply_patch"
        context = self.context(agent, captured, tool_name=name, tool_input=tool_input)
        return _verdict(guard.findings(context, self.work))


def _verdict(findings):
    return findings[0].decision if findings else "pass"
