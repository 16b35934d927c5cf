import time

import click

from hookline.cli.common import here, refuse_in_agent_shell, say
from hookline.cli.filters import seconds
from hookline.config import EffectiveConfig, effective_config, store
from hookline.errors import HooklineError, nearest
from hookline.system.places import Places, usual_places

_LONGEST = 365 * 86400


@click.command()
@click.argument("rule")
@click.option("--for", "span", default="30m", show_default=True, help="Such as 90s, 30m, 1h30m or 2d.")
def command(rule: str, span: str) -> None:
    """Switch RULE off for a while. RULE is a rule's name, `guard` or `env`.

    It counts for this clone or, outside any repository, for every project.
    """
    refuse_in_agent_shell("pause a rule")
    length = seconds(span)
    if not length or length > _LONGEST:
        raise click.BadParameter(f"{span!r} is not a time such as 90s, 30m or 2d, up to a year.", param_hint="--for")
    places = usual_places()
    config = effective_config(places, here())
    names = ["guard", "env", *(known.name for known in (*config.user.rules, *config.project.rules))]
    if rule not in names:
        raise HooklineError(f'No active rule here is named "{rule}". {nearest(rule, names)}')
    record, until = record_for(places, config), time.time() + length
    store.save(places, record._replace(pauses=tuple((dict(record.pauses) | {rule: until}).items())))
    where = "in this clone" if config.repo else "in every project"
    end = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(until))
    say(f"{rule} is off {where} until {end}. `hookline resume` ends that.")


def record_for(places: Places, config: EffectiveConfig) -> store.Clone:
    """Where pauses made here are kept: with the clone, or with all projects when there is no repository."""
    key = config.repo.clone if config.repo else store.EVERYWHERE
    return store.load(places, key) or store.Clone(key)
