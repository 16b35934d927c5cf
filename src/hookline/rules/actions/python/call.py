"""The engine's side of a Python rule."""

import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any

from hookline import history
from hookline.config import TRIGGERS
from hookline.context import HookContext
from hookline.errors import HooklineError
from hookline.history import plan
from hookline.history.attribution import Attribution
from hookline.history.calls import looker_for, root_for
from hookline.model.answer import Answer, RuleResult
from hookline.rules.actions import outcomes
from hookline.rules.actions.python import pool
from hookline.rules.matching import RuleMatch
from hookline.shell import matches
from hookline.system import files, programs


def call(context: HookContext, match: RuleMatch) -> RuleResult:
    rule = match.rule
    file, _, function = rule.call.rpartition(":")
    file = os.path.normpath(context.places.home + file[1:] if file.startswith("~/") else file)
    reply = _ask_worker(context, match, file, function)
    frames, complaint = reply.get("error") or ([], _cannot_carry(match, reply["answer"]))
    if complaint:
        return outcomes.fault(context, rule, f"{_place(rule.code_root, file, function, frames)}: {complaint}")
    return _result(match, Answer(*reply["answer"] or ()))


def _ask_worker(context: HookContext, match: RuleMatch, file: str, function: str) -> dict[str, Any]:
    """The worker's last message: the function's `answer`, or an `error`. Until then, it may ask for facts."""
    rule = match.rule
    project = context.config.repo.clone if context.config.repo else ""
    stamp = _stamp(os.path.dirname(os.path.join(rule.code_root, file))) if rule.personal else None
    seconds = outcomes.seconds_for(context, match)
    message = {"rule": rule.name, "function": function, "seconds": seconds, **_event_fields(context, match)}
    # A function on `tool` runs before every call, and is there to judge: noting its writes would double its cost.
    noted = history.own_work(context, rule.name, "", match.directory, match.own_paths)
    worker = pool.take(pool.Key(project, rule.code_root, file, stamp), context.places.home)
    deadline = time.monotonic() + seconds
    try:
        with nullcontext() if match.trigger == "tool" else noted:
            while "fetch" in (reply := worker.exchange(message, deadline)):
                message = _fetched(context, match, reply["fetch"], reply["arguments"])
    except pool.Died as died:
        worker.end()
        frames = [(path, int(line)) for path, line in re.findall(r'File "(.*)", line (\d+)', died.stack)]
        return {"error": (frames, str(died) or f"it timed out after {seconds:g} s")}
    except BaseException:
        worker.end()
        raise
    pool.give_back(worker)
    return reply


def _event_fields(context: HookContext, match: RuleMatch) -> dict[str, Any]:
    event = context.event
    fields = {
        "agent": event.agent,
        "name": event.name,
        "trigger": match.trigger,
        "session": event.session,
        "subagent": event.subagent,
        "tool": event.tool,
        "cwd": event.cwd,
        "root": match.root,
        **match.facts,
    }
    runs_where_agent_is = os.path.isdir(event.cwd) and not (match.rule.dir or "head" in match.facts)
    return {"event": fields, "directory": event.cwd if runs_where_agent_is else match.directory}


def _result(match: RuleMatch, answer: Answer) -> RuleResult:
    """An objection goes where a failing command's would: `mode` and the trigger decide whether it blocks."""
    rule = match.rule
    if answer.decision == "pass":
        return RuleResult(rule.name, answer)
    if TRIGGERS[match.trigger].can_block:
        # An explicit block drops a prompt, which a failing command does only in block mode.
        match = match._replace(rule=rule._replace(mode=rule.mode or "block"))
    result = outcomes.failed(match, answer.reason)
    if result.outcome == "block":
        return RuleResult(rule.name, answer)
    return result._replace(answer=result.answer | Answer(context=answer.context, message=answer.message))


def _cannot_carry(match: RuleMatch, fields: list[Any] | None) -> str:
    answer, trigger = Answer(*fields or ()), TRIGGERS[match.trigger]
    refused = {
        "block": answer.decision == "block" and not trigger.can_block,
        "ask": answer.decision == "ask" and not trigger.can_ask,
        "say": bool(answer.context) and not trigger.allows("say"),
    }
    wrong = next((name for name, is_refused in refused.items() if is_refused), None)
    return (
        f'on = "{trigger.name}" cannot {wrong}, so this was not done: {answer.reason or answer.context}'
        if wrong
        else ""
    )


def _fetched(context: HookContext, match: RuleMatch, name: str, arguments: list[Any]) -> dict[str, Any]:
    event, session = context.event, context.event.session

    def runs(pattern: str) -> bool:
        found = event.command is not None and any(matches(pattern, command) for command in context.analysis.commands)
        if event.command and not found and context.analysis.past_limit:
            raise HooklineError(f"the command line cannot be read whole: {context.analysis.problem}")
        return found

    def edited() -> Iterable[str]:
        if event.after_call:
            return history.edited(context)
        return plan.of_event(context).named if event.command else event.edits

    def own_changes() -> list[str]:
        with looker_for(context) as looker:
            attribution = Attribution(looker, root_for(context, match.root), [session])
        return [change.path for change in attribution.changes(session) if change.owner == "mine"]

    store = context.session.rule_store
    sources: dict[str, Callable[..., Any]] = {
        "command": lambda: event.command,
        "commands": lambda: [(command.program, command.args, command.cwd) for command in context.analysis.commands],
        "runs": runs,
        "edited": lambda: list(edited()),
        "files": lambda: match.paths[: len(match.files)],
        "changes": own_changes,
        "prompt": lambda: event.prompt,
        "env": lambda: {**programs.environ(), **match.env, "HOOKLINE_RULE": match.rule.name},
        "raw": lambda: event.raw,
        "stored": lambda key: store[key].get(),
        "store": lambda key, value: store[key].set([value]),
        "unstore": lambda key: store[key].delete(),
        "stored_keys": lambda: [key for key, _ in store.items()],
    }
    try:
        return {"value": sources[name](*arguments)}
    except Exception as error:
        return {"error": context.describe(error)}


def _place(code_root: str, file: str, function: str, frames: list[tuple[str, int]]) -> str:
    """The innermost line of the user's own code or, failing that, where the function begins."""
    called = os.path.join(code_root, file)
    for path, line in frames:
        if files.is_within(path, code_root) or path == called:
            return f"{path.removeprefix(f'{code_root}/')}:{line}"
    source = (files.read(called) or b"").decode(errors="replace")
    found = re.search(rf"(?m)^(async )?def {function}\b", source)
    return f"{file}:{source.count(chr(10), 0, found.start()) + 1 if found else 1}"


def _stamp(folder: str) -> list[tuple[str, int]]:
    return sorted((entry.name, entry.stat().st_ctime_ns) for entry in os.scandir(folder) if entry.name.endswith(".py"))
