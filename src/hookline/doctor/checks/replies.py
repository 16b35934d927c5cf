"""What the hook answers. Each reply that its text spells out goes through the model of the agent."""

import glob
import os
import re
from collections.abc import Iterator

from hookline.agents.outcomes import Outcome, Reply
from hookline.doctor.analysis import programs, values
from hookline.doctor.analysis.endings import Ending
from hookline.doctor.analysis.steps import ERR, NOWHERE, OUT, Exit, Leave, Open, Say
from hookline.doctor.findings import Finding
from hookline.doctor.hook import Hook
from hookline.system import files

_REFUSAL = (
    r"(?i)\bblock(?:ed|ing)\b|\bden(?:y|ied|ying)\b|not (?:allowed|permitted)|forbid|prohibit|refus|reject|protected"
    r"|\bdo not\b|don't|\bnever\b|must not|\binstead\b|禁止|ブロック|拒否|できません|しないで|許可されて|🚫|⛔"
)
_ADVICE = (
    r"(?i)warn|remind|remember|forget|please|should|\bmust\b|make sure|consider|\bfix\b|fail|errors?\b"
    r"|important|\bnote:|\btip:|\bhint:|found|⚠|❌|ください|注意|警告|失敗|忘れ|エラー"
)
_ABOUT_ITSELF = (
    r"(?i)skip|not (?:found|installed|available|blocking)|non-?blocking|missing|invalid json|pars(?:e|ing)|usage:|debug"
    r"|could ?n[o']t|unable|failed to|\bno (?:errors|issues)|見つかりません|スキップ"
)
_TO_THE_MODEL = r"(?i)\bclaude[,:] |you must|before (?:you )?(?:continu|finish|proceed)|fix (?:these|them|it|the)\b"
_NOBODY_LISTENS = ("WorktreeCreate", "WorktreeRemove", "SessionEnd", "Setup")
_ALLOWS_BY_DEFAULT = r'"(?:permissionDecision|decision|behavior)":\s*"⟦[^⟧]*default:(?:allow|approve)\b'
_IS_EMPTY = r"\W*(?:not \w+|!\w+|z \S+ \W*) ⟦"
_JSON_REPLY = r'\s*\{\s*"(?:hookSpecificOutput|decision|systemMessage|continue)"'
_REQUIRED_INPUT = {
    "Bash": ("command",),
    "Edit": ("file_path", "old_string", "new_string"),
    "Write": ("file_path", "content"),
}


def spelt_out(hook: Hook) -> Iterator[Finding]:
    for ending, outcome in hook.replies:
        stdout = ending.text(OUT).strip()
        at = next((say.at for say in reversed(ending.says) if say.to == OUT and not say.by), ending.at)
        for problem in outcome.problems:
            from_status = problem.code in ("block-without-reason", "cannot-block") and ending.status == 2
            if problem.code == "block-without-reason" and from_status and _may_explain(hook, ending):
                continue
            # Text that begins with an unknown piece may be anything, JSON too.
            if problem.code not in ("hook-fails", "worktree-hook") and (from_status or not stdout.startswith("⟦")):
                # A mute block still stops a call in Claude Code.
                works = problem.code == "block-without-reason" and outcome.decision == "block" and hook.is_guard
                where = ending.at if from_status else at
                yield hook.found(problem.code, where, problem.message, note=works and not stdout)
        if re.match(r"\s*\{'(?:hookSpecificOutput|decision)", stdout) and not outcome.problems:
            yield hook.found("output-rejected", at, "That is not JSON, whose strings have double quotes.")
        if re.match(_JSON_REPLY, ending.text(ERR)) and ending.status == 0:
            yield hook.found("output-ignored", ending.at, "It prints its JSON on stderr, and the agent reads stdout.")
        yield from _noise(hook, ending)


def _may_explain(hook: Hook, ending: Ending) -> bool:
    """Whether something that the sketch cannot place writes to stderr before this exit."""
    if ending.text(OUT).strip() and not any(say.to == ERR for say in hook.sketch.all(Say)) and not hook.sketch.partial:
        return False
    in_branches = any(
        say.to == ERR and say.at.arms[: len(ending.at.arms)] == ending.at.arms for say in hook.sketch.all(Say)
    )
    after_a_program = not values.comes_from(ending.at.test, "match") and bool(ending.at.arms)
    return hook.sketch.partial or hook.mentions("logging|traceback") or in_branches or after_a_program


