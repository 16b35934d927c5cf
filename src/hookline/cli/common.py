"""What most subcommands need."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

import click

from hookline.agents import AGENTS
from hookline.errors import HooklineError
from hookline.git import Repo, find_repo
from hookline.text import visible

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
agent_choice = click.Choice(list(AGENTS))


def here() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise HooklineError("The current directory has been deleted. Change to another.") from None


def this_repo() -> Repo:
    if repo := find_repo(here()):
        return repo
    raise HooklineError(f"{here()} is not in a git repository. Change to one, or run `git init`.")


def say(text: str = "", **style: Any) -> None:
    """Print a line that may hold anyone's text."""
    click.secho(visible(text), **style)


def print_json(rows: Iterable[Mapping[str, Any]]) -> None:
    for row in rows:
        line = json.dumps(row, ensure_ascii=False)
        # JSON leaves some control characters as they are, and a terminal would obey them.
        print(line if line.isprintable() else json.dumps(row), flush=True)


def refuse_in_agent_shell(action: str) -> None:
    """Trust, pauses and the agents' hooks are the user's to change."""
    for agent in AGENTS.values():
        if any(os.environ.get(marker) for marker in agent.shell_markers):
            raise HooklineError(
                f"Only the user can {action}, and this is {agent.title}'s shell. "
                "Ask them to run it in a terminal of their own."
            )
