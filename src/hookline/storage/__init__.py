"""The record of what happened, and the state that must outlive a process. One SQLite file, outside any repository."""

from hookline.storage.database import Journal, JournalError, Row

__all__ = ["Journal", "JournalError", "Row"]
