"""Setting hookline up and taking it out again. Each agent's installer knows that agent's own files."""

from hookline.agents.installing import is_own
from hookline.install.health import Fault, faults

__all__ = ["Fault", "faults", "is_own"]
