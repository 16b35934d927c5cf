"""Event in, answer out. The resident, a fresh process and the pytest fixture all come through `respond`."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from hookline import env, guard, history
from hookline.agents import AGENTS, BadPayload, HookEvent, Output, RuleResult, merge, read_event, render
from hookline.config import EffectiveConfig, effective_config
from hookline.context import HookContext
from hookline.engine import approvals, notices
from hookline.errors import describe
from hookline.rules import dispatch
from hookline.storage import Journal, JournalError, Row
from hookline.storage.record import Recorder
from hookline.system import files
from hookline.system.places import LAUNCHER, LOCAL_SETTINGS, Places

MAX_PAYLOAD = 64 << 20


class Request(NamedTuple):
    agent: str
    event: str
    """The event that the handler was installed for, in case the payload cannot say."""
    uid: str
    variables: Mapping[str, str]
    payload: bytes


def respond(request: Request, places: Places, journal: Journal, at_launch: EffectiveConfig | None = None) -> Output:
    """`at_launch` is what is in force in the hook's own directory, if the caller has just looked that up."""
    agent, launched_in = AGENTS[request.agent], request.variables.get("PWD", "/")
    began, unreadable = time.perf_counter(), ""
    try:
        if len(request.payload) > MAX_PAYLOAD:
            raise BadPayload(f"the agent's payload is larger than the limit of {MAX_PAYLOAD >> 20} MB")
        event = read_event(agent, request.payload, request.event, launched_in)
    except BadPayload as error:
        event, unreadable = HookEvent(agent, request.event, "", launched_in, {}), f"{error}."
    config = at_launch if at_launch and event.cwd == launched_in else effective_config(places, event.cwd)
    if not (config.trusted and _is_wanted(event, config)):
        config = _of_session(places, event, request.variables.get("CLAUDE_PROJECT_DIR", launched_in)) or config
    if not _is_wanted(event, config):
        return Output()
    context = HookContext(event, config, places, journal, request.variables, request.uid)

    results = [context.fault("hookline", unreadable)] if unreadable else _consult(context)
    results = approvals.settle(context, results)
    answer = merge(result.answer for result in results)
    mishaps = _record(context, env.without_values(context, results), (time.perf_counter() - began) * 1000)
    if message := notices.deliverable(context, answer, mishaps):
        answer = replace(answer, message=message)
    return render(agent, event.name, answer)


def _of_session(places: Places, event: HookEvent, began_in: str) -> EffectiveConfig | None:
    """A session that steps outside its project takes the project's rules along."""
    config = effective_config(places, began_in) if began_in != event.cwd else None
    return config if config and config.trusted and _is_wanted(event, config) else None


def _is_wanted(event: HookEvent, config: EffectiveConfig) -> bool:
    """Codex's handlers are the person's own, and so are called in every project, wired or not."""
    if event.agent.name != "codex" or "codex" in config.agents:
        return True
    # Trust goes by path, so a clone that was moved has lost it. The wiring that moved along shows what it was.
    wiring = files.read(f"{config.repo.clone}/{LOCAL_SETTINGS}") if config.repo and not config.clone else None
    return LAUNCHER.encode() in (wiring or b"")


def _consult(context: HookContext) -> list[RuleResult]:
    """Each stage in turn. One that breaks neither hides the others' answers nor counts as a pass."""
    results: list[RuleResult] = []

    def blocked() -> bool:
        return any(result.answer.decision == "block" for result in results)

    stages: dict[str, Callable[[], Iterable[RuleResult]]] = {
        "hookline": lambda: notices.about_config(context),
        "changes": lambda: history.observe(context),
        "guard": lambda: _guard(context),
        "env": lambda: env.answer(context),
        "rules": lambda: dispatch.answer(context, blocked()),
    }
    for name, stage in stages.items():
        began = time.perf_counter()
        try:
            for result in stage():
                results.append(result._replace(ms=result.ms or (time.perf_counter() - began) * 1000))
                began = time.perf_counter()
        except Exception as error:
            results.append(context.fault(name, describe(error)))
    return results


def _guard(context: HookContext) -> Iterable[RuleResult]:
    if not context.event.before_call or "guard" in context.config.paused:
        return ()
    return guard.answer(context, history.Work(context))


def _record(context: HookContext, results: list[RuleResult], ms: float) -> list[str]:
    """Write the journal before the agent has its answer. Returns what went wrong, which never changes the answer."""
    event, journal, mishaps = context.event, context.journal, []
    recorder = Recorder(context.uid, context.time, context.config.repo)
    sources = [recorder.instruction_loads(event, context.variables)]
    if results or not (event.spec.wired == "background" or event.name in ("PostToolBatch", "InstructionsLoaded")):
        sources.append(recorder.event(event, results, ms))
    if event.name == "PostToolBatch":
        sources.append(recorder.calls_that_never_ran(event, journal))
    if event.before_call and all(result.answer.decision != "block" for result in results):
        sources.append(history.call_begins(context))
    rows: list[Row] = []
    for source in sources:
        try:
            rows += source
        except Exception as error:
            mishaps.append(describe(error))
    try:
        journal.write(*rows)
    except JournalError as error:
        mishaps.append(f"{error} Events are not being recorded.")
    return mishaps + journal.news()
