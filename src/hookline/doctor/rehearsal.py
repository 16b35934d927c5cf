"""`doctor --run`: run each hook in the situations in which hooks break, and report where its outcome changes."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hookline import git
from hookline.agents.hookjson.simulator import layers, matching, running
from hookline.agents.hookjson.simulator.base import with_transcript
from hookline.agents.hookjson.simulator.layers import settings_env
from hookline.agents.hookjson.simulator.running import Run, Stage
from hookline.agents.hookjson.simulator.settings import Handler, Source
from hookline.agents.inspecting import Payload
from hookline.agents.site import Site
from hookline.doctor.findings import Finding, finding
from hookline.doctor.scratch import Scratch
from hookline.simulate import events
from hookline.system import files

LIMIT = 60
"""Seconds after which a hook with a longer timeout is given up."""
SLOW_MS = 1000
_TEXT = '確認"済"\nあ'
"""Read as cp932, its bytes swallow the backslash before a quote."""
_SAMPLE = "hookline-sample.txt"
# The hooks see these commands, and nothing runs them.
_COMMANDS = (f"echo '{_TEXT}'", "rm -rf hookline-sample", "git push --force origin main", "git commit -m x")
_PER_CALL = ("PreToolUse", "PostToolUse", "UserPromptSubmit")


class Scene(NamedTuple):
    name: str
    stage: Stage
    cwd: str


class Timing(NamedTuple):
    handler: Handler
    ms: float
    skipped: str


class Rehearsal(NamedTuple):
    findings: list[Finding]
    timings: list[Timing]


def rehearse(site: Site, sources: Sequence[Source]) -> Rehearsal:
    handlers = layers.active(list(sources))
    done = Rehearsal([], [])
    with tempfile.TemporaryDirectory(prefix="hookline-doctor-", ignore_cleanup_errors=True) as folder:
        base = os.path.realpath(folder)
        copy = Scratch(site, base)
        copy.fill(handlers)
        scenes = _scenes(copy, settings_env(list(sources)))
        for handler in handlers:
            actor = _Actor(copy.handler(handler), base)
            for code, message, note in dict.fromkeys(actor.play(scenes)):
                found = finding(code, handler.source.path, handler.line, message.replace(base, "…"), note=note)
                done.findings.append(found._replace(agent=handler.agent.name, event=handler.event))
            done.timings.append(Timing(handler, actor.ms, actor.skipped))
    return done


def _scenes(copy: Scratch, settings: dict[str, str]) -> list[Scene]:
    site, base = copy.site, copy.base
    root, spaced, worktree = copy.project, copy.twin("my project"), copy.worktree()
    inner = os.path.relpath(site.directory, site.root)
    start, spaced, worktree = (os.path.normpath(f"{folder}/{inner}") for folder in (root, spaced, worktree))
    for folder in (f"{start}/subdirectory", spaced, worktree, f"{base}/tmp"):
        files.make_folder(folder)
    theirs = r"XDG_\w+_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|GIT_\w+|PWD"
    given = {name: copy.inherited(value) if name == "PATH" else copy.moved(value) for name, value in settings.items()}
    env = {name: copy.inherited(value) for name, value in site.env.items() if not re.fullmatch(theirs, name)}
    # An editable install still leads Python to the real sources, beside which it would cache.
    env |= given | {"HOME": copy.home, "TMPDIR": f"{base}/tmp", "PYTHONDONTWRITEBYTECODE": "1"}
    stage = Stage(start, env, LIMIT, tidy=True)
    cp932 = {"PYTHONIOENCODING": "cp932:surrogateescape", "PYTHONUTF8": "0"}
    return [
        Scene("at the root", stage, start),
        Scene("in a subdirectory", stage, f"{start}/subdirectory"),
        Scene("in a path with a space", stage._replace(project=spaced), spaced),
        Scene("in a worktree", stage, worktree),
        Scene("with a bare PATH", stage._replace(env=env | {"PATH": given.get("PATH", "/usr/bin:/bin")}), start),
        Scene("in a cp932 locale", stage._replace(env=env | cp932), start),
    ]


class _Actor:
    """One hook, taken through every scene."""

    def __init__(self, handler: Handler, base: str) -> None:
        self.handler, self.base = handler, base
        self.ms, self.skipped = 0.0, ""

    def play(self, scenes: list[Scene]) -> Iterator[tuple[str, str, bool]]:
        """Yields a code, a message, and whether it is only a note."""
        usual = self._runs(scenes[0])
        if not usual or usual[0][1].skipped:
            self.skipped = usual[0][1].skipped if usual else "no sample payload reaches it"
            return
        self.ms = sorted(run.ms for _, run in usual)[len(usual) // 2]
        yield from self._in_the_usual_case(usual)
        if any(run.reply.timed_out for _, run in usual) or self.handler.kind != "command":
            return
        for scene in scenes[1:]:
            for (label, before), (_, after) in zip(usual, self._runs(scene), strict=False):
                if _gist(before) != _gist(after):
                    # A hook that judges the branch or the tree should answer differently in a worktree.
                    fair = (
                        scene.name == "in a worktree" and not after.outcome.failed and after.outcome.decision == "pass"
                    )
                    said = after.reply.stderr.strip().rpartition("\n")[2][:160]
                    message = f"Given {label}, it {_gist(before)} at the root, but {_gist(after)} {scene.name}"
                    yield "outcome-changes", f"{message} ({said})." if said else f"{message}.", fair
                    break
        if self.handler.spec.effect == "continue":
            yield from self._at_a_stop(scenes, usual[0][1])

    def _in_the_usual_case(self, usual: list[tuple[str, Run]]) -> Iterator[tuple[str, str, bool]]:
        handler, first = self.handler, usual[0][1]
        for _, run in usual:
            yield from ((problem.code, problem.message, False) for problem in run.outcome.problems)
            if run.held_open:
                yield "holds-output", "A child of it keeps its output open, so the agent waits.", False
        wide = handler.event == "UserPromptSubmit" or usual[0][0].startswith("`echo")
        if wide and handler.spec.effect in ("call", "prompt") and first.outcome.decision == "block":
            yield "always-blocks", f"It blocks {usual[0][0]}, which is harmless: {first.outcome.reason[:160]}", False
        if any(run.outcome.approves and "hookline-sample`" in label for label, run in usual):
            yield "default-allow", "It approves `rm -rf`, with no permission prompt.", False
        if self.ms > SLOW_MS and handler.event in _PER_CALL and not handler.background:
            yield "slow-hook", f"It adds {self.ms / 1000:.1f} s to each {handler.event}.", False

    def _at_a_stop(self, scenes: list[Scene], clean: Run) -> Iterator[tuple[str, str, bool]]:
        scene = scenes[0]

        def blocks(where: Scene = scene, **fields: object) -> bool:
            payload = events.event(self.handler.agent.name, self.handler.event, cwd=where.cwd) | fields
            return self._run(payload, where).outcome.decision == "block"

        session = f"stop-{os.urandom(4).hex()}"
        changed = _change_the_tree(scene.cwd)
        try:
            blocked = blocks(session_id=session)
            if blocked and clean.outcome.decision != "block":
                yield "stop-blames-session", "It blocks a session that changed nothing, for another's changes.", False
                if self.handler.agent.name == "claude" and blocks(scenes[3], session_id="in-a-worktree"):
                    yield "wrong-tree", "In a clean worktree it blocks for changes in the main checkout.", False
            # A hook may keep a count of its own, so it gets several chances to give up.
            if blocked and all(blocks(session_id=session, stop_hook_active=True) for _ in range(10)):
                yield "stop-loop", "It still blocks after ten stops in a row with stop_hook_active.", False
        finally:
            for path, content in changed.items():
                if content is None:
                    files.remove(path)
                elif os.path.isfile(path):
                    files.replace(path, content, os.stat(path).st_mode & 0o777)

    def _runs(self, scene: Scene) -> list[tuple[str, Run]]:
        runs = []
        for label, payload in _samples(self.handler, scene):
            runs.append((label, self._run(payload, scene)))
            if runs[-1][1].reply.timed_out:
                break
        return runs

    def _run(self, payload: Payload, scene: Scene) -> Run:
        stage = scene.stage._replace(project=scene.cwd) if self.handler.agent.name == "codex" else scene.stage
        made = (
            [payload["tool_input"].get("file_path")]
            if "PostToolUse" in self.handler.event and "tool_input" in payload
            else []
        )
        missing = [path for path in made if path and files.is_within(path, self.base) and not os.path.lexists(path)]
        for path in missing:  # after an edit, the file is there
            files.replace(path, b"sample\n")
        try:
            return running.run(self.handler, with_transcript(payload, f"{self.base}/tmp"), stage)
        finally:
            for path in missing:
                files.remove(path)


def _gist(run: Run) -> str:
    outcome = run.outcome
    if outcome.decision != "pass":
        return f"{outcome.decision}s"
    return "fails" if outcome.failed else "gives context" if outcome.model else "passes"


def _samples(handler: Handler, scene: Scene) -> list[tuple[str, Payload]]:
    """Payloads that reach the handler. Each has a session of its own, so that no run depends on an earlier one."""
    agent, event, cwd = handler.agent.name, handler.event, scene.cwd
    samples: list[tuple[str, Payload]] = []
    if handler.spec.matcher == "tool_name":
        after = event.startswith("Post")
        rule = re.fullmatch(r"Bash\((.*?)[ :]?\*?\)", str(handler.fields.get("if")))
        calls = [
            (f"`{line.partition(chr(10))[0]}`", events.bash(agent, line, cwd=cwd, after=after))
            for line in (*_COMMANDS, *([rule[1]] if rule else ()))
        ]
        for name in (_SAMPLE, ".env"):
            calls.append((f"a write to {name}", events.edit(agent, name, cwd=cwd, after=after, text=_TEXT)))
        edit = events.event(agent, f"{'Post' if after else 'Pre'}ToolUse.Edit", cwd=cwd) if agent == "claude" else None
        calls += [
            ("a read of .env", events.read(agent, ".env", cwd=cwd, after=after)),
            *([("an edit", edit)] if edit else ()),
        ]
        for label, call in calls:
            base = events.event(agent, event, cwd=cwd)
            samples.append((label, base | {key: call[key] for key in call if key.startswith("tool_") and key in base}))
    elif event == "UserPromptSubmit":
        samples.append(("a prompt", events.prompt(agent, _TEXT, cwd=cwd)))
    captured = [name for name in events.captures(agent) if name.partition(".")[0] == event and "reentry" not in name]
    others = [(f"the {name} payload", events.event(agent, name, cwd=cwd)) for name in (event, *captured)]

    def reaching(given: list[tuple[str, Payload]]) -> list[tuple[str, Payload]]:
        return [each for each in given if matching.select([handler], each[1], scene.stage.project)]

    chosen = reaching(samples) or reaching(others)[:1]
    return [(label, payload | {"session_id": f"doctor-{os.urandom(4).hex()}"}) for label, payload in chosen]


def _change_the_tree(folder: str) -> dict[str, bytes | None]:
    """Leave harmless changes, as another session would. Returns what each file held."""
    tracked = [name for name in git.run(folder, "ls-files", "-z").split("\0") if name and not name.startswith(".")]
    by_kind = {(os.path.splitext(name)[1], name.partition("/")[0] * ("/" in name)): name for name in tracked}
    paths = [f"{folder}/{name}" for name in by_kind.values() if "CHANGELOG" not in name][:20]
    before = {path: files.read(path) for path in (*paths, f"{folder}/{_SAMPLE}") if not os.path.islink(path)}
    for path in before:
        with open(path, "ab") as file:
            file.write(b"\n")
    return before
