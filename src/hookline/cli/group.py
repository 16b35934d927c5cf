"""The list of subcommands."""

from importlib import import_module
from typing import Any

import click

from hookline import __version__
from hookline.errors import HooklineError, nearest

# The summaries stand here so that `--help` imports no subcommand. Each module has a `command`.
SECTIONS = {
    "Set up": {
        "demo": "Show hookline at work in a scratch repository.",
        "init": "Install the agents' hooks for this clone, and trust its hookline.toml.",
        "trust": "Check hookline.toml, show what changed, and make it active.",
        "status": "Which rules are active here, and when each rule last fired.",
        "pause": "Switch a rule or the guard off for a while.",
        "resume": "End a pause.",
        "uninstall": "Remove what init installed, and nothing else.",
    },
    "Ask": {
        "explain": "The guard's verdict on a shell command, and why.",
        "changes": "Which session changed which file, and how sure that is.",
        "env": "The environment that applies in this directory.",
    },
    "Look back": {
        "log": "What happened, and which rules answered.",
        "instructions": "Which instruction file loaded, when and why.",
        "loops": "Why an agent would not stop.",
        "report": "A timeline page of the sessions.",
        "export": "Send the journal out as JSON Lines or OTLP.",
    },
    "Take back": {
        "history": "The calls that changed files, and what has no copy.",
        "undo": "Take back what a call, a turn or a session changed.",
    },
    "Check any hooks": {
        "doctor": "Find what is wrong with the active hooks.",
        "try": "Fire one event through them, and see what the agent would do.",
    },
    "For editors and shells": {
        "schema": "Print the JSON Schema of hookline.toml.",
        "completion": "Print the completion script for a shell.",
    },
}
COMMANDS = {name: summary for section in SECTIONS.values() for name, summary in section.items()}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"hookline.cli.{'try_' if cmd_name == 'try' else cmd_name}").command
        command.name, command.short_help = cmd_name, COMMANDS[cmd_name]
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. {nearest(args[0], list(COMMANDS))}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(12), summary) for name, summary in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (HooklineError, OSError) as error:
            from hookline.text import visible

            raise click.ClickException(visible(str(error))) from None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def hookline() -> None:
    """One file of rules that always hold, for the hooks of coding agents."""
