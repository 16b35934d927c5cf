import json
import tomllib

import jsonschema
import pytest

from hookline.config import ConfigError, Pattern, parse
from tests.support.session import rule

GOOD = """\
[guard]
block = ["npm publish", { command = "pip install", reason = "uv add を使ってください。" }]
protect = "uv.lock"

""" + rule("口調", on=["start", "prompt"], say="結論から。")


def error_of(text):
    with pytest.raises(ConfigError) as caught:
        parse(text.encode() if isinstance(text, str) else text, "hookline.toml")
    return str(caught.value)


@pytest.mark.parametrize("saved", [GOOD, "\ufeff" + GOOD, GOOD.replace("\n", "\r\n"), f"\n\n{GOOD}\n\n"])
def test_a_file_reads_the_same_however_it_was_saved(saved):
    config = parse(saved.encode(), "hookline.toml")
    assert config.guard.block == (Pattern("npm publish"), Pattern("pip install", "uv add を使ってください。"))
    assert config.guard.protect == ("uv.lock",)
    assert [(found.name, found.on, found.say) for found in config.rules] == [
        ("口調", ("start", "prompt"), "結論から。")
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rule(on="edit", run="x", path=["a"]), ['rule "check", key "path"', 'Did you mean "paths"?']),
        (rule(on="promt", say="x"), ['key "on"', 'Did you mean "prompt"?']),
        (rule(on="subagentstart", say="x"), ['Did you mean "SubagentStart"?']),
        (rule(on="edit"), ["one action", "has none"]),
        (rule(on="edit", run="x", say="y"), ["has say and run"]),
        (rule(run="x"), ['key "on": this key is missing']),
        (rule(on=[], run="x"), ["the list is empty"]),
        (rule(on="cd", say="x"), ['on = "cd" cannot use say']),
        (rule(on="stop", say="x"), ['on = "stop" cannot use say']),
        (rule(on="prompt", require_change="a"), ["cannot use require_change"]),
        (rule(on="start", run="x {files}"), ["has no files"]),
        (rule(on="start", run="x", mode="block"), ["cannot block"]),
        (rule(on="edit", run="x", max_blocks=2), ['key "max_blocks"']),
        (rule(on="edit", run="x", timeout=60000), ["at most 3300", "Seconds"]),
        (rule(on="edit", run="x", timeout=True), ["expected a number"]),
        (rule(on="tool", tools="bash", say="x"), ['Did you mean "Bash"?']),
        (rule(on="change", run="x"), ["needs the paths to watch"]),
        (rule(on="tool", call="rules.py"), ['expected "file.py:function"']),
        (rule(on="tool", call="../rules.py:f"), ["inside the repository"]),
        (rule(on="WorktreeCreate", run="x"), ['Use on = "worktree"']),
        (rule(on="edit", run="x") * 2, ["this name is taken"]),
        ('[rule]\non = "edit"', ["[[rule]]"]),
        ("[gaurd]", ['Did you mean "guard"?']),
        ('[guard]\noff = ["secret"]', ['[guard], key "off"', 'Did you mean "secrets"?']),
        ('[guard]\nblock = [{ comand = "x" }]', ['key "block.comand"']),
        ("[journal]\nretention_days = 1", ["user's own choice"]),
        ("a = ", ["not valid TOML"]),
        ('\nsay = "日本語"'.encode("cp932"), ["line 2 is not UTF-8"]),
        ("#" * 2_000_000, ["limit of 1 MB"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_an_error_names_the_file_the_place_and_the_fix(text, words):
    message = error_of(text)
    assert message.startswith("hookline.toml: ")
    assert [word for word in words if word not in message] == []


def test_every_error_is_listed_at_once():
    assert len(error_of(rule("a", on="edt", run="x") + rule("b", on="edit", rn="x")).splitlines()) == 2


def test_the_published_schema_agrees(world):
    schema = json.loads(world.hookline("schema").stdout)
    jsonschema.validate(tomllib.loads(GOOD), schema)
    for bad in (rule(on="promt", say="x"), rule(on="edit", run="x", path="a"), "[gaurd]"):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(tomllib.loads(bad), schema)
