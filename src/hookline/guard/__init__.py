"""Verdicts on commands and paths, by what would be lost. `judge` applies the policies; each family has a module."""

from hookline.guard.after_call import protected_changes
from hookline.guard.judge import answer, findings, verdict
from hookline.guard.model import GuardFinding, NoWork, SessionWork

__all__ = ["GuardFinding", "NoWork", "SessionWork", "answer", "findings", "protected_changes", "verdict"]
