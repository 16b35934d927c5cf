"""The journal (a log of what happened) and the state (what decides verdicts). One SQLite file, outside any project."""

from hookline.storage.journal import Journal, JournalError, Row
from hookline.storage.state import State

__all__ = ["Journal", "JournalError", "Row", "State"]
