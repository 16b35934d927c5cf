"""The options that choose events, for the commands that look back."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import wraps
from typing import Any

import click

from hookline.cli.common import agent_choice, here
from hookline.config import effective_config
from hookline.errors import HooklineError
from hookline.storage import Journal, JournalError
from hookline.storage.queries import Filter
from hookline.storage.retention import prune
from hookline.system.places import usual_places

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_PIECE = r"(\d{1,9}(?:\.\d+)?)([smhdw])"
_DAYS_AGO = {"today": 0, "yesterday": 1}


def seconds(span: str) -> float | None:
    """The length of a span such as 90s or 1h30m, or None if the text is not one."""
    if not re.fullmatch(f"({_PIECE})+", span):
        return None
    return sum(float(count) * _UNITS[unit] for count, unit in re.findall(_PIECE, span))


def _moment(_: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if (ago := seconds(text)) is not None:
        return time.time() - ago
    if text in _DAYS_AGO:
        text = str(date.today() - timedelta(_DAYS_AGO[text]))
    elif re.fullmatch(r"\d\d?(:\d\d){1,2}", text):
        text = f"{date.today()} {text if text[2] == ':' else '0' + text}"
    try:
        moment = datetime.fromisoformat(text.replace("/", "-"))
        # "Until Monday" takes in Monday.
        return (moment + timedelta(option.name == "until" and len(text) <= 10)).timestamp()
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text!r} is not a time such as 2h, today, 14:30 or 2027-01-31T09:00.") from None


def scope(everywhere: bool) -> str | None:
    """The clone whose events are wanted, or None for all."""
    if everywhere:
        return None
    if repo := effective_config(usual_places(), here()).repo:
        return repo.clone
    raise HooklineError(f"{here()} is not in a git repository. Change to one, or add --all.")


def the_journal() -> Journal:
    return Journal(usual_places().journal)


def apply_retention(journal: Journal) -> None:
    """The resident does this too, but the user may have switched it off."""
    config = effective_config(usual_places(), "/")
    # A config that cannot be read may be the one that asks to keep everything.
    if not config.faults:
        with suppress(JournalError):
            prune(journal, config.user.retention_days, seconds=1)


all_option = click.option("--all", "everywhere", is_flag=True, help="Every repository, not only this one.")
since_option = click.option(
    "--since", metavar="TIME", callback=_moment, help="Such as 2h, today, 14:30 or 2027-01-31T09:00."
)
_OPTIONS = (
    click.option("--session", default="", metavar="ID", help="A session's id, or the start of it."),
    click.option("--agent", "agents", type=agent_choice, multiple=True, help="Only this agent."),
    since_option,
    click.option("--until", metavar="TIME", callback=_moment, help="In the same forms as --since."),
    all_option,
)


def session_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that choose sessions and times. The command gets them as one Filter, `wanted`."""

    @wraps(command)
    def with_filter(everywhere: bool, **options: Any) -> None:
        chosen = {name: options.pop(name) for name in ("session", "agents", "since", "until")}
        command(wanted=Filter(scope(everywhere), **chosen), **options)

    decorated: Callable[..., None] = with_filter
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
