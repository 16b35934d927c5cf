"""Statements given to a database's client that drop or empty something."""

import os
import re
from collections.abc import Iterator

from hookline.guard.context import GuardContext
from hookline.guard.model import Harm, Risk
from hookline.shell import ShellCommand, is_known

STATEMENT = Harm(
    "infrastructure.statement",
    "ask",
    "{action}, for good",
    "Take a backup, or narrow it with a condition, and let the user decide.",
)

# A comment needs a blank after its dashes here, so that an option such as `--execute=...` is not one.
_INERT = r"(?s)'[^']*'|--\s[^\n]*|/\*.*?(?:\*/|\Z)|(?m:^\\[^\n]*)"
_STATEMENTS = {
    r"^drop\s+(database|schema|table|keyspace|owned|tablespace|measurement)\b": "drop a database or a table",
    r"^truncate\s": "empty a table",
    r"^delete\s+from\s(?!.*\b(where(?!\s+(1\s*=\s*1|true)\s*$)|limit)\b)": "delete every row of a table",
    r"^update\s+\S+\s+set\s(?!.*\bwhere\b)": "overwrite every row of a table",
    r"^alter\s+table\s.*\bdrop\s+column\b": "drop a column and its data",
    r"\.(dropDatabase|drop)\(\s*\)|\.(deleteMany|remove)\(\s*(\{\s*\})?\s*\)": "drop or empty a collection",
    r"^match\s*\(\w+\)\s*detach\s+delete\b": "delete every node of a graph",
}


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    if command.program in ("sqlite3", "sqlite", "duckdb") and _cannot_lose_data(command, guard):
        return
    for text in (*command.args, command.stdin or ""):
        text = re.sub(r"^(--[\w-]+=|-[ceQq](?=\w+\s))", "", text)
        statements = [statement.strip() for statement in re.sub(_INERT, "''", text).replace("''", " ").split(";")]
        if statements[0].lower() == "begin" and "rollback" in map(str.lower, statements):
            continue
        made = re.findall(r"(?i)create\s+temp\w*\s+table\s+(\w+)", text)
        statements = [statement for statement in statements if statement.rpartition(" ")[2] not in made]
        for pattern, action in _STATEMENTS.items():
            if any(re.search(pattern, statement[:2000], re.IGNORECASE | re.DOTALL) for statement in statements):
                yield STATEMENT.risk(action=action)


def _cannot_lose_data(command: ShellCommand, guard: GuardContext) -> bool:
    if "-readonly" in command.args or "--readonly" in command.args:
        return True
    word = next((arg for arg in command.args if not arg.startswith("-")), ":memory:")
    path = command.path(word)
    return word == ":memory:" or (is_known(path) and guard.zone(os.path.realpath(path)) == "temp")
