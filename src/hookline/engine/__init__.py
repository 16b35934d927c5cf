"""Event in, answer out. The resident, a fresh process and the pytest fixture all come through `respond`."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from hookline import env, guard, hiding, history
from hookline.agents import AGENTS, Agent
from hookline.agents.base import BadPayload, Output, spec_of
from hookline.context import HookContext
from hookline.engine import approvals, callers, late_context, notices, pairing, sent_back
from hookline.engine.scope import config_for
from hookline.history.store import store_beside
from hookline.model.answer import RuleResult, any_blocks, merge
from hookline.model.event import EventKind, HookEvent
from hookline.rules import dispatch
from hookline.storage import Journal, JournalError, Row, touches
from hookline.storage.record import Recorder
from hookline.system import crashlog
from hookline.system.places import Places

MAX_PAYLOAD = 64 << 20


class Request(NamedTuple):
    agent: str
    event: str
    """The event that the handler was installed for, in case the payload cannot say."""
    uid: str
    variables: Mapping[str, str]
    payload: bytes


def respond(request: Request, places: Places, journal: Journal) -> Output:
    began = time.perf_counter()
    if request.agent not in AGENTS:
        # Its answer format is unknown too, so only the exit status can say that nothing was checked.
        return Output(f"hookline does not know the agent {request.agent!a}, so no rule ran. Upgrade hookline.", 1)
    handler = AGENTS[request.agent]
    agent = callers.true_caller(handler, request.payload) if len(request.payload) <= MAX_PAYLOAD else handler
    event, unreadable = _read(agent, request, places)
    config = config_for(event, handler, places, request.variables)
    if config is None or callers.is_answered(event, handler, journal):
        return Output()
    event = callers.in_top_session(event, journal)
    event = pairing.with_call_id(event, journal, request.uid)
    event = sent_back.without_own_prompt(event, journal, request.uid)
    context = HookContext(event, config, places, journal, request.variables, request.uid)

    results = [context.fault("hookline", unreadable)] if unreadable else hiding.in_results(context, _consult(context))
    results = approvals.settle(context, results)
    answer = merge(result.answer for result in results)
    if event.before_call and answer.decision == "ask" and not event.spec.can_ask:
        history.not_run(context)
    sent_back.note(context, answer)
    answer = late_context.deliver(context, answer)
    problems = _record(context, env.without_values(context, results), (time.perf_counter() - began) * 1000)
    if message := notices.message_now(context, answer, problems):
        answer = replace(answer, message=message)
    return agent.render(event, answer)


def _read(agent: Agent, request: Request, places: Places) -> tuple[HookEvent, str]:
    """The event, and why its payload could not be read, if it could not."""
    try:
        if len(request.payload) > MAX_PAYLOAD:
            raise BadPayload(f"the agent's payload is larger than the limit of {MAX_PAYLOAD >> 20} MB")
        return agent.parse(request.event, request.payload, request.variables), ""
    except Exception as error:
        cause = f"{error}." if isinstance(error, BadPayload) else crashlog.describe(places.crash_log, error)
        cwd = request.variables.get("PWD", "/")
        return HookEvent(agent=agent.name, spec=spec_of(agent, request.event), cwd=cwd), cause


def _consult(context: HookContext) -> list[RuleResult]:
    """Each stage in turn. One that breaks neither hides the others' answers nor counts as a pass."""
    results: list[RuleResult] = []
    stages: dict[str, Callable[[], Iterable[RuleResult]]] = {
        "hookline": lambda: [*callers.about_caller(context), *notices.about_config(context)],
        "history": lambda: history.observe(context),
        "guard": lambda: _guard(context),
        "env": lambda: env.answer(context),
        "hiding": lambda: hiding.answer(context),
        "rules": lambda: dispatch.answer(context, blocked=any_blocks(results)),
        # It comes last, because the rules may have changed files, and the copies must be of what the call will find.
        "undo": lambda: _before_call(context, results),
    }
    for name, stage in stages.items():
        began = time.perf_counter()
        try:
            for result in stage():
                results.append(result._replace(ms=result.ms or (time.perf_counter() - began) * 1000))
                began = time.perf_counter()
        except Exception as error:
            results.append(context.fault(name, context.describe(error)))
    return results


def _guard(context: HookContext) -> Iterable[RuleResult]:
    if "guard" in context.config.paused:
        return ()
    if context.event.before_call:
        return guard.answer(context, history.Work(context))
    return guard.protected_changes(context)


def _before_call(context: HookContext, results: list[RuleResult]) -> Iterable[RuleResult]:
    decision = merge(result.answer for result in results).decision
    if not context.event.before_call or decision == "block":
        return ()
    return history.before_call(context, will_ask=decision == "ask" and context.event.spec.can_ask)


def _record(context: HookContext, results: list[RuleResult], ms: float) -> list[str]:
    """Write the journal before the agent has its answer. Returns what went wrong, which never changes the answer."""
    event, journal = context.event, context.journal
    recorder = Recorder(context.uid, context.time, context.config.repo, context.secrets)
    sources = [_instruction_rows(context, recorder)]
    # These events are many, and their own rows would say nothing new.
    is_noise = event.spec.wired == "background" or event.kind in (
        EventKind.TOOLS_FINISHED,
        EventKind.INSTRUCTIONS_LOADED,
    )
    if results or not is_noise:
        sources.append(recorder.event(event, results, ms, context.changes))
    if event.finished_calls:
        sources.append(recorder.calls_that_never_ran(event, journal))
    if context.changes:
        sources.append(touches.rows_for(context.changes, context.config.repo))

    rows: list[Row] = []
    problems = []
    for source in sources:
        try:
            rows += source
        except Exception as error:
            problems.append(context.describe(error))
    try:
        journal.write(*rows)
    except JournalError as error:
        problems.append(f"{error} Events are not being recorded.")
    return problems + journal.news() + store_beside(journal.path).news()


def _instruction_rows(context: HookContext, recorder: Recorder) -> Iterator[Row]:
    loads = context.agent.loaded_instructions(context.event, context.variables)
    yield from recorder.instruction_loads(context.event, loads)
