"""Which rules an event sets off.

First the steps are planned: a step is one rule in one directory. Then they run, in the order of the rules in the
file. An error, in planning or in running, is the result of the rules that it concerns, and the others still run.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial

from hookline import history
from hookline.config import Rule
from hookline.context import HookContext
from hookline.history import plan
from hookline.model.answer import Answer, RuleResult, any_blocks
from hookline.model.event import EventKind, HookEvent
from hookline.rules import waiting, worktrees
from hookline.rules.actions import outcomes, perform
from hookline.rules.gates import gate_log
from hookline.rules.matching import RuleMatch, Step, for_call, for_files, narrows_to, root_of, rules_on

_TRIGGER_OF_KIND = {
    EventKind.SESSION_START: "start",
    EventKind.BEFORE_TOOL: "tool",
    EventKind.DIRECTORY_CHANGED: "cd",
    EventKind.FILE_CHANGED: "change",
}


def answer(context: HookContext, blocked: bool) -> list[RuleResult]:
    """`blocked` says that the guard has stopped the call, so that no gate needs to spend time on it."""
    if context.inside_rule or context.event.internal:
        return []
    will_run = context.event.before_call and not blocked
    results = []
    if will_run:
        # Any later rule may need what a set-up rule makes, so each of these runs before the next is planned.
        results += _run(context, _plan(context, ["worktree"], partial(worktrees.steps, context)))
    if context.event.kind is EventKind.STOP:
        results += _at_stop(context)
    else:
        with ExitStack() as cleanup:
            results += _run_in_order(context, [*_event_steps(context), *_gate_steps(context, will_run, cleanup)])
    if context.event.after_call and context.event.command:
        results += _run(context, _plan(context, ["stop"], partial(_note_git_work, context)))
    return results + _run(context, _plan(context, ["waiting"], partial(waiting.steps, context, results)))


def _at_stop(context: HookContext) -> list[RuleResult]:
    from hookline.rules.gates.stop import StopGate

    code = waiting.approval_code(context)
    gate = StopGate(context, code)
    results = _run_in_order(context, [*_event_steps(context), *_plan(context, ["stop"], gate.steps)])
    if code:
        # If the agent went back to work, the code that the user must type would scroll away.
        return list(map(_only_report, results))
    if not any_blocks(results):
        results += _run(context, _plan(context, ["stop"], gate.repeats))
    if not any_blocks(results):
        gate.finish()
    return results


def _only_report(result: RuleResult) -> RuleResult:
    if result.answer.decision != "block":
        return result
    return RuleResult(result.rule, Answer(message=result.answer.reason), "report", result.ms)


def _run_in_order(context: HookContext, steps: list[Step]) -> list[RuleResult]:
    order = {rule.key: index for index, rule in enumerate(context.config.rules)}
    return _run(context, sorted(steps, key=lambda step: order.get(step[0].key, len(order))))


def _run(context: HookContext, steps: Iterable[Step]) -> list[RuleResult]:
    results = []
    for rule, step in steps:
        try:
            result = step()
        except Exception as error:
            result = outcomes.fault(context, rule, context.describe(error))
        if result:
            results.append(result)
    return results


def _plan(context: HookContext, triggers: list[str], planner: Callable[[], Iterable[Step]]) -> Iterator[Step]:
    """The planner's steps. If it breaks, each rule on these triggers says that it could not run."""
    rules = [rule for rule in context.config.rules if not set(triggers).isdisjoint(rule.on)]
    return _plan_for(context, rules, planner)


def _plan_for(context: HookContext, rules: list[Rule], planner: Callable[[], Iterable[Step]]) -> Iterator[Step]:
    try:
        yield from planner()
    except Exception as error:
        cause = context.describe(error)
        # With no such rule here, the planner was looking at the rules of another worktree.
        concerned = rules or [Rule("hookline", ())]
        yield from outcomes.fault_steps(context, concerned, cause)


def _event_steps(context: HookContext) -> list[Step]:
    """The rules that fire on the event itself."""
    steps: list[Step] = []
    for rule in context.config.rules:
        if trigger := _trigger_for(rule, context.event):
            steps += _plan_for(context, [rule], partial(_steps_of_rule, context, rule, trigger))
    return steps


