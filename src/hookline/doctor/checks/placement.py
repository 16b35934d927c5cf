"""Settings files: those that the agent rejects, and hooks in places where it does not look."""

import glob
import json
import os
import re
from collections.abc import Iterator

from hookline.agents.hookjson.agents import JSON_AGENTS, json_simulator
from hookline.agents.hookjson.simulator import layers
from hookline.agents.hookjson.simulator.settings import Source, load
from hookline.agents.site import Site
from hookline.doctor.findings import Edit, Finding, finding
from hookline.errors import nearest

# Where people put hooks by mistake: in the project, and in the home directory.
_NOT_READ = {
    "claude": (
        ".claude/hooks.json .claude/hooks/hooks.json .claude/hooks/settings.json .claude/config.json .claude.json "
        ".claude/setting.json .claude/settings.jsonc .claude/local.settings.json .claude/settings-local.json "
        ".claude-plugin/hooks.json .claude-plugin/hooks/hooks.json claude/settings.json .mcp.json",
        ".claude.json .claude/hooks.json .claude/hooks/hooks.json .claude/config.json .claude/settings.local.json "
        ".config/claude/settings.json .config/claude-code/settings.json",
    ),
    "codex": (
        ".codex/settings.json .codex/config.json .codex/hooks.toml .codex/hook.json .codex/hooks/hooks.json "
        ".codex/hooks.local.json",
        ".codex/settings.json .codex/config.json .codex/hooks.toml .codex/hooks/hooks.json .config/codex/hooks.json",
    ),
}
# Events of other agents, and names that people expect, with the real one.
_MEANT = {
    "beforetool": "PreToolUse",
    "beforetooluse": "PreToolUse",
    "aftertool": "PostToolUse",
    "aftertooluse": "PostToolUse",
    "afterfileedit": "PostToolUse",
    "postedit": "PostToolUse",
    "precommit": "PreToolUse",
    "posttoolusefailure": "PostToolUse",
}


def check(agent: str, site: Site, sources: list[Source]) -> Iterator[Finding]:
    for source in sources:
        yield from _defects(source)
        yield from _events(source)
        yield from _switched_off(source, sources)
    yield from _not_read(agent, site, sources)
    yield from _not_loaded(agent, site, sources)


def _defects(source: Source) -> Iterator[Finding]:
    for defect in source.defects:
        lost = "skips the whole file" if defect.voids else "ignores the entry"
        message = f"{defect.message} {source.agent.title} {lost}."
        if defect.code == "duplicate-key" and not defect.voids:
            message = defect.message
        edit = Edit(source.path, "bom") if defect.code == "invalid-file" and source.text[:1] == "\ufeff" else None
        yield finding(defect.code, source.path, defect.line or source.line(defect.pointer), message, edit=edit)


def _events(source: Source) -> Iterator[Finding]:
    known, hooks = source.agent.events, source.get("hooks")
    for key, value in source.data.items():
        if key != "hooks" and _holds_hooks(source, {key: value}):
            yield finding("misplaced-hooks", source.path, source.line((key,)), f'Hooks under "{key}" are not read.')
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        is_state = source.path.endswith(".toml") and (event == "state" or event.endswith("managed_dir"))
        if event in known or is_state or (isinstance(groups, str) and event[:1] in "_/$#"):
            continue
        folded = event.replace("_", "").replace("-", "").casefold()
        same = next((name for name in known if name.casefold() == folded), None)
        guess = nearest(_MEANT.get(folded) or str(event), list(known))
        theirs = [agent.title for agent in JSON_AGENTS.values() if event in agent.events]
        hint = f"It is {theirs[0]}'s." if theirs else guess if guess.startswith("Did") else ""
        span, edit = source.spans.get(("hooks", event)), None
        if same and same not in hooks and span and source.text.startswith(f'"{event}"', span.key):
            edit = Edit(source.path, "text", ((span.key, span.key + len(event) + 2, json.dumps(same)),))
        message = f'{source.agent.title} has no event "{event}", so these hooks never run. {hint}'.strip()
        yield finding("unknown-event", source.path, source.line(("hooks", event)), message, edit=edit)


def _holds_hooks(source: Source, value: object, depth: int = 3) -> bool:
    if not (isinstance(value, dict) and depth):
        return False
    return any(
        (key in source.agent.events and isinstance(inner, list | dict)) or _holds_hooks(source, inner, depth - 1)
        for key, inner in value.items()
    )


def _switched_off(source: Source, sources: list[Source]) -> Iterator[Finding]:
    if source.handlers and source.off and not any(defect.voids for defect in source.defects):
        switches = (("disableAllHooks",), ("features", "hooks"), ("features", "codex_hooks"))
        pointer, by = next(((p, by) for p in switches if (by := layers.setting(sources, *p)[1])), (("hooks",), source))
        yield finding("hooks-off", by.path, by.line(pointer), f"The {source.layer} hooks do not run: {source.off}.")
    for handler in source.handlers:
        if "/hooks" in handler.dropped:
            yield finding("hooks-off", source.path, handler.line, f"It does not run: {handler.dropped}.")
        elif handler.review == "changed" and not handler.off:
            message = "It has changed since you trusted it, so Codex skips it, and `codex exec` says nothing."
            yield finding("codex-untrusted", source.path, handler.line, message)
    if new := [handler for handler in source.handlers if handler.review == "new" and not handler.off]:
        # In a fresh clone and in CI no hook is trusted yet, and Codex asks at its next start.
        some_are = any(not handler.review for handler in source.handlers)
        message = f"You have yet to trust {len(new)} of these hooks. Until then `codex exec` skips them in silence."
        yield finding("codex-untrusted", source.path, new[0].line, message, note=not some_are)


def _not_read(agent: str, site: Site, sources: list[Source]) -> Iterator[Finding]:
    in_project, at_home = (names.split() for names in _NOT_READ[agent])
    read = {os.path.realpath(source.path) for source in sources}
    paths = [*(f"{site.directory}/{name}" for name in in_project), *(f"{site.home}/{name}" for name in at_home)]
    for path in dict.fromkeys(paths):
        stray = load(json_simulator(agent).traits, "project", path) if os.path.realpath(path) not in read else None
        if stray and (_holds_hooks(stray, stray.data) or _holds_hooks(stray, stray.get("projects", site.directory))):
            yield finding("misplaced-hooks", path, stray.line(("hooks",)), f"{stray.agent.title} reads no hooks here.")


def _not_loaded(agent: str, site: Site, sources: list[Source]) -> Iterator[Finding]:
    if any(source.layer in ("project", "local") and source.handlers for source in sources) or not site.repo:
        return
    name = ".claude/settings.json" if agent == "claude" else ".codex/hooks.json"
    below = (path for depth in ("*", "*/*") for path in glob.glob(f"{glob.escape(site.directory)}/{depth}/{name}"))
    ours = [path for path in below if not re.search("example|template|fixture|node_modules|vendor", site.shown(path))]
    for path in dict.fromkeys((f"{site.root}/{name}", f"{site.repo.clone}/{name}", *ours)):
        absent = load(json_simulator(agent).traits, "project", path)
        if absent and absent.handlers and all(source.path != absent.path for source in sources):
            message = f"{absent.agent.title} does not load these hooks when it starts in {site.directory}."
            yield finding("not-loaded", absent.path, absent.line(("hooks",)), message)
