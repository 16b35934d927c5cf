"""The player of each agent, by the agent's name."""

from tests.contract.copilot_player import Copilot
from tests.contract.cursor_player import Cursor
from tests.contract.gemini_player import Gemini
from tests.contract.opencode_player import OpenCode
from tests.contract.players import Claude, Codex, MadeUp

PLAYERS = {player.name: player for player in (Claude, Codex, Copilot, Cursor, Gemini, MadeUp, OpenCode)}