def _gate_steps(context: HookContext, will_run: bool, cleanup: ExitStack) -> Iterable[Step]:
    """The rules that fire on changed files. The gates' modules are large, so they are imported only when needed."""
    event = context.event
    if event.after_call and (event.edits or context.changes):
        return _plan(context, ["edit"], lambda: gate_log.edit_steps(context, _edit_matches(context)))
    if will_run and event.command and _may_publish(context):
        from hookline.rules.gates import commit_push

        log = gate_log.GateLog(context)
        steps = log.watched(_plan(context, ["commit", "push"], partial(commit_push.steps, context, cleanup)))
        if steps or log.has_failures:
            cleanup.callback(log.store_line)
        return steps
    return []


def _trigger_for(rule: Rule, event: HookEvent) -> str | None:
    """The first of the rule's `on` that this event is."""
    names = {event.name, _TRIGGER_OF_KIND.get(event.kind), "prompt" if event.prompt is not None else None}
    if found := next((name for name in rule.on if name in names), None):
        return found
    # Compaction in the middle of a turn drops the prompt's reminder, so it comes again.
    return "prompt" if event.after_compaction and rule.say and "prompt" in rule.on else None


def _steps_of_rule(context: HookContext, rule: Rule, trigger: str) -> list[Step]:
    if not narrows_to(rule, context):
        return []
    needs_paths = rule.paths or rule.dir or not rule.say
    steps = perform.steps(context, for_call(rule, trigger, context, _paths(context) if needs_paths else ()))
    if not context.event.spec.block_resumes:
        return steps
    from hookline.rules.gates.budget import within_budget

    log = gate_log.GateLog(context)
    watched = log.watched((rule, partial(within_budget, context, rule, "", step)) for _, step in steps)
    return [*watched, (rule, partial(log.store, rule, trigger, root_of(context)))] if steps else []


def _paths(context: HookContext) -> list[str]:
    """What the event is about: the files that a tool reads or plainly writes, the one that changed, or the new cwd."""
    event = context.event
    paths = [*event.edits, *event.reads]
    if event.spec.has_path and event.path:
        paths.append(event.path)
    if event.kind is EventKind.DIRECTORY_CHANGED:
        paths.append(event.cwd)
    if event.command:
        paths += plan.of_event(context).named
    return [os.path.realpath(path) for path in paths]


def _edit_matches(context: HookContext) -> Iterator[RuleMatch]:
    """A file gets the rules of the worktree that it is in, wherever the session is."""
    roots = {context.event.cwd, *map(os.path.dirname, context.event.edits), *(each.root for each in context.changes)}
    if not any(rules_on(context.config_at(root or "/"), "edit") for root in roots):
        return
    by_root: dict[str, tuple[list[Rule], list[str]]] = {}
    for path in history.edited(context):
        config = context.config_at(os.path.dirname(path))
        root = config.repo.root if config.repo else root_of(context)
        by_root.setdefault(root, (rules_on(config, "edit"), []))[1].append(path)
    for root, (rules, paths) in by_root.items():
        for rule in rules:
            if narrows_to(rule, context):
                yield from for_files(rule, "edit", root, paths)


def _note_git_work(context: HookContext) -> Iterator[Step]:
    """For the next stop. A cheap look at the line comes first, because the gates' modules are large."""
    line = context.event.command or ""
    if "commit" in line and ("switch" in line or "checkout" in line):
        from hookline.rules.gates import hidden_commits

        yield from hidden_commits.note(context)
    if "git" in line and any(word in line for word in ("merge", "pull", "rebase", "cherry-pick", "revert", " am")):
        from hookline.rules.gates import git_work

        yield from git_work.note(context)


def _may_publish(context: HookContext) -> bool:
    """A cheap first look. Without a gate here, only a plain commit or push in another repository can meet one."""
    line = context.event.command or ""
    if any("commit" in rule.on or "push" in rule.on for rule in context.config.rules):
        return bool(context.analysis.problem) or any(
            command.program in ("git", "gh", "glab") or command.program.startswith(("git-", "⟦"))
            for command in context.analysis.commands
        )
    return any(
        word in line for word in ("commit", "push", "create", "merge", "cherry-pick", "revert", "rebase", "pull", " am")
    )