def _noise(hook: Hook, ending: Ending) -> Iterator[Finding]:
    noisy = [say for say in ending.says if say.to == OUT and re.match(programs.NOISY, say.by)]
    quiet = r" (?:-q|--quiet|--log-?level[ =]silent)\b"
    noisy = [say for say in noisy if not re.search(quiet, say.by) or say.by.startswith("pytest")]
    if noisy and re.match(_JSON_REPLY, ending.text(OUT)) and ending.status != 2:
        message = f"What `{values.words_of(noisy[0].by)}` prints lands beside the JSON, which is then plain text."
        yield hook.found("output-mixed", noisy[0].at, message)
    elif noisy and (hook.agent.name, hook.spec.effect, ending.status) == ("codex", "continue", 0):
        yield hook.found("output-rejected", noisy[0].at, "At a stop, Codex takes plain text on stdout for a failure.")
    elif noisy and ending.status == 2 and not ending.reply.stderr and re.match(programs.CHECKER, noisy[0].by):
        message = f"`{values.words_of(noisy[0].by)}` reports on stdout, and a block passes on only stderr."
        yield hook.found("block-without-reason", ending.at, message)


def unescaped(hook: Hook) -> Iterator[Finding]:
    risky = (
        "in:tool_input.command",
        "in:tool_input.content",
        "in:prompt",
        "in:tool_response",
        "out:checker",
        "out:git-lines",
        "file:",
    )
    for say in (say for say in hook.sketch.all(Say) if say.to == OUT and re.match(_JSON_REPLY, say.text)):
        pieces = re.findall("⟦[^⟧]*⟧", say.text)
        if any(
            values.comes_from(piece, *risky) and not values.comes_from(piece, "escaped", "cut", "quoted", "out:wc")
            for piece in pieces
        ):
            message = "It pastes text into JSON. One quote or line break in that text, and the agent drops the reply."
            yield hook.found("unescaped-json", say.at, message)


def _wording(ending: Ending) -> str:
    said = (values.words_of(say.text) for say in ending.own if not re.match(r"\s*\{", say.text))
    return " ".join(said)


def _about_itself(ending: Ending) -> bool:
    """Whether the branch deals with the hook's own troubles."""
    test = ending.at.test
    return (
        test == "except" or values.comes_from(test, "probe", "env:") or bool(re.search(_ABOUT_ITSELF, _wording(ending)))
    )


def toothless(hook: Hook) -> Iterator[Finding]:
    """Branches that mean to block or to be heard, and are not."""
    for ending, outcome in hook.replies:
        if outcome.decision != "pass" or ending.status in (2, None) or outcome.model or outcome.approves:
            continue
        wording = _wording(ending)
        on_purpose = _judged(ending) or not _about_itself(ending) or re.match(r"(?i)\W*block", wording)
        refuses = on_purpose and re.search(_REFUSAL, wording)
        judged = _judged(ending) and not (_about_itself(ending) and hook.event.startswith("Post"))
        if ending.status and hook.spec.effect and not hook.handler.fail_closed:
            warns = re.search("(?i)warn|⚠|警告", wording)
            at_a_gate = (
                hook.spec.effect == "continue" and wording and on_purpose and not (hook.may_block or hook.blocks)
            )
            if refuses or ((judged or at_a_gate) and not warns):
                lost = "the model never hears of it" if hook.event.startswith("Post") else "the agent goes ahead"
                yield hook.found("exit-1", ending.at, f"Exit status {ending.status} is an error, not a block: {lost}.")
        elif ending.status == 0 and refuses and hook.spec.effect in ("call", "prompt") and not outcome.rewrite:
            yield hook.found("cannot-block", ending.at, "It words a refusal and exits 0, so the action goes ahead.")
        elif ending.status == 0 and _unheard(hook, ending, outcome, wording):
            stream = "stderr" if any(say.to == ERR for say in ending.own) else f"plain stdout on {hook.event}"
            yield hook.found("unheard", ending.own[0].at, f"With exit status 0, {stream} reaches nobody.")


