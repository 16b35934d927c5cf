import json

import click

from hookline.config.schema import SCHEMA


@click.command()
def command() -> None:
    """Print the JSON Schema of hookline.toml, for completion and checks in an editor."""
    click.echo(json.dumps(SCHEMA, indent=2))
