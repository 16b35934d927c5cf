"""Cursor. This folder follows Cursor's documents, and has never been run under Cursor itself."""

from hookline.agents.cursor.protocol import Cursor

AGENT = Cursor()
