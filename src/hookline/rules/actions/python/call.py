"""The engine's side of a Python rule."""

import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any

from hookline import history
from hookline.agents import Answer, Firing
from hookline.config import TRIGGERS
from hookline.context import Situation
from hookline.errors import HooklineError, describe
from hookline.git import find_repo
from hookline.history import intent
from hookline.rules.actions import results
from hookline.rules.actions.python import pool
from hookline.rules.matching import Occasion
from hookline.shell import matches
from hookline.system import files, programs


def call(situation: Situation, occasion: Occasion) -> Firing:
    rule, event = occasion.rule, situation.event
    file, _, function = rule.call.rpartition(":")
    file = os.path.normpath(situation.places.home + file[1:] if file.startswith("~/") else file)
    project = situation.setup.repo.clone if situation.setup.repo else ""
    stamp = _stamp(os.path.dirname(os.path.join(rule.code_root, file))) if rule.personal else None
    seconds = results.seconds_for(situation, occasion)
    in_place = os.path.isdir(event.cwd) and not (rule.dir or "head" in occasion.facts)
    fields = {"agent": event.agent.name, "name": event.name, "trigger": occasion.trigger, "session": event.session}
    fields |= {
        "subagent": event.subagent,
        "tool": event.tool,
        "cwd": event.cwd,
        "root": occasion.root,
        **occasion.facts,
    }
    message = {
        "function": function,
        "seconds": seconds,
        "event": fields,
        "directory": event.cwd if in_place else occasion.directory,
    }

    # A function on `tool` runs before every call, and is there to judge: noting its writes would double its cost.
    noted = history.own_work(situation, rule.name, "", occasion.directory, occasion.own_paths)
    worker = pool.take(pool.Key(project, rule.code_root, file, stamp), situation.places.home)
    deadline = time.monotonic() + seconds
    try:
        with nullcontext() if occasion.trigger == "tool" else noted:
            while "fetch" in (reply := worker.exchange(message, deadline)):
                message = _fetched(situation, occasion, reply["fetch"], reply["arguments"])
    except pool.Died as died:
        worker.end()
        frames = [(path, int(line)) for path, line in re.findall(r'File "(.*)", line (\d+)', died.stack)]
        reply = {"error": (frames, str(died) or f"it timed out after {seconds:g} s")}
    except BaseException:
        worker.end()
        raise
    else:
        pool.give_back(worker)

    frames, complaint = reply.get("error") or ([], _cannot_carry(occasion, reply["answer"]))
    if complaint:
        return results.fault(situation, occasion, f"{_place(rule.code_root, file, function, frames)}: {complaint}")
    answer = Answer(*reply["answer"] or ())
    if answer.decision == "pass":
        return Firing(rule.name, answer)
    rest = Answer(context=answer.context, message=answer.message)
    # An explicit block drops a prompt, which a failing command does only in block mode.
    explicit = (
        occasion._replace(rule=rule._replace(mode=rule.mode or "block"))
        if TRIGGERS[occasion.trigger].can_hold
        else occasion
    )
    firing = results.failed(explicit, answer.reason)
    return Firing(rule.name, answer) if firing.result == "block" else firing._replace(answer=firing.answer | rest)


def _cannot_carry(occasion: Occasion, fields: list[Any] | None) -> str:
    answer, trigger = Answer(*fields or ()), TRIGGERS[occasion.trigger]
    refused = {
        "block": answer.decision == "block" and not trigger.can_hold,
        "ask": answer.decision == "ask" and not trigger.asks,
        "say": bool(answer.context) and not trigger.allows("say"),
    }
    wrong = next((name for name, is_refused in refused.items() if is_refused), None)
    return (
        f'on = "{trigger.name}" cannot {wrong}, so this was not done: {answer.reason or answer.context}'
        if wrong
        else ""
    )


def _fetched(situation: Situation, occasion: Occasion, name: str, arguments: list[Any]) -> dict[str, Any]:
    event, journal, session = situation.event, situation.journal, situation.event.session

    def runs(pattern: str) -> bool:
        found = event.command is not None and any(matches(pattern, command) for command in situation.analysis.commands)
        if event.command and not found and situation.analysis.past_limit:
            raise HooklineError(f"the command line cannot be read whole: {situation.analysis.problem}")
        return found

    def edited() -> Iterable[str]:
        if event.after_call:
            return history.edited(situation)
        return intent.of_commands(situation.analysis.commands, event.cwd).named if event.command else event.edits

    def own_changes() -> list[str]:
        survey = history.Survey(journal, find_repo(occasion.root), [session])
        return [change.path for change in survey.changes(session) if change.owner == "mine"]

    keys = "SELECT substr(key, 7) FROM state WHERE scope = ? AND key BETWEEN 'store:' AND 'store;'"
    sources: dict[str, Callable[..., Any]] = {
        "command": lambda: event.command,
        "commands": lambda: [(command.program, command.args, command.cwd) for command in situation.analysis.commands],
        "runs": runs,
        "edited": lambda: list(edited()),
        "files": lambda: occasion.paths[: len(occasion.files)],
        "changes": own_changes,
        "prompt": lambda: event.prompt,
        "env": lambda: {**programs.environ(), **occasion.env},
        "raw": lambda: event.raw,
        "stored": lambda key: journal.get(session, f"store:{key}"),
        "store": lambda key, value: journal.put(session, f"store:{key}", [value]),
        "unstore": lambda key: journal.drop(session, f"store:{key}"),
        "stored_keys": lambda: [key for (key,) in journal.query(keys, session)],
    }
    try:
        return {"value": sources[name](*arguments)}
    except Exception as error:
        return {"error": describe(error)}


def _place(code_root: str, file: str, function: str, frames: list[tuple[str, int]]) -> str:
    """The innermost line of the person's own code or, failing that, where the function begins."""
    called = os.path.join(code_root, file)
    for path, line in frames:
        if files.is_within(path, code_root) or path == called:
            return f"{path.removeprefix(f'{code_root}/')}:{line}"
    source = (files.read(called) or b"").decode(errors="replace")
    found = re.search(rf"(?m)^(async )?def {function}\b", source)
    return f"{file}:{source.count(chr(10), 0, found.start()) + 1 if found else 1}"


def _stamp(folder: str) -> list[tuple[str, int]]:
    return sorted((entry.name, entry.stat().st_ctime_ns) for entry in os.scandir(folder) if entry.name.endswith(".py"))
