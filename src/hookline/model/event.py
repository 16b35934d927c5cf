"""An event, in the same form under every agent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal

from hookline.model.tools import EditCall, ReadCall, SearchCall, ShellCall, ToolCall


class EventKind(Enum):
    SESSION_START = auto()
    SESSION_END = auto()
    PROMPT = auto()
    BEFORE_TOOL = auto()
    AFTER_TOOL = auto()
    PERMISSION_REQUEST = auto()
    """The agent is about to ask the user whether a call may run."""
    PERMISSION_DENIED = auto()
    TOOLS_FINISHED = auto()
    """Every call of one model response is over, also those that never ran."""
    STOP = auto()
    STOP_ON_ERROR = auto()
    INTERRUPT = auto()
    SUBAGENT_START = auto()
    SUBAGENT_STOP = auto()
    NOTIFICATION = auto()
    DIRECTORY_CHANGED = auto()
    FILE_CHANGED = auto()
    INSTRUCTIONS_LOADED = auto()
    OTHER = auto()
    """It means nothing to hookline itself. A rule can still name it, and the journal records it."""


@dataclass(frozen=True)
class EventSpec:
    """One of an agent's events: its kind, and what an answer can carry there."""

    name: str
    """The agent's own name for it. A rule's `on` and the journal use this name."""
    kind: EventKind = EventKind.OTHER
    can_block: bool = False
    can_ask: bool = False
    """Whether the agent can put the decision to the user."""
    takes_context: bool = False
    """Whether text can be sent to the model."""
    shows_message: bool = True
    """Whether text can be shown to the user."""
    takes_watch_paths: bool = False
    """Whether the answer can name the files whose changes the agent should report."""
    replaces_output: bool = False
    """Whether the answer can change a call's output before the model reads it."""
    block_resumes: bool = False
    """Whether a block sends the agent back to work. Such blocks need a limit."""
    takes_over: bool = False
    """Whether a hook here must do the agent's own work in its place. No rule may use such an event."""
    has_tool: bool = False
    has_path: bool = False
    max_timeout: int | None = None
    """The most seconds that the agent lets a hook take here."""
    wired: Literal["always", "background", "on demand"] = "on demand"
    """When hookline subscribes: from the start, from the start without being waited for, or once a rule needs it."""


@dataclass(frozen=True, kw_only=True)
class HookEvent:
    agent: str
    """The agent's name."""
    spec: EventSpec
    cwd: str
    session: str = ""
    subagent: str = ""
    project_dir: str = ""
    """Where the session began, if the agent says so."""
    env_file: str = ""
    """A file whose text the agent's shell runs before every command, if hooks may add to one."""
    raw: Mapping[str, Any] = field(default_factory=dict)
    """The payload. It is passed on to the user's rules. hookline itself reads it only in the agent's adapter."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Facts for the journal. They never hold the user's or the model's words."""
    path: str = ""
    """The file that the event is about, such as the one that changed."""

    call: ToolCall | None = None
    failed: bool = False
    """After a call: whether it is known to have failed."""
    duration: float | None = None
    """After a call: how many seconds it ran, if the agent says so."""
    output: tuple[str, ...] = ()
    """After a call: each text in its result that the model may read. These must never reach the journal."""
    finished_calls: tuple[ToolCall, ...] = ()
    """On TOOLS_FINISHED."""

    prompt: str | None = None
    """What the user typed. None for other events, and for prompts that the agent sends to itself."""
    last_typed: float | None = None
    """If the prompt may be another hook's reason: when the user last typed one, by the agent's own record, or 0."""
    holds_prompt: bool = False
    """Whether `raw` has a prompt in it, typed or not. A rule's output may then quote that."""
    after_compaction: bool = False
    """On SESSION_START: the same session goes on, with a shortened conversation."""

    reply: str = ""
    """At a stop: the model's last message. It must never reach the journal."""
    after_block: bool = False
    """At a stop: whether a hook has already sent the agent back to work in this turn."""
    subagents_running: bool = False
    """At a stop: the agent will be woken again when they end."""
    task: str = ""
    """The id of the task that the agent wants to finish, where it has such ids."""
    internal: bool = False
    """Whether the event belongs to the agent's own upkeep. No rule runs on it."""
    waiting: Literal["", "question", "idle"] = ""
    """Whether the agent now waits for the user's answer, or has had nothing to do for some time."""

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def kind(self) -> EventKind:
        return self.spec.kind

    @property
    def before_call(self) -> bool:
        return self.kind is EventKind.BEFORE_TOOL

    @property
    def after_call(self) -> bool:
        return self.kind is EventKind.AFTER_TOOL

    @property
    def tool(self) -> str:
        return self.call.name if self.call else ""

    @property
    def call_id(self) -> str:
        return self.call.id if self.call else ""

    @property
    def command(self) -> str | None:
        """The command line, if the tool is a shell."""
        return self.call.command if isinstance(self.call, ShellCall) else None

    @property
    def edits(self) -> tuple[str, ...]:
        """The paths that an edit tool writes or deletes."""
        return tuple(dict.fromkeys(edit.path for edit in self.call.edits)) if isinstance(self.call, EditCall) else ()

    @property
    def reads(self) -> tuple[str, ...]:
        """The paths that a reading or searching tool names."""
        if isinstance(self.call, SearchCall) and self.call.path:
            return (self.call.path, *self.call.more_paths)
        return self.call.paths if isinstance(self.call, ReadCall) else ()
