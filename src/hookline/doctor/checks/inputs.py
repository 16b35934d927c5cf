"""What the hook reads: variables, stdin, and the fields of the payload."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import pairwise

from hookline.agents.hookjson.agents import JSON_AGENTS
from hookline.doctor.analysis import values
from hookline.doctor.analysis.steps import Compare, Exit, Field, Input, Leave, Open, Variable, exclusive
from hookline.doctor.findings import Finding
from hookline.doctor.hook import Hook
from hookline.errors import nearest

_PAYLOAD_WORDS = (
    r"(?:TOOL(?:_?(?:NAME|INPUT|OUTPUT|RESULT|RESPONSE|ARGS|PARAMS|USE_ID|COMMAND|FILE)\w*)?|(?:EDITED_|CHANGED_|"
    r"MODIFIED_)?FILE(?:S|_?PATHS?|_?NAME)?|(?:BASH_)?COMMAND|(?:USER_)?PROMPT|NOTIFICATION(?:_MESSAGE|_TYPE)?|MESSAGE|"
    r"SESSION_ID|TRANSCRIPT(?:_PATH)?|EVENT(?:_NAME|_TYPE)?|INPUT|STOP_HOOK_ACTIVE|EXIT_CODE|CWD|WORKING_DIR\w*|"
    r"WORKSPACE\w*|PROJECT_(?:ROOT|PATH|DIR)|REPO_ROOT|ARGUMENTS)"
)
_INVENTED = rf"(?:CLAUDE_|CODEX_|HOOK_)(?:CODE_|HOOK_)?{_PAYLOAD_WORDS}|TOOL_\w+|STOP_HOOK_ACTIVE|tool_(?:input|name)"
_TEMPLATE = r"\{\{\s*(?:tool|file|input|prompt|command)[\w.]*\s*\}\}|(?<![$\w])\{file(?:_path)?\}"
_SETS_UTF8 = r"reconfigure|TextIOWrapper|PYTHON(?:UTF8|IOENCODING)|-X ?utf8"
_ONLY_SOMETIMES = {
    "CLAUDE_ENV_FILE": "only on Claude Code's SessionStart, Setup, CwdChanged and FileChanged",
    "CLAUDE_PROJECT_DIR": "only by Claude Code",
    "CLAUDE_CODE_SESSION_ID": "only by Claude Code",
    "CLAUDE_PLUGIN_ROOT": "only for a plugin's hooks",
    "CLAUDE_PLUGIN_DATA": "only for a plugin's hooks",
    "PLUGIN_ROOT": "only for the hooks of a Codex plugin",
    "CODEX_THREAD_ID": "for Codex's commands, and not for its hooks",
}
_TOOL_INPUTS = {
    "claude": {
        "Bash": "command description timeout run_in_background dangerouslyDisableSandbox",
        "PowerShell": "command description timeout run_in_background",
        "Edit": "file_path old_string new_string replace_all",
        "Write": "file_path content",
        "Read": "file_path offset limit pages",
        "NotebookEdit": "notebook_path cell_id new_source cell_type edit_mode",
        "Glob": "pattern path",
        "Grep": "pattern path glob type output_mode head_limit multiline offset context",
        "WebFetch": "url prompt",
        "WebSearch": "query allowed_domains blocked_domains",
    },
    "codex": {"Bash": "command description", "apply_patch": "command description"},
}
_RESPONSES = {
    "Bash": "stdout stderr interrupted isImage noOutputExpected bashEditDiff backgroundTaskId returnCodeInterpretation",
    "Edit": "filePath oldString newString originalFile structuredPatch userModified replaceAll",
    "Write": "type filePath content structuredPatch originalFile userModified",
}
_MEANT = {
    "tool_output": "tool_response",
    "tool_result": "tool_response",
    "output": "tool_response",
    "result": "tool_response",
    "tool": "tool_name",
    "input": "tool_input",
    "params": "tool_input",
    "parameters": "tool_input",
    "arguments": "tool_input",
    "command": "tool_input.command",
    "file_path": "tool_input.file_path",
    "user_prompt": "prompt",
    "message": "prompt",
    "event": "hook_event_name",
    "tool_input.path": "tool_input.file_path",
    "tool_input.file": "tool_input.file_path",
    "tool_input.filePath": "tool_input.file_path",
    "tool_input.cmd": "tool_input.command",
}


def variables(hook: Hook) -> Iterator[Finding]:
    has_input = bool(hook.sketch.all(Input))
    assigned = set(re.findall(r"(?<![\w$])(\w+)=(?!\"?\$\{?\1)", hook.sketch.code))
    tested = set(re.findall(r"-[nz] \"?\$\{?(\w+)", hook.sketch.code))
    all_read = not (hook.sketch.loads_variables or hook.sketch.partial)
    for name, step in {step.name: step for step in reversed(hook.sketch.all(Variable))}.items():
        if name in hook.setting.env or name in assigned:
            continue
        # A bare name such as $FILE is the user's own, unless the hook has no other way to its input.
        wants_input = all_read and (not has_input or (step.at.file == hook.handler.source.path and not step.optional))
        if name in _ONLY_SOMETIMES:
            always_needed = name == "CLAUDE_ENV_FILE" and not hook.mentions("hook_event_name")
            if always_needed or not (step.optional or name in tested):
                message = f"${name} is empty here: it is set {_ONLY_SOMETIMES[name]}."
                yield hook.found("unknown-variable", step.at, message)
        elif name.isdecimal() and wants_input and not step.optional:
            yield hook.found("unknown-variable", step.at, f"It reads argument {name}, and the agent passes none.")
        elif re.fullmatch(_INVENTED, name) or (wants_input and re.fullmatch(_PAYLOAD_WORDS, name.upper())):
            has_fallback = step.optional and bool(hook.fields or re.search("DIR|ROOT|CWD|WORKSPACE|^MESSAGE", name))
            yield hook.found("unknown-variable", step.at, f"No agent sets ${name}, so it is empty.", note=has_fallback)
        elif all_read and name.islower() and not step.optional and (close := get_close_matches(name, assigned, 1, 0.8)):
            yield hook.found("unknown-variable", step.at, f'Nothing sets ${name}. Did you mean "{close[0]}"?')
    if not has_input and (found := re.search(_TEMPLATE, hook.handler.label)):
        yield hook.found("unknown-variable", None, f"The agent fills in no template, so {found[0]} stays as it is.")


def stdin(hook: Hook) -> Iterator[Finding]:
    reads = hook.sketch.all(Input)
    ends = [step.at for step in hook.sketch.steps if isinstance(step, Exit | Leave)]
    for first, second in pairwise(reads):
        # A read in a branch that then exits is never followed by another.
        leaves = any(at.arms == first.at.arms != second.at.arms[: len(at.arms)] for at in ends)
        if not (exclusive(first.at, second.at) or leaves):
            yield hook.found("stdin-twice", second.at, "Stdin has been read already, so this gets nothing.")
            break
    searched = (
        text for step in hook.sketch.all(Compare) if values.comes_from(step.value, "in:") for text in step.literals
    )
    only_ascii = re.sub(values.MARKER, "", "".join(searched)).isascii()
    if re.search(r"PYTHONIOENCODING=\"?(?:cp|ascii|latin|shift|sjis)", hook.sketch.code, re.IGNORECASE):
        yield hook.found("encoding", None, "It sets an encoding for Python, and the payload is UTF-8.")
    elif reads and reads[0].how == "text" and not (only_ascii or hook.mentions(_SETS_UTF8)):
        message = "It reads stdin in the locale's encoding. Under cp932 the text that it looks for never matches."
        yield hook.found("encoding", reads[0].at, message)


def _valid(hook: Hook, path: str) -> bool:
    top, key, *_ = (*path.split("."), "")
    if top not in f"{hook.agent.common_fields} {hook.spec.fields}".split():
        return False
    if not key or top not in ("tool_input", "tool_response"):
        return True
    if top == "tool_response" and hook.agent.name == "codex":
        return hook.matches("mcp__a__b") or "mcp" in hook.handler.matcher
    table = _TOOL_INPUTS[hook.agent.name] if top == "tool_input" else _RESPONSES
    if any(key in table.get(tool, "").split() for tool in hook.tools) or (key == "edits" and hook.matches("MultiEdit")):
        return True
    # Other tools have other fields, but a few names are only ever mistakes.
    others = not hook.tools or "mcp" in hook.handler.matcher or any(tool not in table for tool in hook.tools)
    mistakes = r"exit_?[cC]ode|returncode|filePath|cmd" + "|file_path" * (
        hook.agent.name == "codex" and top == "tool_input"
    )
    return others and not (hook.tools and re.fullmatch(mistakes, key))


def fields(hook: Hook) -> Iterator[Finding]:
    steps = hook.sketch.all(Field)
    leaves = [step for step in steps if not any(other.startswith(f"{step.path}.") for other in hook.fields)]
    good = [step for step in leaves if _valid(hook, step.path)]
    of_a_tool = {
        f"tool_input.{key}" for table in _TOOL_INPUTS.values() for keys in table.values() for key in keys.split()
    }
    of_an_event = {
        name for agent in JSON_AGENTS.values() for spec in agent.events.values() for name in spec.fields.split()
    }
    for step in (step for step in leaves if step not in good):
        top = step.path.partition(".")[0]
        meant = _MEANT.get(step.path) or _MEANT.get(top) or re.sub("(?<=[a-z])([A-Z])", r"_\1", step.path).lower()
        has_fallback = any(
            (step.either and other.either == step.either) or f"{other.path}.".startswith(f"{meant}.") for other in good
        )
        # One script may serve several tools or events, each with fields of its own.
        for_another_tool = step.path in of_a_tool and any(other.path.startswith("tool_input.") for other in good)
        if not (has_fallback or for_another_tool or (top in of_an_event and "hook_event_name" in hook.fields)):
            yield hook.found("unknown-field", step.at, _lacks(hook, step.path, meant))


def merged_stderr(hook: Hook) -> Iterator[Finding]:
    if hook.agent.name == "claude" and hook.tools == ["Bash"] and not hook.mentions("stdout"):
        for step in (step for step in hook.sketch.all(Field) if step.path == "tool_response.stderr"):
            message = "A command's stderr arrives merged into tool_response.stdout, so this finds nothing."
            yield hook.found("unknown-field", step.at, message)


def _lacks(hook: Hook, path: str, meant: str) -> str:
    head = f"{hook.agent.title}'s {hook.event} payload has no {path} here, so it is always empty."
    if hook.agent.name == "codex" and path == "tool_input.file_path":
        return f"{head} An edit is a patch, in tool_input.command."
    if re.search("exit_?code|returncode|success", path.lower()):
        return f"{head} " + ("A call that fails goes to PostToolUseFailure." if hook.agent.name == "claude" else "")
    guess = nearest(meant, [*hook.spec.fields.split(), *[meant] * (meant != path and _valid(hook, meant))])
    return f"{head} {guess}" if guess.startswith("Did") and not path.startswith(guess.split('"')[1] + ".") else head


def comparisons(hook: Hook) -> Iterator[Finding]:
    steps = [step for step in hook.sketch.all(Compare) if step.literals and all(map(values.known, step.literals))]
    of_tool = [step for step in steps if values.field_of(step.value) == "tool_name" and step.how == "equal"]
    named = [name for step in of_tool for name in step.literals if name]
    if named and hook.tools and not any(name in hook.tools or name.startswith("mcp__") for name in named):
        message = f"It looks for the tool {' or '.join(named)}, and is sent only {', '.join(hook.tools[:6])}."
        yield hook.found("never-true", of_tool[0].at, message)
    for step in steps:
        field, wanted = values.field_of(step.value), " or ".join(step.literals)
        if values.comes_from(step.value, "quoted") and step.how != "search" and re.match(r"\^?[A-Za-z.]", wanted):
            if not set(step.literals) <= {"true", "false", "null"}:
                yield hook.found("never-true", step.at, f"Without -r, jq keeps the quotes, so this is never {wanted}.")
        elif field == "stop_hook_active" and step.how == "equal" and wanted not in _spellings_of_true(step):
            yield hook.found("never-true", step.at, f'stop_hook_active is a JSON boolean, and never "{wanted}".')
        elif field == "tool_input.file_path" and hook.agent.name == "claude" and _expects_relative(step, steps):
            yield hook.found("never-true", step.at, f"file_path is absolute, so it never starts with {wanted}.")


def _spellings_of_true(step: Compare) -> tuple[str, ...]:
    return () if step.at.file.endswith((".py", "js", ".ts")) else ("true", "false", "null", "true or True")


def _expects_relative(step: Compare, steps: list[Compare]) -> bool:
    together = [other for other in steps if (other.at, other.value) == (step.at, step.value)]
    fits_absolute = r"\^?\(?[/*~]|\^?\.[*+]|null$|$|\.\.?/|\\."
    return not any(each.how == "search" or any(re.match(fits_absolute, t) for t in each.literals) for each in together)


def transcript(hook: Hook) -> Iterator[Finding]:
    if hook.event in ("Stop", "SubagentStop") and not hook.mentions("last_assistant_message"):
        opens = [step.at for step in hook.sketch.all(Open) if not step.tests and "transcript_path" in step.path]
        if opens and hook.mentions(r"assistant|\btail\b|\btac\b|\[-1\]|reversed"):
            message = "At a stop the transcript may still lack the last reply, so the hook reads the one before."
            yield hook.found("transcript-lags", opens[0], message)


CHECKS = (variables, stdin, fields, merged_stderr, comparisons, transcript)
