"""Only `agents/` knows an agent's name, its events, its tools, its variables and the keys of its payloads."""

import ast
import json
import re
from pathlib import Path

import hookline
from hookline.agents import AGENTS
from hookline.storage.schema import LOAD_EVENT

SOURCE = Path(hookline.__file__).parent
EXEMPT = ("agents/", "doctor/", "cli/doctor.py", "cli/demo.py", "testing.py")
JOURNAL_FORMAT = "storage/details.py"
"""The journal's own keys. Some were first copied from a payload, and old journals have them."""
# These are also hookline's own words: in the journal's columns, the rules' input, and its JSON output.
SHARED_KEYS = {"file_path", "memory_type", "load_reason", "trigger_file_path", "parent_file_path", "tool_calls"}
OTHER_MEANINGS = r'cursor(?=: | = )|the cursor|"amplify", "copilot"'
"""The mouse's and the terminal's cursor, and AWS's deployment tool."""


def payload_keys():
    """Keys of one plain word, such as `cwd`, are everybody's."""
    keys = {key for path in SOURCE.glob("agents/*/payloads/*.json") for key in json.loads(path.read_text())}
    return {key for key in keys if "_" in key} - SHARED_KEYS | {"hookSpecificOutput", "systemMessage"}


def forbidden():
    agents = AGENTS.values()
    events = {name for agent in agents for name in agent.events} - {"stop"}  # It is also hookline's own trigger.
    tools = {name for agent in agents for name in (*agent.shell_tools, *agent.file_tools)} - {"apply_patch"}
    # A plain word in lower case, such as "edit" or "bash", is everybody's. So are the system's own variables.
    tools = {name for name in tools if not (name.isalpha() and name.islower())}
    variables = {name for agent in agents for name in (*agent.variables, *agent.shell_markers) if name[:4] != "XDG_"}
    # "Stop" and "Read" are also English, so they count only as a whole string. A longer name counts anywhere.
    plain = {name for name in events | tools if name.istitle()}
    coined = (events | tools | variables) - plain
    return re.compile(
        rf"(?i:{'|'.join(AGENTS)})|\b(?:{'|'.join(coined)})\b|mcp__|[\"'](?:{'|'.join(plain | payload_keys())})[\"']"
    )


def help_lines(path):
    """The lines of a command's docstring and of its options' help."""
    if path.parent.name != "cli":
        return set()
    texts = []
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.keyword) and node.arg == "help":
            texts.append(node.value)
        elif isinstance(node, ast.FunctionDef) and node.decorator_list and ast.get_docstring(node):
            texts.append(node.body[0])
    return {number for text in texts for number in range(text.lineno, text.end_lineno + 1)}


def test_the_search_finds_each_kind_of_name():
    pattern = forbidden()
    for line in ('x == "codex"', "# Claude does so", 'on = "Stop"', "PreToolUse", 'raw["tool_input"]', '"Bash"'):
        assert pattern.search(line), line
    assert not pattern.search("# Stop the call. Read the file.")


def test_no_other_package_knows_an_agent():
    pattern, found = forbidden(), []
    for path in sorted(SOURCE.rglob("*")):
        name = path.relative_to(SOURCE).as_posix()
        if path.is_dir() or path.suffix == ".pyc" or name.startswith((*EXEMPT, JOURNAL_FORMAT)):
            continue
        skipped = help_lines(path)
        for number, line in enumerate(path.read_text().splitlines(), 1):
            # The journal's format has its own name for one event, which the schema spells out.
            text = line.replace(LOAD_EVENT, "") if name == "storage/schema.py" else line
            if number not in skipped and pattern.search(re.sub(OTHER_MEANINGS, "", text)):
                found.append(f"{name}:{number}: {line.strip()}")
    assert found == [], "\n".join(found)
