"""Where the agents of this format differ. Each agent fills this in, and the rest of the simulator reads it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from hookline.agents.hookjson.protocol import JsonAgent
from hookline.agents.hookjson.simulator.located import Pointer
from hookline.agents.hookjson.simulator.replies import ReplyReader

NUMBER = (int, float)


@dataclass(frozen=True, kw_only=True, eq=False)
class Traits:
    agent: JsonAgent
    replies: ReplyReader

    # Loading a settings file
    accepts_bom: bool
    """In JSON."""
    rejects_repeated_keys: bool
    null_is_unset: bool
    hooks_file_keys: tuple[str, ...] = ()
    """If there are any, hooks.json may have no others at its top level."""
    typed_settings: Mapping[Pointer, Any]
    """Other settings, with their types. A wrong type makes the agent skip the whole file."""
    strict_events: Collection[str]
    """On these events, an invalid entry makes the agent skip the whole file."""
    ignores_bare_handlers: bool
    """Whether a handler outside a group is taken for an empty group, and not for an invalid entry."""

    # One handler
    handler_types: tuple[str, ...]
    options: Mapping[str, Any]
    """The options that the agent knows, with their types."""
    choices: Mapping[str, tuple[str, str]]
    """The options that take one of two words."""
    allows_zero_timeout: bool
    fail_closed_needs_block: bool
    """Whether `"onFailure": "block"` switches a handler off where it cannot block."""

    # Matching
    allows_commas: Callable[[str], bool]
    """For an event: whether a matcher's list of names may have commas, spaces and dashes."""
    foreign_regex: str
    """Finds what Python's regexes have, and the agent's lack."""
    merges_duplicates: bool
    """Whether identical handlers run only once."""

    # Running
    follows_cd: bool
    """Whether hooks run where the agent has moved to, and not where it started."""
    stdio_sockets: bool
    """Whether a hook's stdio are sockets, on which Linux cannot open /dev/stdin or /dev/stderr."""
    passes_settings_env: bool
    """Whether hooks get the `env` of the settings."""
    plugin_prefixes: tuple[str, ...]
    """What comes before PLUGIN_ROOT and PLUGIN_DATA in the names of a plugin's variables."""
    hook_variables: Callable[[str, str], dict[str, str]]
    """For a project and a session's id: the variables that every hook gets."""
    orders_by_finish: bool
    """Whether replies count in the order in which the hooks finish, and not in the order of the settings."""
