"""The player of each agent, by the agent's name."""

from tests.contract.opencode_player import OpenCode
from tests.contract.players import Claude, Codex, MadeUp

PLAYERS = {player.name: player for player in (Claude, Codex, MadeUp, OpenCode)}
