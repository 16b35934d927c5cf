"""Each example is copied into a scratch repository, and really run."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.session import Session

EXAMPLES = Path(__file__).parents[2] / "examples"


def adopt(world, name, files=()):
    shutil.copytree(EXAMPLES / name, world.project, dirs_exist_ok=True)
    for path, text in dict(files).items():
        world.write(path, text)
    world.git("add", "-A")
    world.git("commit", "-qm", "Adopt the example")
    world.hookline("init", "--agent", "claude", "--agent", "codex")


def test_a_python_project(world, agent):
    adopt(world, "python-project", {".gitignore": ".venv\n__pycache__\n"})
    world.write(".venv/pyvenv.cfg", "")
    (world.project / ".venv/bin").mkdir()
    for program in ("python", "ruff", "pytest"):
        (world.project / ".venv/bin" / program).symlink_to(Path(sys.executable).with_name(program))
    session = Session(world, agent)
    assert "uv add" in session.ask("python -m pip install requests").reason
    session.edit("test_a.py", "import os\ndef test_a( ): assert 1==2\n")
    assert "assert 1 == 2" in (world.project / "test_a.py").read_text()
    reason = session.stop().reason
    assert "F401" in reason and "1 failed" in reason
    session.edit("test_a.py", "def test_a(): pass\n")
    assert session.stop().stdout == ""


@pytest.mark.tools
def test_a_node_monorepo(world):
    package = '{"name": "%s", "version": "1.0.0", "scripts": {"test": "node src/index.js"}}'
    files = {f"packages/{name}/package.json": package % name for name in ("api", "web")}
    files |= {"package.json": '{"workspaces": ["packages/*"]}', ".gitignore": "node_modules\n"}
    files |= {"packages/api/src/index.js": "throw 'api is broken'"}
    world.env |= {"PATH": f"{os.path.dirname(shutil.which('npm'))}:{world.env['PATH']}", "npm_config_offline": "true"}
    for path, text in files.items():
        world.write(path, text)
    world.run("npm", "install", "--package-lock-only", "--no-audit")
    adopt(world, "node-monorepo")
    session = Session(world, cwd=world.worktree())
    session.edit("packages/web/src/index.js", "throw 'web is broken'")
    assert (session.cwd / "node_modules/web").exists()
    reason = session.stop().reason
    assert "web is broken" in reason and "api is broken" not in reason


def test_a_review_before_push(world):
    adopt(world, "review-before-push")
    reviewer = '#!/bin/sh\necho "$HOOKLINE_RULE" >> "$TMPDIR/reviews"\ngrep "^+.*/ 0" || echo PASS\n'
    world.write(world.tmp / "claude", reviewer).chmod(0o755)
    world.env["PATH"] = f"{world.tmp}:{world.env['PATH']}"
    world.git("switch", "-qc", "topic")
    world.commit({"a.py": "1 / 0\n"})
    assert "+1 / 0" in world.before_shell("git push -u origin topic").reason
    world.commit({"a.py": "1 / 2\n"})
    assert world.before_shell("git push -u origin topic").stdout == world.before_shell("gh pr create").stdout == ""
    assert (world.tmp / "reviews").read_text() == "review\n" * 2


def test_parallel_sessions(world):
    adopt(world, "parallel-sessions")
    one, other = Session(world), Session(world, "codex")
    one.edit("src/a.py", "1")
    other.edit("src/b.py", "1")
    other.edit("history/b.md", "1")
    assert other.stop().stdout == "" and "changed src/a.py, and not history/" in one.stop().reason


def test_a_python_rule_with_its_test(world):
    adopt(world, "python-rule")
    assert "6 passed" in world.run(sys.executable, "-m", "pytest", "-q").stdout
