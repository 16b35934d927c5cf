"""The optional parts of all the agents, by the agent's name. An agent that lacks a part is left out."""

from hookline.agents import AGENTS
from hookline.agents.inspecting import Inspector, InstructionFinder, Simulator, TranscriptFormat
from hookline.agents.site import Site
from hookline.errors import HooklineError, nearest


def _inspectors() -> dict[str, Inspector]:
    return {name: inspector for name, agent in AGENTS.items() if (inspector := agent.inspector())}


def transcript_formats() -> dict[str, TranscriptFormat]:
    return {name: part for name, inspector in _inspectors().items() if (part := inspector.transcripts())}


def instruction_finders(site: Site) -> dict[str, InstructionFinder]:
    return {name: part for name, inspector in _inspectors().items() if (part := inspector.instructions(site))}


def simulators() -> dict[str, Simulator]:
    return {name: part for name, inspector in _inspectors().items() if (part := inspector.simulator())}


def simulator_of(name: str) -> Simulator:
    if name not in AGENTS:
        raise HooklineError(f'There is no agent "{name}". {nearest(name, list(AGENTS))}')
    inspector = AGENTS[name].inspector()
    if inspector and (simulator := inspector.simulator()):
        return simulator
    raise HooklineError(
        f"hookline cannot simulate {AGENTS[name].title}. "
        "`hookline explain` shows the guard's verdict on a command, under any agent."
    )


def session_variables() -> list[str]:
    return [inspector.session_variable for inspector in _inspectors().values() if inspector.session_variable]
