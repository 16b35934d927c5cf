"""Hooks that go wrong with time or company: at a stop, in a worktree, on resuming, beside another session."""

import re
from collections.abc import Iterator

from hookline.doctor.analysis import programs, values
from hookline.doctor.analysis.steps import OUT, Open, Say, Variable
from hookline.doctor.analysis.values import PROJECT
from hookline.doctor.findings import Finding
from hookline.doctor.hook import Hook

ENV_FILE = "⟦env:CLAUDE_ENV_FILE⟧"
_GIT = r"git(?: -[Cc] .*?| --[\w-]+)* "
_WHOLE_TREE = rf"{_GIT}(?:status|diff(?:-index|-files)?|ls-files .*(?:-m|-o|--modified|--others))(?![\w-])"
_BY_TIME = r"find .*-(?:mmin|mtime|cmin|newer)|test -[no]t|stat .*%[Ym]"


def stop_bound(hook: Hook) -> Iterator[Finding]:
    if hook.spec.effect != "continue" or not hook.blocks or hook.event == "TeammateIdle":
        return
    tests = [arm.test for step in hook.sketch.steps for arm in step.at.arms]
    if hook.mentions("stop_hook_active"):
        unused = hook.fields >= {"stop_hook_active"} and len(re.findall("(?i)stop_hook_active", hook.sketch.code)) <= 2
        if not unused or hook.sketch.partial or any("stop_hook_active" in test for test in tests):
            return
    written = {say.to for say in hook.sketch.all(Say)} - {OUT}
    keeps_count = any(step.path in written for step in hook.sketch.all(Open)) or hook.running("mkdir [^-]|rm ")
    if not (keeps_count or (hook.sketch.partial and hook.mentions("(?i)count|attempt|retries|budget"))):
        limit = "Codex has no limit" if hook.agent.name == "codex" else "any tool call resets Claude Code's limit"
        message = f"It sends the agent back for as long as its test fails, and {limit}."
        yield hook.found("stop-loop", hook.blocks, message)


def stop_blame(hook: Hook) -> Iterator[Finding]:
    if hook.spec.effect != "continue":
        return
    for call in hook.running(rf"{_GIT}(?:add (?:-A|--all|\.)|commit -a)"):
        yield hook.found("stop-blames-session", call.at, "It also commits what other sessions and you have changed.")
    looks = [call for call in hook.running(f"{_WHOLE_TREE}|{_BY_TIME}") if not values.comes_from(call.text, "file:")]
    has_baseline = any(
        values.comes_from(step.path, "in:session_id") for step in hook.sketch.all(Open)
    ) and hook.mentions(r"(?i)baseline|snapshot|\bcomm\b|ledger|edited|touched")
    if hook.blocks and not has_baseline and (looks or hook.mentions(r"getmtime|st_mtime|\.mtime")):
        message = "It judges by the whole tree, so it blocks this session for another's edits, and for your own."
        yield hook.found("stop-blames-session", looks[0].at if looks else None, message)


def wrong_tree(hook: Hook) -> Iterator[Finding]:
    if not hook.spec.effect or hook.agent.name != "claude" or hook.spec.effect == "action":
        return
    for call in hook.running(rf"{_GIT}(?!rev-parse --git-common|worktree|config)|{programs.CHECKER}"):
        named = [
            word
            for word in call.argv[1:]
            if word == PROJECT
            or (word.startswith(PROJECT) and call.program != "git" and "." not in word[len(PROJECT) :])
        ]
        has_file = values.comes_from(" ".join(call.argv[1:]), "in:", "file:")
        if (named or call.at.cwd.startswith(PROJECT)) and not has_file:
            message = (
                f"It runs {call.program} in $CLAUDE_PROJECT_DIR, which stays at the main checkout "
                "when the agent enters a worktree."
            )
            yield hook.found("wrong-tree", call.at, message, note=hook.blocks is None and hook.spec.effect == "prompt")
            return


