"""`hookline env`"""

import os

import click

from hookline.agents import AGENTS
from hookline.cli.common import here, json_option, print_json, say
from hookline.config import EffectiveConfig, effective_config
from hookline.env import cache, layout
from hookline.env.model import Change, Environment
from hookline.env.resolve import resolve
from hookline.reports.table import print_table
from hookline.system import files
from hookline.system.places import Places, usual_places


@click.command()
@click.argument("directory", required=False, type=click.Path(exists=True, file_okay=False))
@click.option("--values", "--show-values", "with_values", is_flag=True, help="Show the values, which may be secrets.")
@json_option
def command(directory: str | None, with_values: bool, as_json: bool) -> None:
    """Show what the agent's shell gets in a directory, and from which file.

    In your own terminal it is worked out again, so a value that an .envrc fetched is fetched again.
    """
    places, directory = usual_places(), os.path.realpath(directory or here())
    config = effective_config(places, directory)
    if not (config.env_enabled and config.repo):
        click.echo(_why_off(config), err=as_json)
        return
    root = config.repo.root
    environment = _environment(places, layout.anchor_of(directory))
    rows = [_row(change, root, with_values) for change in environment.changes]
    if as_json:
        print_json([*rows, *({"problem": problem} for problem in environment.problems)])
        return
    _print(rows, environment.problems)
    if not config.dotenv and any(os.path.isfile(f"{folder}/.env") for folder in layout.folders(root, directory)):
        say("To have .env read too, put `dotenv = true` under [env] in hookline.toml, and run `hookline trust`.")


def _environment(places: Places, anchor: str) -> Environment:
    if any(os.environ.get(marker) for agent in AGENTS.values() for marker in agent.shell_markers):
        # An agent's shell has the changes already, so only the saved answer can say what they were.
        return cache.load(places, anchor) or resolve(places, anchor)
    for folder in layout.folders("/", anchor):
        for name in layout.ENV_FILES:
            cache.forget_failure(places, f"{folder}/{name}")
    environment = resolve(places, anchor)
    cache.forget(places, anchor)
    return environment


def _print(rows: list[dict[str, str]], problems: list[str]) -> None:
    cells = []
    for row in rows:
        value = row.get("value", "(hidden)" if row["action"] == "set" else "")
        cells.append([row["name"], row["action"], value, row["source"]])
    if cells:
        print_table(("Variable", "Change", "Value", "From"), cells)
    else:
        say("No env file changes anything here.")
    for problem in problems:
        say(problem, fg="yellow")


def _row(change: Change, root: str, with_values: bool) -> dict[str, str]:
    row = change._asdict()
    if files.is_within(change.source, root):
        row["source"] = os.path.relpath(change.source, root)
    if change.action == "unset" or not (with_values or change.name == "PATH"):
        del row["value"]
    return row


def _why_off(config: EffectiveConfig) -> str:
    if not config.repo:
        return "Nothing applies, because this is not in a git repository."
    if not config.clone:
        return "Nothing applies, because this repository is not trusted. Run `hookline init`."
    if not config.trusted:
        return "Nothing applies, because this repository is not trusted. Run `hookline trust`."
    if "env" in config.paused:
        return "Nothing applies, because env is paused. Run `hookline resume`."
    return "Nothing applies, because [env] has `enabled = false`."
