"""Claude Code's tools, in their neutral form."""

from hookline.agents.hookjson.payload import absolute, text
from hookline.model.tools import Dialect, EditCall, FileEdit, OtherCall, ReadCall, SearchCall, ShellCall, ToolCall

SHELLS: dict[str, Dialect] = {"Bash": "bash", "Monitor": "bash", "PowerShell": "powershell"}
EDITORS = {"Edit": "file_path", "Write": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}
"""Each tool that writes one file, and its argument that names the file."""
ALIASES = {"Agent": ("Task",)}
BUILT_IN = (
    "Agent AskUserQuestion Bash CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree ExitPlanMode "
    "ExitWorktree Glob Grep ListMcpResourcesTool LSP Monitor NotebookEdit PowerShell PushNotification Read "
    "ReadMcpResourceTool RemoteTrigger ScheduleWakeup SendMessage Skill TaskCreate TaskGet TaskList TaskOutput "
    "TaskStop TaskUpdate TeamCreate TeamDelete TodoWrite ToolSearch WebFetch WebSearch Workflow Write"
)


def known_call(call: ToolCall, cwd: str) -> ToolCall | None:
    arguments, common = call.arguments, vars(call)
    if call.name in SHELLS and isinstance(command := arguments.get("command"), str):
        background = call.name == "Monitor" or bool(arguments.get("run_in_background"))
        return ShellCall(**common, command=command, dialect=SHELLS[call.name], background=background)
    if call.name in EDITORS and (path := absolute(cwd, text(arguments, EDITORS[call.name]))):
        return EditCall(**common, edits=(FileEdit(path, replaces=call.name == "Write"),))
    if call.name == "Read" and (path := absolute(cwd, text(arguments, "file_path"))):
        return ReadCall(**common, paths=(path,))
    if call.name == "Grep":
        return SearchCall(
            **common,
            pattern=text(arguments, "pattern"),
            path=absolute(cwd, text(arguments, "path")),
            glob=text(arguments, "glob"),
            file_type=text(arguments, "type"),
            ignore_case=bool(arguments.get("-i")),
            prints_lines=arguments.get("output_mode") == "content",
        )
    if call.name == "ReadMcpResourceTool":
        return OtherCall(**common, mcp_tool="read_resource")
    return None
