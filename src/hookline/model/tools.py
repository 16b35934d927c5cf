"""A tool call, in the same form under every agent. Each kind of tool is a class, and every path is absolute."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Dialect = Literal["bash", "powershell"]


class FileEdit(NamedTuple):
    path: str
    action: Literal["change", "delete"] = "change"
    """A change may also create the file. A move is a deletion and a change."""
    moved_from: str = ""
    replaces: bool = False
    """Whether all of the old content goes, as when a tool writes a whole file."""


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """What every call has. A tool that its agent's adapter does not know is an `OtherCall`, never a guess."""

    name: str
    """The agent's own name for the tool."""
    id: str = ""
    """The same in the events before and after the call. If the agent has none, the engine makes one."""
    aliases: tuple[str, ...] = ()
    """Other names by which a rule's `tools` finds it."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """As the agent sent them. Only the agent's own adapter knows what the keys mean."""


@dataclass(frozen=True, kw_only=True)
class ShellCall(ToolCall):
    command: str
    dialect: Dialect = "bash"
    background: bool = False
    """Whether the command may go on running after the call has ended."""


@dataclass(frozen=True, kw_only=True)
class EditCall(ToolCall):
    edits: tuple[FileEdit, ...]


@dataclass(frozen=True, kw_only=True)
class ReadCall(ToolCall):
    paths: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SearchCall(ToolCall):
    """A search of file contents, with ripgrep's meaning of each option."""

    pattern: str
    path: str = ""
    """A file or a folder. Empty for the current directory."""
    more_paths: tuple[str, ...] = ()
    """For a tool that searches several places at once."""
    glob: str = ""
    file_type: str = ""
    ignore_case: bool = False
    prints_lines: bool = True
    """False if it gives only the names of the files, or counts."""


@dataclass(frozen=True, kw_only=True)
class OtherCall(ToolCall):
    mcp_tool: str = ""
    """For a call to an MCP server: the server's own name for the tool, without any prefix."""