def worktrees(hook: Hook) -> Iterator[Finding]:
    prints = any(say.to == OUT for say in hook.sketch.all(Say))
    creates = hook.mentions(r"worktree\W+add|clone|checkout|workspace|mkdir|makedirs|\bcp\b|rsync")
    if hook.event == "WorktreeCreate" and not hook.sketch.partial and not (prints and creates):
        message = "This event replaces git's making of the worktree. The hook makes none, so each worktree fails."
        yield hook.found("worktree-hook", None, message if not creates else "It does not print the worktree's path.")


def env_file(hook: Hook) -> Iterator[Finding]:
    writes = [say for say in hook.sketch.all(Say) if say.to == ENV_FILE]
    appended = [say for say in writes if say.appends] if all(say.appends for say in writes) else []
    looks_first = any(step.path == ENV_FILE for step in hook.sketch.all(Open)) or "source" in hook.fields
    if hook.event == "SessionStart" and appended and not looks_first and any(map(hook.matches, ("resume", "compact"))):
        message = "Each resume and compaction appends the same lines again, and they run before every command."
        yield hook.found("env-file", appended[0].at, message)
    for say in writes:
        if re.search(r"(?m)^\s*(?:exit|return|echo)\b", say.text) and "()" not in say.text:
            yield hook.found(
                "env-file", say.at, "The file runs before each command, so this skips it or changes its output."
            )
        elif re.match(r"[A-Z_]+=", say.text) and not re.match("PATH=", say.text) and "export" not in hook.sketch.code:
            yield hook.found("env-file", say.at, "Without `export`, programs do not get the variable.")
    if hook.event == "CwdChanged" and writes:
        message = "The next command does not wait for CwdChanged, and `cd x && cmd` never sees its variables."
        yield hook.found("env-file", writes[0].at, message)
    setters = hook.running(
        r"export (?!LC_|LANG)|source .*(?:/activate|\.env\w*)$|nvm use|eval .*out:(?:direnv|mise)|conda activate"
    )
    setters = [
        call for call in setters if call.program != "export" or not hook.mentions(rf"\$\{{?(?!PATH){call.argv[1]}")
    ]
    has_file = any(step.name == "CLAUDE_ENV_FILE" for step in hook.sketch.all(Variable))
    if hook.event in ("SessionStart", "CwdChanged") and setters and not has_file and hook.calls[-1] is setters[-1]:
        message = "The variables end with the hook's own process, and never reach the agent's commands."
        yield hook.found("env-file", setters[-1].at, message)


def recursion(hook: Hook) -> Iterator[Finding]:
    own = r"claude (?:.* )?(?:-p|--print)\b" if hook.agent.name == "claude" else r"codex (?:.* )?e(?:xec)?\b"
    without_hooks = r"--bare|disableAllHooks|--setting-sources|--disable[ =]hooks|hooks=false|CONFIG_DIR|CODEX_HOME"
    fires_again = hook.event in ("SessionStart", "SessionEnd", "UserPromptSubmit", "Stop", "InstructionsLoaded")
    for call in hook.running(own) if not hook.mentions(without_hooks) else ():
        tests = " ".join(arm.test for step in hook.sketch.steps for arm in step.at.arms)
        tested = re.findall(r"env:(?!CLAUDE_PROJECT_DIR|HOME)(\w+)", tests)
        has_marker = any(hook.mentions(rf"{name}(?:=|[\"']\]? *[:=]|:)") for name in tested)
        locks = hook.mentions(r"(?i)flock|\.lock|lockfile|lock_file")
        if not (has_marker or locks):
            message = f"The {hook.agent.title} that it starts fires this hook again, and so on without end."
            yield hook.found("recursion", call.at, message, note=not fires_again and hook.spec.matcher != "tool_name")


CHECKS = (stop_bound, stop_blame, wrong_tree, worktrees, env_file, recursion)
