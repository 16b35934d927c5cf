"""Faults that lie between hooks, or between a hook and git."""

import os
import re
from collections.abc import Iterator
from itertools import combinations

from hookline import git
from hookline.agents.hookjson.simulator import matching
from hookline.agents.site import Site
from hookline.doctor.analysis import values
from hookline.doctor.analysis.steps import Open, Say, Variable
from hookline.doctor.findings import Finding
from hookline.doctor.hook import Hook
from hookline.system import files


def check(site: Site, hooks: list[Hook]) -> Iterator[Finding]:
    live = [hook for hook in hooks if not hook.handler.off]
    for each in (_pairs, _shared_state, _env_file_readers, _edit_guards):
        yield from each(live)
    yield from _in_git(site, hooks)


def _pairs(hooks: list[Hook]) -> Iterator[Finding]:
    for first, second in combinations(hooks, 2):
        if first.event != second.event or not _overlap(first, second):
            continue
        where = f"{first.site.shown(first.handler.source.path)}:{first.handler.line}"
        merged = first.agent.name == "claude" and matching.identity(first.handler) == matching.identity(second.handler)
        if merged:
            continue
        if _same_work(first, second):
            yield second.found("duplicate-handler", None, f"It does the same as the hook at {where}, and both run.")
        elif all(hook.mentions("updatedInput") for hook in (first, second)):
            message = f"The hook at {where} also rewrites the input. They do not chain: the last to finish wins."
            yield second.found("rewrite-conflict", None, message)


def _overlap(first: Hook, second: Hook) -> bool:
    if first.handler.fields.get("if") != second.handler.fields.get("if") and all(
        "if" in each.handler.fields for each in (first, second)
    ):
        return False
    candidates = first.tools or first.spec.values.split() or [first.handler.matcher]
    return any(first.matches(value) and second.matches(value) for value in candidates)


def _same_work(first: Hook, second: Hook) -> bool:
    def work(hook: Hook) -> object:
        if not hook.sketch.scripts:
            return hook.handler.label
        texts = list(hook.sketch.scripts.values())
        return (
            texts,
            re.findall(r"\w+=\S+", hook.handler.label),
            re.split(r"\.(?:sh|py|[cm]?js|ts)\b", hook.handler.label)[-1].strip("\"' "),
        )

    return work(first) == work(second)


def _shared_state(hooks: list[Hook]) -> Iterator[Finding]:
    """A file that one hook writes and one decides by, with nothing of the session in its name."""
    writes = [
        (hook, say) for hook in hooks for say in hook.sketch.all(Say) if say.to.startswith(("/", "⟦env", "⟦root", "."))
    ]
    for reader in (hook for hook in hooks if hook.blocks or hook.event == "Stop"):
        for step in reader.sketch.all(Open):
            path = reader.setting.on_disk(step.path, step.at.cwd)
            writers = [(hook, say) for hook, say in writes if path and hook.setting.on_disk(say.to, say.at.cwd) == path]
            if (
                not writers
                or not path
                or path.startswith("/dev/")
                or not (reader.blocks or writers[0][0] is not reader)
            ):
                continue
            earlier = reader.sketch.steps[: reader.sketch.steps.index(step)]
            is_scratch = any(say in earlier and not say.appends for _, say in writers)
            if not (is_scratch or any(values.comes_from(say.text, "in:session_id") for _, say in writers)):
                message = f"Every session shares {reader.site.shown(path)}, so one is judged by what another did."
                yield reader.found("shared-state", step.at, message)
                break


def _env_file_readers(hooks: list[Hook]) -> Iterator[Finding]:
    written = " ".join(say.text for hook in hooks for say in hook.sketch.all(Say) if "CLAUDE_ENV_FILE" in say.to)
    names = set(re.findall(r"export (\w+)=", written)) - {"PATH"}
    for hook in (hook for hook in hooks if not hook.spec.env_file and not hook.sketch.loads_variables):
        for step in hook.sketch.all(Variable):
            if step.name in names and step.name not in hook.setting.env:
                message = f"${step.name} is written to CLAUDE_ENV_FILE, which reaches Bash calls and no hook."
                yield hook.found("env-file", step.at, message)


def _edit_guards(hooks: list[Hook]) -> Iterator[Finding]:
    guards = [hook for hook in hooks if hook.event == "PreToolUse" and hook.is_guard]
    guarded = {tool for hook in guards for tool in hook.tools}
    for hook in (hook for hook in guards if "tool_input.file_path" in hook.fields and hook.agent.name == "claude"):
        of_content = hook.fields & {"tool_input.content", "tool_input.new_string"} or hook.mentions(r"exists|-[ef] ")
        if missing := {"Edit", "Write"} - guarded if {"Edit", "Write"} & set(hook.tools) else None:
            message = f"It does not match {missing.pop()}, with which the agent changes the same files."
            yield hook.found("guard-gap", None, message, note=bool(of_content))
        elif "Bash" not in guarded and not of_content:
            yield hook.found("guard-gap", None, "A shell command can reach the same files.", note=True)


def _in_git(site: Site, hooks: list[Hook]) -> Iterator[Finding]:
    """What works here, and not in a teammate's clone or a new worktree."""
    ours = [hook for hook in hooks if hook.handler.source.layer in ("project", "local")]
    uses = [(hook, path) for hook in ours for path in hook.sketch.scripts if files.is_within(path, site.root)]
    if not (site.repo and ours):
        return
    named = {*(path for _, path in uses), *(hook.handler.source.path for hook in ours)}
    inside = sorted(path for path in named if files.is_within(path, site.root))
    try:
        listing = git.run(site.root, "ls-files", "--stage", "-z", "--", *inside, env={"GIT_LITERAL_PATHSPECS": "1"})
    except git.GitError:
        return
    modes = {f"{site.root}/{entry.partition(chr(9))[2]}": entry[:6] for entry in listing.split("\0") if entry}
    shared = {hook.handler.source.path: hook for hook in reversed(ours) if hook.handler.source.layer == "project"}
    for path, hook in shared.items():
        if path in inside and path not in modes and git.succeeds(site.root, "check-ignore", "--", path) is not None:
            yield hook.found("not-in-git", None, "Git ignores this file, so a new worktree or clone has no hooks.")
    for hook, path in uses:
        shown = site.shown(path)
        if hook.handler.source.path not in modes or os.path.realpath(path) != path:
            continue
        if path not in modes:
            ignored = git.succeeds(site.root, "check-ignore", "--", path) is not None
            message = f"The settings are in git and {shown} is not, so other clones and worktrees lack it."
            yield hook.found("not-in-git", None, message, note=not ignored)
        elif modes[path] == "100644" and path in hook.sketch.run_directly and os.stat(path).st_mode & 0o111:
            yield hook.found("not-in-git", None, f"Git has {shown} as not executable, so it fails in other clones.")
