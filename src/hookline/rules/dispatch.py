"""Which triggers an event sets off. Rules run in the file's order, whatever their triggers."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial

from hookline import history
from hookline.agents import RuleResult
from hookline.config import Rule
from hookline.config.triggers import CONTINUING
from hookline.context import HookContext
from hookline.git import find_repo
from hookline.history import intent
from hookline.rules.actions import perform
from hookline.rules.matching import RuleMatch, Step, everywhere, for_call, for_files, narrows_to, root_of, rules_on
from hookline.shell import git_call
from hookline.storage import JournalError

_NEEDS_PERSON = (
    "permission_prompt",
    "elicitation_dialog",
    "elicitation_url_dialog",
    "agent_needs_input",
    "idle_prompt",
)


def answer(context: HookContext, blocked: bool) -> Iterator[RuleResult]:
    """`blocked` says that the guard has stopped the call, so that no gate need spend time on it."""
    event = context.event
    if context.inside_rule:
        return
    if event.before_call and not blocked:
        with suppress(JournalError):  # It cannot tell what is new, and the engine reports the journal.
            yield from _run(_worktree(context))
    with ExitStack() as cleanup:
        steps = list(_steps(context, _matches(context)))
        if event.before_call and not blocked and event.command and _may_publish(context):
            from hookline.rules.gates import commit_push

            steps += commit_push.steps(context, cleanup)
        if event.name in CONTINUING:
            from hookline.rules.gates import stop

            steps = stop.steps(context, steps)
        order = {rule.key: index for index, rule in enumerate(context.config.rules)}
        results = list(_run(sorted(steps, key=lambda step: order.get(step[0].key, len(order)))))
    yield from results
    if rules_on(context.config, "waiting") and (message := _waiting_for(context, results)):
        matches = (
            found
            for rule in rules_on(context.config, "waiting")
            for found in everywhere(rule, "waiting", root_of(context))
        )
        yield from _run(_steps(context, (found._replace(facts={"message": message}) for found in matches)))


def _run(steps: Iterable[Step]) -> Iterator[RuleResult]:
    return (result for _, step in steps if (result := step()))


def _steps(context: HookContext, matches: Iterable[RuleMatch]) -> Iterator[Step]:
    return ((match.rule, partial(perform.fire, context, match)) for match in matches)


def _matches(context: HookContext) -> Iterator[RuleMatch]:
    event = context.event
    if event.name == "SubagentStop" and not event.raw.get("agent_type"):
        return  # Compaction runs as a nameless subagent.
    triggers = {
        event.name: True,
        "start": event.name == "SessionStart",
        "prompt": event.prompt is not None,
        "tool": event.before_call,
        "cd": event.name == "CwdChanged",
        "change": event.name == "FileChanged",
    }
    compacted = event.name == "SessionStart" and event.raw.get("source") == "compact"
    for rule in context.config.rules:
        trigger = next((name for name in rule.on if triggers.get(name)), None)
        # Compaction in the middle of a turn drops the prompt's reminder, so it comes again.
        if not trigger and compacted and rule.say and "prompt" in rule.on:
            trigger = "prompt"
        if trigger and narrows_to(rule, context):
            needs_paths = rule.paths or rule.dir or not rule.say
            yield from for_call(rule, trigger, context, _paths(context) if needs_paths else ())
    if event.after_call and (event.edits or event.command):
        yield from _edits(context)


def _paths(context: HookContext) -> list[str]:
    """What the event is about: the files that a tool reads or plainly writes, the one that changed, or the new cwd."""
    event = context.event
    paths = [*event.edits, *event.reads]
    if isinstance(named := event.raw.get("file_path"), str):
        paths.append(os.path.join(event.cwd, named))
    if event.name == "CwdChanged":
        paths.append(event.cwd)  # Not `new_cwd`: the shell is put back when that lies outside the project.
    if event.command:
        paths += intent.of_commands(context.analysis.commands, event.cwd).named
    return [os.path.realpath(path) for path in paths]


def _edits(context: HookContext) -> Iterator[RuleMatch]:
    """A file gets the rules of the worktree that it is in, wherever the session is."""
    by_root: dict[str, tuple[list[Rule], list[str]]] = {}
    for path in history.edited(context):
        config = context.config_at(os.path.dirname(path))
        root = config.repo.root if config.repo else root_of(context)
        by_root.setdefault(root, (rules_on(config, "edit"), []))[1].append(path)
    for root, (rules, paths) in by_root.items():
        for rule in rules:
            if narrows_to(rule, context):
                yield from for_files(rule, "edit", root, paths)


def _worktree(context: HookContext) -> Iterator[Step]:
    """No event says that a worktree is new, so each call's directories are looked at."""
    event = context.event
    if not rules_on(context.config, "worktree"):
        return
    places = {event.cwd, *map(os.path.dirname, event.edits)}
    if event.command:
        places |= {(git_call(command) or command).cwd or event.cwd for command in context.analysis.commands}
    for repo in {repo for place in places if (repo := find_repo(place)) and repo.git_dir != repo.common_dir}:
        # A worktree that is removed and added again has the same path, and is new all the same.
        made = os.stat(f"{repo.git_dir}/commondir").st_mtime_ns
        for rule in rules_on(context.config_at(repo.root), "worktree"):
            key, journal = f"worktree:{rule.key}:{made}", context.journal
            held = journal.get(repo.root, key)
            if isinstance(held, list) and (held[0] == context.uid or context.time > held[1] + rule.seconds("worktree")):
                journal.drop(repo.root, key)  # Its hook was ended before the rule was.
            if held != "done" and journal.claim(repo.root, key, [context.uid, int(context.time)]):
                yield from _steps(context, everywhere(rule, "worktree", repo.root))
                journal.put(repo.root, key, "done")


def _may_publish(context: HookContext) -> bool:
    """A cheap first look. Without a gate here, only a plain commit or push in another repository can meet one."""
    line = context.event.command or ""
    if any("commit" in rule.on or "push" in rule.on for rule in context.config.rules):
        return bool(context.analysis.problem) or any(
            command.program in ("git", "gh", "glab") or command.program.startswith(("git-", "⟦"))
            for command in context.analysis.commands
        )
    return any(word in line for word in ("commit", "push", "create"))


def _waiting_for(context: HookContext, results: list[RuleResult]) -> str:
    """Why the agent now waits for the person, or "" if it does not."""
    event, journal = context.event, context.journal
    kind = event.raw.get("notification_type") if event.name == "Notification" else None
    if event.name == "Stop" and not any(result.answer.decision == "block" for result in results):
        from hookline.rules.gates.stop import awaits_subagents

        if awaits_subagents(event):
            return ""
        journal.put(event.session, "finished", context.time)
        return f"{event.agent.title} has finished"
    finished = journal.get(event.session, "finished") if kind == "idle_prompt" else None
    if finished and finished >= history.turn_start(journal, event.session):
        return ""  # The person heard when it finished.
    if kind in _NEEDS_PERSON or (event.name == "PermissionRequest" and "Notification" not in event.agent.events):
        return f"{event.agent.title} needs you"
    return f"{event.agent.title} stopped on an error" if event.name == "StopFailure" else ""
