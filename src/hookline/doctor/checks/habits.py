"""Hooks that run, and cost time, secrets or safety."""

import re
from collections.abc import Iterator

from hookline import git
from hookline.doctor.analysis import programs, values
from hookline.doctor.analysis.steps import ERR, NOWHERE, OUT, Compare, Open, Say
from hookline.doctor.analysis.values import PAYLOAD
from hookline.doctor.findings import Finding
from hookline.doctor.hook import Hook
from hookline.system import files

_FETCHES = r"(?:npx|bunx) (?:-y|--yes)|pnpm dlx|pipx run"


def too_slow(hook: Hook) -> Iterator[Finding]:
    waited_for = [call for call in hook.calls if not call.background]
    limit = hook.handler.timeout
    if hook.handler.background and hook.event != "SessionEnd":
        return
    for call in waited_for:
        seconds = float(found[1]) if (found := re.fullmatch(r"sleep ([\d]+(?:\.\d+)?)s?", call.text)) else 0
        whole = not values.comes_from(call.text, "in:tool_input")
        lengthy = re.match(programs.SLOW, call.text) and whole and limit <= 5
        remote = (
            re.match(programs.NETWORK, call.text)
            and limit < 2
            and not re.search(r" (?:-m|--max-time) [01]\b", call.text)
        )
        if seconds >= limit or lengthy or remote:
            message = f"The hook is ended after {limit:g} s, and `{values.words_of(call.text)[:40]}` needs longer."
            yield hook.found("timeout-too-short", call.at, message)
            return


def on_every_call(hook: Hook) -> Iterator[Finding]:
    if hook.event not in ("PreToolUse", "PostToolUse", "UserPromptSubmit") or hook.handler.background:
        return
    for call in (call for call in hook.calls if not call.background):
        line = " ".join((*call.wrappers, call.text))
        narrowed = hook.handler.fields.get("if") or any(values.comes_from(a.test, "in:") for a in call.at.arms)
        earlier = hook.sketch.steps[: hook.sketch.steps.index(call)]
        narrowed = narrowed or any(isinstance(step, Compare) for step in earlier)
        starts_slowly = re.search(rf"{_FETCHES}|@latest|^(?:go|cargo|docker) run|^npx ", line)
        if starts_slowly and not narrowed:
            everywhere = len(hook.tools) > 5 or hook.event != "PostToolUse" or starts_slowly[0] != "npx "
            message = f"`{starts_slowly[0].strip()}` adds up to several seconds to each {hook.event}."
            yield hook.found("slow-hook", call.at, message, note=not everywhere or "--no" in line)
        elif re.match(programs.TEST_SUITE, call.text) and not narrowed and not values.comes_from(call.text, "in:"):
            yield hook.found("slow-hook", call.at, f"It runs the whole test suite on each {hook.event}.")


def fixers(hook: Hook) -> Iterator[Finding]:
    for call in hook.running(r"ruff (?:check )?.*--fix\b|autoflake ") if hook.event == "PostToolUse" else ():
        settings = b"".join(files.read(f"{hook.site.root}/{name}") or b"" for name in ("pyproject.toml", "ruff.toml"))
        if not re.search("--unfixable|--select|F401|--fixable", call.text) and b"fixable" not in settings:
            message = "It removes an import that the agent has just added, before the next edit uses it."
            yield hook.found("fix-fights-agent", call.at, message)


def background(hook: Hook) -> Iterator[Finding]:
    for call in [call for call in hook.calls if call.background and call.holds_output][: not hook.handler.background]:
        waits = "until it ends" if hook.agent.name == "codex" else "for it each time"
        if not hook.mentions(r"(?m)^\s*wait\b|[;&] *wait\b"):
            message = f"A job in the background keeps the hook's output open, so the agent waits {waits}."
            yield hook.found("holds-output", call.at, message)


def secrets(hook: Hook) -> Iterator[Finding]:
    sensitive = hook.spec.matcher == "tool_name" or hook.event in ("UserPromptSubmit", "PostToolBatch")
    read_back = {step.path for step in hook.sketch.all(Open)} if not hook.mentions(r"\.append\(|\.push\(") else set()
    for say in hook.sketch.all(Say):
        if say.to in (OUT, ERR, NOWHERE, "⟦env:CLAUDE_ENV_FILE⟧") or (say.to in read_back and not say.appends):
            continue
        if say.by in ("env", "printenv") or values.comes_from(say.text, "env:*"):
            yield hook.found("leaks-secrets", say.at, "It saves the whole environment, the agent's API key included.")
        elif (
            PAYLOAD in say.text
            and sensitive
            and (path := hook.setting.on_disk(re.sub(r"⟦\?[^⟧]*⟧", "x", say.to), say.at.cwd))
        ):
            exposure = _exposure(hook, path)
            message = f"It saves whole payloads, with any secret in them, to a file {exposure or 'that only grows'}."
            yield hook.found("leaks-secrets", say.at, message, note=not exposure)
    for call in hook.running("curl ") if sensitive else ():
        if PAYLOAD in call.stdin + call.text and re.search(r"https?://(?!localhost|127\.)", call.text):
            yield hook.found("leaks-secrets", call.at, "It sends whole payloads, with any secret, to another machine.")


def _exposure(hook: Hook, path: str) -> str:
    if files.is_within(path, hook.site.root):
        ignored = hook.site.repo and git.succeeds(hook.site.root, "check-ignore", "--", path) is not None
        return "" if ignored else "that git would commit"
    shared = not files.is_within(path, hook.site.home) and path.startswith(("/tmp/", "/var/tmp/"))
    return "that every user can read" if shared and not hook.mentions("umask|chmod") else ""


def foreign_code(hook: Hook) -> Iterator[Finding]:
    for call in hook.running(r"(?:ba|z)?sh\b|python|node\b|eval\b|source\b"):
        given = call.stdin if len(call.argv) == 1 or call.argv[1] in ("-", "-s") else ""
        if values.comes_from(
            given + call.text * bool(re.match(r"eval|source|\w*sh ", call.text)), "out:curl", "out:wget", "out:base64"
        ):
            yield hook.found("unreviewed-code", call.at, "It runs code that is downloaded or encoded, unseen.")
    for call in hook.running("direnv allow|mise trust"):
        yield hook.found(
            "unreviewed-code", call.at, f"`{call.argv[0]} {call.argv[1]}` approves whatever a repository brings."
        )


def guard_reach(hook: Hook) -> Iterator[Finding]:
    if hook.event != "PreToolUse" or not hook.is_guard:
        return
    reads = {path.partition(".")[2] for path in hook.fields if path.startswith("tool_input.")}
    for tool, has, instead in (("Edit", "new_string", "content"), ("Write", "content", "new_string")):
        if tool in hook.tools and len(hook.tools) < 6 and instead in reads and not hook.mentions(has):
            yield hook.found(
                "guard-gap", None, f"It reads only {instead}, so it never sees what {tool} writes ({has})."
            )
    for step in hook.sketch.all(Compare):
        plain = [
            text for text in step.literals if re.fullmatch(r"\*?(?:rm -rf|git push --force|git reset --hard)\*?", text)
        ]
        if plain and values.comes_from(step.value, "in:"):
            message = f'It searches for "{plain[0].strip("*")}", so it misses other spellings and blocks mere mentions.'
            yield hook.found("text-guard", step.at, message)
            if step.value == PAYLOAD:
                message = "It searches the raw JSON, so the call's description or a folder's name sets it off too."
                yield hook.found("raw-search", step.at, message)


CHECKS = (too_slow, on_every_call, fixers, background, secrets, foreign_code, guard_reach)
