"""Event in, answer out. The resident, a fresh process and the pytest fixture all come through `respond`."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from hookline import env, guard, history
from hookline.agents import AGENTS, BadPayload, Firing, HookEvent, Output, merge, read_event, render
from hookline.config import Setup, in_force
from hookline.context import Situation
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


def respond(request: Request, places: Places, journal: Journal, at_launch: Setup | None = None) -> Output:
    """`at_launch` is what is in force in the hook's own directory, if the caller has just looked that up."""
    agent, launched_in = AGENTS[request.agent], request.variables.get("PWD", "/")
    began, unreadable = time.perf_counter(), ""
    try:
        if len(request.payload) > MAX_PAYLOAD:
            raise BadPayload(f"the agent's payload is larger than the limit of {MAX_PAYLOAD >> 20} MB")
        event = read_event(agent, request.payload, request.event, launched_in)
    except BadPayload as error:
        event, unreadable = HookEvent(agent, request.event, "", launched_in, {}), f"{error}."
    setup = at_launch if at_launch and event.cwd == launched_in else in_force(places, event.cwd)
    if not (setup.trusted and _is_wanted(event, setup)):
        setup = _of_session(places, event, request.variables.get("CLAUDE_PROJECT_DIR", launched_in)) or setup
    if not _is_wanted(event, setup):
        return Output()
    situation = Situation(event, setup, places, journal, request.variables, request.uid)

    firings = [situation.fault("hookline", unreadable)] if unreadable else _consult(situation)
    firings = approvals.settle(situation, firings)
    answer = merge(firing.answer for firing in firings)
    mishaps = _record(situation, env.without_values(situation, firings), (time.perf_counter() - began) * 1000)
    if message := notices.deliverable(situation, answer, mishaps):
        answer = replace(answer, message=message)
    return render(agent, event.name, answer)


def _of_session(places: Places, event: HookEvent, began_in: str) -> Setup | None:
    """A session that steps outside its project takes the project's rules along."""
    setup = in_force(places, began_in) if began_in != event.cwd else None
    return setup if setup and setup.trusted and _is_wanted(event, setup) else None


def _is_wanted(event: HookEvent, setup: Setup) -> bool:
    """Codex's handlers are the person's own, and so are called in every project, wired or not."""
    if event.agent.name != "codex" or "codex" in setup.agents:
        return True
    # Trust goes by path, so a clone that was moved has lost it. The wiring that moved along shows what it was.
    wiring = files.read(f"{setup.repo.clone}/{LOCAL_SETTINGS}") if setup.repo and not setup.clone else None
    return LAUNCHER.encode() in (wiring or b"")


def _consult(situation: Situation) -> list[Firing]:
    """Each stage in turn. One that breaks neither hides the others' answers nor counts as a pass."""
    firings: list[Firing] = []

    def blocked() -> bool:
        return any(firing.answer.decision == "block" for firing in firings)

    stages: dict[str, Callable[[], Iterable[Firing]]] = {
        "hookline": lambda: notices.about_config(situation),
        "changes": lambda: history.observe(situation),
        "guard": lambda: _guard(situation),
        "env": lambda: env.answer(situation),
        "rules": lambda: dispatch.answer(situation, blocked()),
    }
    for name, stage in stages.items():
        began = time.perf_counter()
        try:
            for firing in stage():
                firings.append(firing._replace(ms=firing.ms or (time.perf_counter() - began) * 1000))
                began = time.perf_counter()
        except Exception as error:
            firings.append(situation.fault(name, describe(error)))
    return firings


def _guard(situation: Situation) -> Iterable[Firing]:
    if not situation.event.before_call or "guard" in situation.setup.paused:
        return ()
    return guard.answer(situation, history.Work(situation))


def _record(situation: Situation, firings: list[Firing], ms: float) -> list[str]:
    """Write the journal before the agent has its answer. Returns what went wrong, which never changes the answer."""
    event, journal, mishaps = situation.event, situation.journal, []
    recorder = Recorder(situation.uid, situation.time, situation.setup.repo)
    sources = [recorder.instruction_loads(event, situation.variables)]
    if firings or not (event.spec.wired == "background" or event.name in ("PostToolBatch", "InstructionsLoaded")):
        sources.append(recorder.event(event, firings, ms))
    if event.name == "PostToolBatch":
        sources.append(recorder.calls_that_never_ran(event, journal))
    if event.before_call and all(firing.answer.decision != "block" for firing in firings):
        sources.append(history.call_begins(situation))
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
