"""What `try`, `loops`, `report`, `instructions` and `changes` can ask of an agent, beyond its events.

All of it is optional. An agent gives the parts that it has, and the commands do without the others.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from hookline.agents.happenings import Happening, Record
from hookline.agents.outcomes import Outcome, Reply, Trial
from hookline.agents.site import Site
from hookline.errors import HooklineError

Payload = dict[str, Any]


class Inspector(Protocol):
    session_variable: str = ""
    """The variable that has the session's id in the agent's shell."""

    def transcripts(self) -> "TranscriptFormat | None":
        """For `loops`, and for the loops in `report`."""
        return None

    def instructions(self, site: Site) -> "InstructionFinder | None":
        """For the files that `instructions` lists as never loaded. `site` is the root of a repository."""
        return None

    def simulator(self) -> "Simulator | None":
        """For `try` and the pytest fixture."""
        return None


class StopTerms(NamedTuple):
    """The agent's own words for what a hook does at a stop. The advice about a loop quotes them."""

    halt: str
    """The answer that ends the turn."""
    context: str
    """The field that sends text to the model."""
    message: str
    """The field that shows text to the user."""
    after_block: str
    """The input field that says that a hook has already blocked in this turn."""
    limit: str
    """A clause on how tool calls affect the agent's own limit of blocks."""


class TranscriptReader(Protocol):
    """Reads the records of one transcript, in order."""

    def feed(self, record: Record) -> Iterator[Happening]: ...

    def finish(self) -> Iterator[Happening]:
        """Whatever still waits for a later record."""


class TranscriptFormat(Protocol):
    """The agent's own logs: files with one JSON object, a record, on each line."""

    terms: StopTerms

    def find(self, folder: str, roots: Sequence[str] | None) -> Iterable[str]:
        """The transcripts in the agent's folder. It may leave out those that began outside `roots`."""

    def recognises(self, record: Record) -> bool: ...

    def time(self, record: Record) -> float | None: ...

    def directory(self, record: Record) -> str:
        """Where the session was at work, if this record says so."""

    def reader(self) -> TranscriptReader: ...

    def hook_label(self, hook: str, site: Site) -> str:
        """What to show for a hook that the reader has named."""
        return hook


class InstructionFile(NamedTuple):
    name: str
    """Relative to the repository's root."""
    parent: str = ""
    """The file that imports it."""
    globs: Sequence[str] = ()
    """The paths that it applies to, if it does not always load."""


class InstructionFinder(Protocol):
    def files(self) -> Iterable[InstructionFile]:
        """The repository's files that look as if they were written for this agent."""

    def causes(self, file: InstructionFile, last_start: float, parent_loaded: bool) -> Iterator[str]:
        """Why it may not have loaded, likeliest first. `last_start` is 0 if the agent has had no session here."""


class BadSubject(HooklineError):
    pass


class PayloadBuilder(Protocol):
    """Payloads as the agent sends them. Each method takes `cwd`, `session`, and any other keyword as a field."""

    def event(self, name: str, *, cwd: str, **fields: Any) -> Payload:
        """Any event by its name, or one of `captures`."""

    def about(self, name: str, subject: str, *, cwd: str) -> Payload:
        """An event in which `subject` is the value that hooks are chosen by. May raise BadSubject."""

    def bash(self, command: str, *, after: bool = False, **fields: Any) -> Payload:
        """Before a shell command or, with `after`, once it has run."""

    def edit(self, path: str, *, cwd: str, after: bool = False, text: str = "", **fields: Any) -> Payload:
        """A file that does not exist is created with the text. In any other file, the text is new."""

    def read(self, path: str, *, cwd: str, after: bool = False, **fields: Any) -> Payload: ...

    def prompt(self, text: str, **fields: Any) -> Payload: ...

    def stop(self, *, active: bool = False, **fields: Any) -> Payload:
        """`active` is a stop that follows a hook's block."""

    def start(self, source: str = "startup", **fields: Any) -> Payload: ...

    def captures(self) -> list[str]:
        """The names of the captured payloads: an event's name, perhaps with a dot and a variant after it."""


class Simulator(Protocol):
    """What the agent would do with anyone's hooks."""

    payloads: PayloadBuilder
    event_field: str
    """The field of a payload that names its event."""
    directory_field: str

    def could_send(self, payload: Mapping[str, Any]) -> bool:
        """Whether a saved payload looks like this agent's, and not like that of another with the same format."""

    def has_hooks(self, site: Site) -> bool:
        """Whether any are written there, even ones that the agent would skip."""

    def fire(self, site: Site, payload: Payload) -> Trial:
        """Really run every hook that matches."""

    def outcome(self, event: str, replies: Sequence[Reply]) -> Outcome:
        """What the agent does when its hooks reply so. No process is started."""
