"""The manual's examples are held to the product."""

import re
import shlex
import sys
from pathlib import Path

import click
import pytest

from hookline.cli.group import COMMANDS, hookline
from hookline.config import TRIGGERS, parse
from hookline.config.schema import SCHEMA

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(text):
    return pytest.mark.parametrize("page", [page for page in PAGES if text in page.read_text()], ids=lambda p: p.name)


def blocks(page, *languages):
    return re.findall(rf"(?ms)^```(?:{'|'.join(languages)})\n(.*?)^```", page.read_text())


@pages_with("```toml")
def test_toml_blocks_are_valid(page):
    for block in blocks(page, "toml"):
        parse(block.encode(), page.name, personal=True)


@pages_with("`hookline ")
def test_commands_and_their_options_exist(page):
    inline = re.findall(r"`(hookline [a-z][^`]*)`", re.sub(r"(?ms)^```.*?^```", "", page.read_text()))
    shown = re.findall(r"(?m)^(?:\$ )?(hookline [a-z]+(?: .*)?)$", "".join(blocks(page, "sh", "console")))
    for line in (*inline, *shown):
        _, name, *words = shlex.split(line, comments=True)
        assert name in COMMANDS, line
        command = hookline.get_command(click.Context(hookline), name)
        commands = [command, *getattr(command, "commands", {}).values()]
        known = {
            option for each in commands for param in each.params for option in (*param.opts, *param.secondary_opts)
        }
        own = words[: next((at for at, word in enumerate(words) if word in ("|", ">", "&&", "--")), len(words))]
        assert {word.partition("=")[0] for word in own if re.match(r"--\w", word)} <= known | {"--help"}, line


@pages_with("](")
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        found = page.parent / target if target else page
        assert found.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", found.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor


@pages_with("```python")
def test_python_blocks_run(page, world):
    """A page's rules go in one file, and its tests in another, with the page's first hookline.toml."""
    found = blocks(page, "python")
    for block in found:
        compile(block, page.name, "exec")
    if tests := [block for block in found if "def test_" in block]:
        world.write("tools/rules.py", "\n".join(block for block in found if block not in tests))
        world.write("test_page.py", "\n".join(tests))
        world.write("hookline.toml", blocks(page, "toml")[0])
        assert " passed" in world.run(sys.executable, "-m", "pytest", "-q").stdout


def test_the_reference_names_every_key_and_trigger():
    names = [*SCHEMA["properties"]["rule"]["items"]["properties"], *(on for on in TRIGGERS if TRIGGERS[on].kinds)]
    assert [name for name in names if f"`{name}`" not in (ROOT / "docs/rules.md").read_text()] == []
