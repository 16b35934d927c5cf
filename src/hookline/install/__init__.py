"""The agents' settings files, and the launcher that they name."""

from hookline.install.handlers import is_own
from hookline.install.health import Fault, faults

__all__ = ["Fault", "faults", "is_own"]
