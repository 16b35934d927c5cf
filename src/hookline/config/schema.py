"""Every key of hookline.toml, as a JSON Schema. It validates the file, and editors can load it."""

from typing import Any

from hookline.config.model import FAMILIES, MAX_TIMEOUT
from hookline.config.triggers import TRIGGERS

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string", "minLength": 1}
_POSITIVE: Schema = {"exclusiveMinimum": 0}


def _table(description: str, *required: str, **properties: Schema) -> Schema:
    table = {"description": description, "type": "object", "properties": properties, "additionalProperties": False}
    return table | ({"required": list(required)} if required else {})


def _one_or_more(description: str, *forms: Schema) -> Schema:
    item = forms[0] if len(forms) == 1 else {"anyOf": list(forms)}
    return {"description": description, "anyOf": [*forms, {"type": "array", "items": item}]}


def _key(description: str, kind: str, **limits: Any) -> Schema:
    return {"description": description, "type": kind, **limits}


def _commands(description: str) -> Schema:
    with_reason = _table("A command pattern, and what to tell the model.", "command", command=_TEXT, reason=_TEXT)
    return _one_or_more(description, _TEXT, with_reason)


_RULE = _table(
    "When (`on`, narrowed by `paths`, `tools` or `command`) and one action (`say`, `run`, `require_change` or `call`).",
    "on",
    name=_key("Its name in messages, the journal and `hookline pause`.", "string", minLength=1),
    on=_one_or_more("A trigger, or an agent's own event name.", {"type": "string", "enum": list(TRIGGERS)}),
    paths=_one_or_more("Only for files that match these gitignore patterns.", _TEXT),
    tools=_one_or_more("Only for these tools. `*` stands for any text.", _TEXT),
    command=_one_or_more("Only when the shell would run a command that matches.", _TEXT),
    say=_key("Text for the model.", "string", minLength=1),
    run=_key("A shell command. `{files}` stands for the matching files.", "string", minLength=1),
    require_change=_one_or_more("Files of which one must have changed too.", _TEXT),
    call=_key("A Python function, as `file.py:function`.", "string", minLength=1),
    enabled=_key("False switches the rule off.", "boolean"),
    timeout=_key("Seconds.", "number", exclusiveMinimum=0, maximum=MAX_TIMEOUT),
    mode=_key("`report` tells the user, and never blocks the agent.", "string", enum=["block", "report"]),
    dir=_key("Run once in each directory that matches this pattern and has changes.", "string", minLength=1),
    max_blocks=_key("How often one prompt may be sent back to work.", "integer", minimum=0, maximum=100),
)

SCHEMA = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "hookline.toml"} | _table(
    "Rules that always hold, for the hooks of coding agents.",
    guard=_table(
        "Stops calls that would lose work or leak secrets. It is on by default.",
        enabled=_key("False switches off the default families and this file's own lists.", "boolean"),
        off=_one_or_more("Default families to switch off.", {"type": "string", "enum": list(FAMILIES)}),
        block=_commands("Commands that are never run."),
        ask=_commands("Commands that need the user's approval."),
        allow=_commands("Commands that the guard leaves to the agent's own permission rules."),
        protect=_one_or_more("Paths that no tool may change.", _TEXT),
        secrets=_one_or_more("Paths that no tool may read, besides the default ones.", _TEXT),
    ),
    history=_table(
        "Copies of files, for `hookline undo`. It is on by default.",
        enabled=_key("False keeps no copies.", "boolean"),
        exclude=_one_or_more("Paths of which no copies are kept.", _TEXT),
        max_file_mb=_key("The largest file to copy. Only in the user's own config.toml.", "number", **_POSITIVE),
        max_total_mb=_key("The size of the whole store. Only in the user's own config.toml.", "number", **_POSITIVE),
        retention_days=_key("How long old versions stay. Only in the user's own config.toml.", "number", **_POSITIVE),
    ),
    env=_table(
        "The environment that follows the directory.",
        enabled=_key("False leaves the agent's shell as it is.", "boolean"),
        dotenv=_key("Load .env files too. The agent could then print their values.", "boolean"),
    ),
    rule={"description": "Rules run in the file's order.", "type": "array", "items": _RULE},
    journal=_table(
        "Only in the user's own config.toml.",
        retention_days=_key("How long events are kept. 0 keeps them for ever.", "integer", minimum=0),
    ),
    resident=_table(
        "Only in the user's own config.toml.",
        enabled=_key("False answers every event from a fresh process.", "boolean"),
    ),
)
