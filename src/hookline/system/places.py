"""Where hookline keeps its files. None of them is in a repository."""

import os
from typing import NamedTuple

LAUNCHER = ".local/share/hookline/hook"
"""Under the home directory, and the same on every machine: an agent may trust a hook by the hash of its command."""


class Places(NamedTuple):
    home: str
    state: str
    config: str

    @property
    def launcher(self) -> str:
        return f"{self.home}/{LAUNCHER}"

    @property
    def user_config(self) -> str:
        return f"{self.config}/config.toml"

    @property
    def journal(self) -> str:
        return f"{self.state}/journal.sqlite3"

    @property
    def crash_log(self) -> str:
        return f"{self.state}/crash.log"

    @property
    def resident(self) -> str:
        """The resident's port, secrets and process id."""
        return f"{self.state}/resident"


def usual_places() -> Places:
    """For commands that a user runs. Hooks get these from the launcher, whatever their environment says."""
    import platformdirs

    return Places(
        home=os.path.expanduser("~"),
        state=platformdirs.user_state_dir("hookline"),
        config=platformdirs.user_config_dir("hookline"),
    )
