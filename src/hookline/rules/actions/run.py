"""The `run` action."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from hookline import env, hiding, history
from hookline.context import HookContext
from hookline.git import find_repo
from hookline.model.answer import Answer, RuleResult
from hookline.model.event import EventKind
from hookline.redact import redact
from hookline.rules.actions.outcomes import failed, seconds_for
from hookline.rules.matching import RuleMatch
from hookline.system import files, programs
from hookline.text import fit, without_colour

_BATCH_BYTES = 40_000
"""Of file names for one command: Linux takes 128 KB for one variable, and macOS 256 KB for everything."""
_HEAD_BYTES, _TAIL_BYTES = 1200, 3300
_OUTPUT_IS_CONTEXT = (EventKind.SESSION_START, EventKind.PROMPT, EventKind.SUBAGENT_START)
_NOTIFICATION = r"\x1b\](?:[012]|9|99|777);[^\x00-\x1f]*(?:\x07|\x1b\\)|\x07"
_NOT_EXECUTABLE, _NOT_FOUND = 126, 127
_STATUSES = {_NOT_EXECUTABLE: " (a program is not executable)", _NOT_FOUND: " (a program was not found)"}


def run(context: HookContext, match: RuleMatch) -> RuleResult | None:
    rule = match.rule
    if "{files}" in rule.run:
        # With an empty list many programs work on the whole tree, and through a link they may leave it.
        match = match._replace(files=tuple(name for name in match.files if _is_regular(f"{match.directory}/{name}")))
        if not match.files:
            return None
    runs = _run_in_batches(context, match)
    output = "".join(done.output.decode(errors="replace") for done in runs)
    if failures := [done for done in runs if not done.ok]:
        command = fit(rule.run.strip(), 300, notice="...")
        what = f"{match.title} failed: `{command}` {_ending(failures[-1], match.root)}."
        return failed(match, f"{what}\n{_excerpt(context, output)}".strip())
    if context.event.kind in _OUTPUT_IS_CONTEXT:
        return RuleResult(rule.name, Answer(context=without_colour(output).strip()))
    # A hook has no terminal of its own, so the agent passes a notification on.
    terminal = "".join(re.findall(_NOTIFICATION, output)) if match.trigger == "waiting" else ""
    return RuleResult(rule.name, Answer(terminal=terminal))


def _is_regular(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def _run_in_batches(context: HookContext, match: RuleMatch) -> list[programs.Result]:
    """Run the command once, or several times if its files are too many for one command line."""
    rule, uses_files = match.rule, "{files}" in match.rule.run
    fields = _fields(context, match)
    variables = {**env.for_directory(context, match.directory), **match.env, **_variables(fields)}
    stdin = json.dumps({**context.event.raw, **fields}).encode() + b"\n"
    shell = [context.variables.get("BASH", "bash"), "--norc", "-c", with_files(rule.run), f"rule {rule.name}"]
    own_files = match.own_paths if uses_files else ()
    runs = []
    with history.own_work(context, rule.name, rule.run.replace("{files}", "$files"), match.directory, own_files):
        for batch in _batches(match.files if uses_files else ()):
            done = programs.run(
                [*shell, *batch],
                match.directory,
                env=variables | {"HOOKLINE_QUOTED_FILES": shlex.join(batch)},
                stdin=stdin,
                timeout=seconds_for(context, match),
                contained=True,
            )
            runs.append(done)
            if done.problem:
                break
    return runs


def with_files(command: str) -> str:
    """`{files}` becomes a reference, never the names themselves, so that no name can be read as code.

    As a word of its own it is the script's arguments. Inside quotes it is one string with each name quoted, which
    is what both `echo "changed: {files}"` and `sh -c 'lint {files}'` need.
    """
    spellings = {"": '"$@"', "(": '"$@"', '"': "${HOOKLINE_QUOTED_FILES}", "'": "'\"$HOOKLINE_QUOTED_FILES\"'"}
    opened, pieces = [""], []
    for piece in re.split(
        r"""("\{files\}"|'\{files\}'|\{files\}|\\[^']|(?<!\S)#[^\n{"]*$|\$\(|["'()])""", command, flags=re.M
    ):
        inside = opened[-1]
        if piece == "{files}" or (piece[1:-1] == "{files}" and inside in ("", "(")):
            piece = spellings[inside]
        elif piece[1:-1] == "{files}":
            piece = piece[0] + spellings["" if piece[0] == inside else inside] + piece[0]
        elif piece == {"(": ")"}.get(inside, inside) and inside:
            opened.pop()
        elif (piece == "$(" and inside != "'") or (piece in ("(", '"', "'") and inside in ("", "(")):
            opened.append(piece[-1])
        pieces.append(piece)
    return "".join(pieces)


def _fields(context: HookContext, match: RuleMatch) -> dict[str, str | Sequence[str]]:
    event = context.event
    return {
        "agent": event.agent,
        "event_name": event.name,
        "trigger_name": match.trigger,
        "rule": match.rule.name,
        "session": event.session,
        "cwd": event.cwd,
        "root": match.root,
        "dir": match.directory,
        "tool": event.tool,
        "command": event.command or "",
        "files": match.files,
        "deleted": match.deleted,
        **match.facts,
    }


def _variables(fields: dict[str, str | Sequence[str]]) -> dict[str, str | None]:
    """What is too long for a variable is left out rather than cut short. All of it is on stdin."""
    texts = {name: value if isinstance(value, str) else "\n".join(value) for name, value in fields.items()}
    return {
        f"HOOKLINE_{name.removesuffix('_name').upper()}": None
        if len(data := text.encode(errors="replace")) > _BATCH_BYTES
        else os.fsdecode(data.replace(b"\0", b""))
        for name, text in texts.items()
    }


def _batches(names: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for name in names:
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        # Programs read a leading dash as an option, and some read @ or + as more than a name.
        batch.append(f"./{name}" if name[0] in "-@+" else name)
        size += len(os.fsencode(shlex.quote(name))) + 12
    yield batch


def _ending(done: programs.Result, root: str) -> str:
    if done.problem:
        return done.problem
    if done.status < 0:
        return f"was ended by signal {-done.status}"
    text = f"exited with status {done.status}{_STATUSES.get(done.status, '')}"
    if done.status == _NOT_FOUND and (repo := find_repo(root)) and repo.is_linked:
        text += '. A new worktree lacks installed dependencies, unless a rule with on = "worktree" installs them'
    return text


def _excerpt(context: HookContext, output: str) -> str:
    """Compilers put the first error first, and test runners their summary last."""
    # Secrets are hidden first, because the cut could halve one, and the saved file must not have any.
    text = hiding.hidden(context, without_colour(output).strip())
    data = text.encode(errors="replace")
    if len(data) <= _HEAD_BYTES + _TAIL_BYTES:
        return text
    head, tail = data[:_HEAD_BYTES].decode(errors="ignore"), data[-_TAIL_BYTES:].decode(errors="ignore")
    gap = "[... cut here ...]"
    with suppress(OSError):
        path = f"{os.path.dirname(context.journal.path)}/output/{os.urandom(6).hex()}.log"
        files.replace(path, redact(text).encode(errors="replace") + b"\n")
        gap = f"[... cut here; the whole output is in {path} ...]"
    return "\n".join((head.rpartition("\n")[0] or head, gap, tail.partition("\n")[2] or tail))
