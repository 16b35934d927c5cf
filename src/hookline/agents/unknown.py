"""A caller that hookline does not know, such as VS Code, which runs the handlers of other agents.

Such a caller copies Claude Code's events and answers, but has tools of its own. To let them all pass would switch the
guard off, and to refuse them all would stop the user's work. So a tool is judged by the look of its arguments, and the
user is told that this is a guess.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hookline.agents.base import AgentFiles
from hookline.agents.claude.events import EVENTS
from hookline.agents.hookjson.events import JsonEventSpec
from hookline.agents.hookjson.payload import Fields, absolute, objects, text
from hookline.agents.hookjson.protocol import JsonAgent
from hookline.errors import HooklineError
from hookline.model.event import HookEvent
from hookline.model.patch import read_patch
from hookline.model.tools import EditCall, FileEdit, OtherCall, ReadCall, ShellCall, ToolCall

if TYPE_CHECKING:
    from hookline.agents.installing import Installer

_COMMAND_KEYS = ("command", "cmd", "commandLine")
_PATH_KEYS = ("file_path", "filePath", "path", "file", "files", "filePaths", "paths")
_WRITING = r"(?i)edit|write|create|replace|insert|patch|delete|remove|rename|move"


class UnknownCaller(JsonAgent):
    name = "unknown"
    title = "This agent"
    shell_tools = file_tools = variables = shell_markers = ()
    called_everywhere = False
    runs_other_handlers = True
    text_cap = (10_000, "utf-8")
    terminal_sequences = False

    def __init__(self) -> None:
        self.tool_aliases = {}
        # It may take an ask for a yes, and ignore a changed output.
        self.events = {name: replace(spec, can_ask=False, replaces_output=False) for name, spec in EVENTS.items()}

    def spec(self, event: str) -> JsonEventSpec:
        return super().spec(event[:1].upper() + event[1:])

    def tool_call(self, fields: Fields, cwd: str) -> ToolCall | None:
        name = text(fields, "tool_name") or text(fields, "toolName")
        given = (fields.get(key) for key in ("tool_input", "toolInput", "toolArgs"))
        arguments = next((value for value in given if isinstance(value, dict)), None)
        if not name or arguments is None:
            return None
        call_id = text(fields, "tool_use_id") or text(fields, "toolUseId")
        return self.known_call(ToolCall(name=name, id=call_id, arguments=arguments), cwd)

    def known_call(self, call: ToolCall, cwd: str) -> ToolCall:
        paths = [absolute(cwd, path) for path in _paths(call.arguments)]
        if paths and re.search(_WRITING, call.name):
            return EditCall(**vars(call), edits=tuple(map(FileEdit, paths)))
        if command := next(filter(None, (text(call.arguments, key) for key in _COMMAND_KEYS)), ""):
            return ShellCall(**vars(call), command=command)
        return ReadCall(**vars(call), paths=tuple(paths)) if paths else OtherCall(**vars(call))

    def own_fields(self, event: HookEvent, variables: Mapping[str, str]) -> dict[str, Any]:
        return {"session": event.session or text(event.raw, "sessionId")}

    def files(self, home: str, variables: Mapping[str, str]) -> AgentFiles:
        return AgentFiles(folder="")

    def loaded_instructions(self, event: HookEvent, variables: Mapping[str, str]) -> list[dict[str, Any]]:
        return []

    def installer(self) -> "Installer":
        raise HooklineError("hookline cannot set up an agent that it does not know.")

    def inspector(self) -> None:
        return None


def _paths(arguments: Fields) -> list[str]:
    found: list[object] = [edit.path for key in ("input", "patch") for edit in read_patch(text(arguments, key))]
    for fields in (arguments, *objects(arguments, "replacements"), *objects(arguments, "edits")):
        for value in map(fields.get, _PATH_KEYS):
            found += value if isinstance(value, list) else [value]
    return [path for path in found if isinstance(path, str) and path]
