"""What hookline needs from an agent. Everything else in hookline is the same for all of them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from hookline.errors import HooklineError
from hookline.model.answer import Answer
from hookline.model.event import EventSpec, HookEvent

if TYPE_CHECKING:
    from hookline.agents.inspecting import Inspector
    from hookline.agents.installing import Installer


class BadPayload(HooklineError):
    pass


class Output(NamedTuple):
    """What the hook gives back to the agent."""

    text: str = ""
    """With status 0 it goes to stdout, and otherwise to stderr.

    It is one line. Only with status 0 may other lines come before that, each shorter than 16,000 bytes.
    """
    status: int = 0


class AgentFiles(NamedTuple):
    """Where an agent keeps things. The guard protects the settings, and keeps the credentials from the model."""

    folder: str
    """The user's own folder for this agent."""
    settings: tuple[str, ...] = ()
    """The absolute paths of the files and folders that decide which hooks run in every project."""
    project_settings: tuple[str, ...] = ()
    """The same for one project, relative to its root."""
    local_settings: str = ""
    """Of those, the one that git ignores and `hookline init` writes, if there is one."""
    credentials: tuple[str, ...] = ()
    """Absolute paths."""


class Agent(Protocol):
    name: str
    """As in `hookline init --agent`, and in the journal."""
    title: str
    """As in messages."""
    events: Mapping[str, EventSpec]
    shell_tools: tuple[str, ...]
    file_tools: tuple[str, ...]
    """The tools that read, search or edit files."""
    tool_aliases: Mapping[str, tuple[str, ...]]
    """For a tool's name, the other names by which a rule's `tools` finds it."""
    variables: tuple[str, ...]
    """The hook's environment variables that `parse` and `files` read. The launcher sends them with each event."""
    shell_markers: tuple[str, ...]
    """Variables that show that a process runs in this agent's shell."""
    called_everywhere: bool
    """Whether its handlers stand in the user's own settings, so that they also run where `init` has not."""
    runs_other_handlers: bool = False
    """Whether it also runs the handlers that were installed for another agent."""
    nests_sessions: bool = False
    """Whether the events of a subagent's subagent have that first subagent as their session."""

    def could_have_sent(self, payload: bytes) -> bool:
        """Needed if it runs other agents' handlers, or they run its own. It may raise BadPayload."""
        return True

    def parse(self, event: str, payload: bytes, variables: Mapping[str, str]) -> HookEvent:
        """Read a payload, or raise BadPayload. `event` is the name that the handler was installed for.

        An unknown event has the kind OTHER, and an unknown tool is an OtherCall.
        """

    def render(self, event: HookEvent, answer: Answer) -> Output:
        """Spell an answer. What the event cannot carry goes to the model or the user, whichever it can reach."""

    def files(self, home: str, variables: Mapping[str, str]) -> AgentFiles: ...

    def loaded_instructions(self, event: HookEvent, variables: Mapping[str, str]) -> Sequence[Mapping[str, Any]]:
        """The instruction files that entered the session with this event, as the journal keeps them."""

    def installer(self) -> "Installer":
        """For `init`, `trust`, `status` and `uninstall`. It is imported only when needed, to keep hooks quick."""

    def inspector(self) -> "Inspector | None":
        """Optional: what `try`, `doctor`, `loops` and `instructions` need to know about this agent."""


def spec_of(agent: Agent, event: str) -> EventSpec:
    """Agents add events all the time. One that hookline does not know can be recorded, but not answered."""
    return agent.events.get(event) or EventSpec(event, shows_message=False)