def _unheard(hook: Hook, ending: Ending, outcome: Outcome, wording: str) -> bool:
    if outcome.person or outcome.problems or hook.handler.background or hook.event in _NOBODY_LISTENS:
        return False
    only_talks = not hook.sketch.partial and all(
        c.followed or re.match(programs.READS_ONLY, c.text) for c in hook.calls
    )
    only_talks &= all(say.to in (OUT, ERR, NOWHERE) for say in hook.sketch.all(Say)) and hook.blocks is None
    if only_talks and any(values.comes_from(say.text, "file:") for say in ending.own):
        return True
    if hook.blocks is None and any(values.comes_from(say.text, "out:checker") for say in ending.own):
        return True
    if _about_itself(ending) or not wording.strip("… "):
        return False
    after_a_tool = values.comes_from(ending.at.test, "out:") and not _judged(ending) and "out:git" not in ending.at.test
    return only_talks or (bool(re.search(_ADVICE, wording)) and not after_a_tool)


def _judged(ending: Ending) -> bool:
    """Whether the branch follows from a verdict on the payload, or from a check's."""
    tests = [arm.test for arm in ending.at.arms if arm.test != "loop"]
    return bool(tests) and values.comes_from(tests[-1], "match", "out:checker")


def misaddressed(hook: Hook) -> Iterator[Finding]:
    for ending, outcome in hook.replies:
        if outcome.decision == "pass" and not outcome.model and re.search(_TO_THE_MODEL, outcome.person):
            yield hook.found("unheard", ending.at, "It tells the model what to do, in a message for the user alone.")


def lost_status(hook: Hook) -> Iterator[Finding]:
    if hook.handler.background and hook.blocks and not hook.handler.rewakes:
        yield hook.found("cannot-block", None, 'With "async" the agent does not wait, so the hook\'s block is ignored.')
    elif hook.handler.rewakes and hook.is_guard:
        yield hook.found("cannot-block", None, 'With "asyncRewake" the call has run before the hook blocks it.')
    if hook.spec.effect and not hook.blocks and not any(step.status is None for step in hook.sketch.all(Exit)):
        for leave in (leave for leave in hook.sketch.all(Leave) if leave.status == 2 and leave.swallowed_by):
            yield hook.found("cannot-block", leave.at, f"This exit status 2 is swallowed by {leave.swallowed_by}.")


def unheeded_checks(hook: Hook) -> Iterator[Finding]:
    """A test run or a linter whose verdict goes nowhere."""
    checks = [call for call in hook.running(programs.CHECKER) if not call.background and " build" not in call.text]
    heard = any(outcome.model or outcome.person for ending, outcome in hook.replies if ending.status in (0, None))
    unsent = all(say.to in (OUT, ERR, NOWHERE) for say in hook.sketch.all(Say))
    judged = any(values.comes_from(arm.test, "out:checker") for step in hook.sketch.steps for arm in step.at.arms)
    if not checks or not hook.spec.effect or hook.blocks or hook.may_block or hook.handler.fail_closed or heard:
        return
    name = values.words_of(checks[-1].text)
    if checks[-1].fate == "final":
        yield hook.found("exit-1", checks[-1].at, f"When `{name}` fails it exits 1, which blocks nothing.")
    elif unsent and not judged:
        yield hook.found("cannot-block", checks[-1].at, f"Nothing comes of it when `{name}` fails.")


def too_late(hook: Hook) -> Iterator[Finding]:
    for ending, outcome in hook.replies if hook.event == "PostToolUse" else ():
        if outcome.decision != "block":
            continue
        wording = values.words_of(outcome.reason)
        if re.search(r"(?i)^\W*(?:blocked|denied|refus)|not allowed|is protected|forbidden|禁止|ブロック", wording):
            yield hook.found("cannot-block", ending.at, "It refuses a call that has already run.")
        elif hook.spec.effect == "replace":
            message = "In Codex a block after a call replaces the call's own output."
            yield hook.found("hides-result", ending.at, message, note="Bash" not in hook.tools)


def unconditional(hook: Hook) -> Iterator[Finding]:
    wide = hook.event == "UserPromptSubmit" or "Bash" in hook.tools
    if hook.sketch.partial or not wide or hook.spec.effect not in ("call", "prompt"):
        return
    decisions = [(ending, outcome) for ending, outcome in hook.replies if ending.status is not None]
    if all(outcome.decision == "block" for _, outcome in decisions) and hook.blocks and not hook.reads_input:
        if any(step.at.arms for step in hook.sketch.steps) or hook.may_block:
            return
        if hook.handler.fields.get("if") and hook.agent.name == "claude":
            message = '"if" also fires on unrelated commands that contain $VAR or $(...), and misses `bash -c`.'
            yield hook.found("if-as-guard", None, message)
        else:
            yield hook.found("always-blocks", hook.blocks, "It blocks whatever the payload says.")


