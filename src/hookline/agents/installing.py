"""What `init`, `trust`, `status` and `uninstall` need from an agent.

An installer never writes. It reads the agent's settings and returns the changes that it wants. hookline collects the
changes of all agents, shows them, makes backups and only then writes. So if one file cannot be used, the installer
raises HooklineError, and no file changes.

An agent with one settings file in the user's home needs three methods:

    class ExampleInstaller(Installer):
        def install(self, target, events):
            hooks = {event: hook_command("example", event) for event in events}
            return [PlannedFile(f"{target.home}/.example/hookline.json", json.dumps(hooks).encode())]

        def uninstall(self, target):
            return [PlannedFile(f"{target.home}/.example/hookline.json", None)]

        def subscriptions(self, target):
            path = f"{target.home}/.example/hookline.json"
            return {path: list(json.loads(files.read(path) or b"{}"))}
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from hookline.git import Repo
from hookline.system.places import LAUNCHER


class PlannedFile(NamedTuple):
    path: str
    content: bytes | None
    """The whole new content. None deletes the file. A change that would leave the file as it is gets dropped."""


class InstallTarget(NamedTuple):
    """Where hookline is being set up."""

    home: str
    variables: Mapping[str, str]
    """The environment of the user's command."""
    repo: Repo | None
    """The worktree, or None for every project. An agent that is `called_everywhere` can ignore it."""
    shared: bool
    """Whether the installer's `shared_settings` should call hookline too."""
    loader: str
    """The script that gives a shell the directory's environment. The agent's shell should source it."""
    timeout: int
    """How many seconds the agent should wait for a hook, unless the event's `max_timeout` is less."""


class Installer(Protocol):
    """Subclass it to get the defaults. Only the first three methods have none."""

    def install(self, target: InstallTarget, events: Sequence[str]) -> list[PlannedFile]:
        """Make the agent run `hook_command` on these events, and keep all else in its settings."""

    def uninstall(self, target: InstallTarget) -> list[PlannedFile]:
        """Take out what `install` added. It is also called where nothing was installed.

        For an agent that is `called_everywhere`, it is called only when no other project uses the agent.
        """

    def subscriptions(self, target: InstallTarget) -> dict[str, list[str]]:
        """Each settings file that could call hookline here, with the events on which it does.

        The file that `install` writes comes first. A file that the agent cannot read has no events.
        """

    def obstacles(self, target: InstallTarget, directory: str) -> list[str]:
        """Why the agent, started in the directory, would not call hookline although its settings say so."""
        return []

    def notes(self, target: InstallTarget, changed: Collection[str]) -> list[str]:
        """What the user should know after `init` has changed these files."""
        return []

    def limits(self, target: InstallTarget) -> list[str]:
        """What hookline cannot do under this agent. `status` shows each."""
        return []

    def is_own_env_file(self, path: str) -> bool:
        """Whether an event's `env_file` is one that the agent made for hooks. The resident writes to no other."""
        return False

    shared_settings: str = ""
    """The committed file that `init --shared` writes, relative to the project's root."""
    approval_note: str = ""
    """If the user must approve hooks first: how. `status` shows it until a hook has run."""
    stop_limit: str = ""
    """If a stop rule cannot always send the agent back to work: when it cannot. `status` shows it."""
    is_default: bool = False
    """Whether a plain `init` sets the agent up when it finds no sign of any agent."""
    changing_call: str = ""
    """A POSIX regular expression that finds a shell call or an edit in a payload.

    When hookline's Python is gone, the launcher has the agent ask the user about these calls.
    """
    reserved_variables: tuple[str, ...] = ()
    """Patterns for the variables that control the agent, besides those that `Agent` names. No `.env` may set them."""


def hook_command(agent: str, event: str, without_launcher: str = "exit 0") -> str:
    """The shell command that hands an event to hookline.

    It is the same on every machine and in every version. An agent may approve a hook by the hash of its command, and
    may run a command only once when it stands in two files.
    """
    launcher = f'"$HOME/{LAUNCHER}"'
    return f'[ -x {launcher} ] && LC_ALL=C exec {launcher} {agent} {event} "$LC_ALL"; {without_launcher}'


def is_own(command: object) -> bool:
    """Whether a command from a settings file is one that `hook_command` made."""
    return isinstance(command, str) and f'exec "$HOME/{LAUNCHER}" ' in command
