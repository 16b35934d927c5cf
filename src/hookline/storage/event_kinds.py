"""The journal stores each agent's own name for an event. This maps between those names and kinds."""

from hookline.agents import CALLERS
from hookline.agents.base import spec_of
from hookline.model.event import EventKind
from hookline.storage.schema import LOAD_EVENT


def kind_of(agent: str, event: str) -> EventKind:
    """Another version of hookline may have recorded an agent that this one does not know."""
    if event == LOAD_EVENT:
        return EventKind.INSTRUCTIONS_LOADED
    return spec_of(CALLERS[agent], event).kind if agent in CALLERS else EventKind.OTHER


def names_of(agent: str, *kinds: EventKind) -> list[str]:
    specs = CALLERS[agent].events.values() if agent in CALLERS else ()
    return [spec.name for spec in specs if spec.kind in kinds]
