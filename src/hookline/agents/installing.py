"""What `init`, `trust`, `status` and `uninstall` need from an agent."""

from typing import Protocol


class Installer(Protocol):
    pass