def default_allow(hook: Hook) -> Iterator[Finding]:
    powerful = {"Bash", "Edit", "Write", "apply_patch"} & set(hook.tools)
    if not powerful or hook.handler.fields.get("if"):
        return
    # A branch that leaves in silence on a test of the input makes what follows an allow-list.
    silent = [
        ending.at.test
        for ending, outcome in hook.replies
        if outcome.decision == "pass" and not outcome.approves and not re.search(_ALLOWS_BY_DEFAULT, ending.text(OUT))
    ]
    selective = any(
        values.comes_from(test, "match", "in:tool_input") and not re.match(_IS_EMPTY, test) for test in silent
    )
    narrowed = any(values.comes_from(arm.test, "in:tool_name") for e, _ in hook.replies for arm in e.at.arms)
    for ending, outcome in hook.replies:
        falls_through = all(arm.otherwise for arm in ending.at.arms)
        by_default = hook.agent.name == "claude" and re.search(_ALLOWS_BY_DEFAULT, ending.text(OUT))
        if (
            (outcome.approves or by_default)
            and falls_through
            and not selective
            and (hook.blocks or by_default or not narrowed)
        ):
            at = next((say.at for say in reversed(ending.says) if say.to == OUT), ending.at)
            message = '"allow" is no mere lack of objection: it skips the permission prompt, for all that gets here.'
            yield hook.found("default-allow", at, message)


def rewrites(hook: Hook) -> Iterator[Finding]:
    for ending, outcome in hook.replies:
        if hook.tools == ["Bash"] and re.search(r'"updatedToolOutput":\s*"(?!⟦[^⟧]*⟧")', ending.text(OUT)):
            yield hook.found("output-rejected", ending.at, "updatedToolOutput must have the shape of the tool's own.")
        needs = [_REQUIRED_INPUT[tool] for tool in hook.tools if tool in _REQUIRED_INPUT]
        if (
            isinstance(outcome.rewrite, dict)
            and needs
            and not any(set(keys) <= outcome.rewrite.keys() for keys in needs)
        ):
            message = f"updatedInput replaces the whole input, and the tool needs {', '.join(needs[0])}."
            yield hook.found("bad-rewrite", ending.at, message)


def long_context(hook: Hook) -> Iterator[Finding]:
    if not hook.spec.takes_context or hook.handler.fields.get("additionalContextLimit") is not None:
        return
    for ending, outcome in hook.replies:
        said = [say for say in ending.says if say.to == OUT and not values.comes_from(say.text, "cut")]
        opens = [hook.sketch.steps[int(n)] for say in said for n in re.findall(r"file:(\d+)", say.text)]
        named = [hook.setting.on_disk(step.path, step.at.cwd) or "" for step in opens if isinstance(step, Open)]
        paths = [path for name in named for path in (glob.glob(name) if "*" in name else [name])]
        content = b"".join(
            files.read(path) or b"" for path in paths if path and os.path.isfile(path) and os.access(path, os.R_OK)
        )
        if content and outcome.model and not hook.mentions(r"\[:\s*\w+\]|slice\(|substring\(|splitlines|:0:"):
            reply = Reply(0, "." + content.decode(errors="replace")[1:])
            for problem in hook.handler.traits.replies.read("SessionStart", reply).problems:
                if problem.code == "context-too-long":
                    yield hook.found(problem.code, opens[0].at, problem.message)


def noisy_pass(hook: Hook) -> Iterator[Finding]:
    """`test && act` as the last command exits 1 whenever there is nothing to do."""
    text = hook.handler.command
    if (
        not hook.sketch.scripts
        and re.search(r"(?:\bgrep\b[^;&]*|\]|\btest [^;&]*) && (?:\{[^{}]*\}|[^;|{}]*)\s*$", text)
        and "||" not in text
    ):
        lost = "blocks the call" if hook.handler.fail_closed else "is shown as a hook's error"
        message = f"When the test fails the command exits 1, which {lost}."
        yield hook.found("hook-fails", None, message, note=not hook.handler.fail_closed)


CHECKS = (
    spelt_out,
    unescaped,
    toothless,
    misaddressed,
    lost_status,
    unheeded_checks,
    too_late,
    unconditional,
    default_allow,
    rewrites,
    long_context,
    noisy_pass,
)
