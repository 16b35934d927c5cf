"""The agents that use this format. The doctor can check any hook of theirs."""

from hookline.agents import AGENTS
from hookline.agents.hookjson.protocol import JsonAgent
from hookline.agents.hookjson.simulator.base import JsonSimulator
from hookline.agents.inspectors import simulators
from hookline.errors import HooklineError

JSON_AGENTS = {name: agent for name, agent in AGENTS.items() if isinstance(agent, JsonAgent)}


def simulated_agents() -> list[str]:
    return [name for name, simulator in simulators().items() if isinstance(simulator, JsonSimulator)]


def json_simulator(name: str) -> JsonSimulator:
    inspector = AGENTS[name].inspector()
    simulator = inspector.simulator() if inspector else None
    if not isinstance(simulator, JsonSimulator):
        raise HooklineError(
            f"The doctor cannot check hooks written for {AGENTS[name].title}. "
            "`hookline status` shows whether hookline's own are installed."
        )
    return simulator
