"""What `try`, `doctor`, `loops` and `instructions` need from an agent."""

from typing import Protocol


class Inspector(Protocol):
    pass
