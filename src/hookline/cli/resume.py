import click

from hookline.cli.common import here, refuse_in_agent_shell, say
from hookline.cli.pause import record_for
from hookline.config import effective_config, store
from hookline.errors import HooklineError, nearest
from hookline.system.places import usual_places


@click.command()
@click.argument("rule", required=False)
def command(rule: str | None) -> None:
    """End the pause of RULE, or every pause that applies here."""
    refuse_in_agent_shell("end a pause")
    places = usual_places()
    config = effective_config(places, here())
    if rule and rule not in config.paused:
        raise HooklineError(f'"{rule}" is not paused. {nearest(rule, sorted(config.paused))}')
    ended = {rule} if rule else config.paused
    for record in (record_for(places, config), store.load(places, store.EVERYWHERE)):
        if record and record.pauses:
            store.save(places, record._replace(pauses=tuple(pause for pause in record.pauses if pause[0] not in ended)))
    say(f"Active again: {', '.join(sorted(ended))}." if ended else "Nothing is paused.")
