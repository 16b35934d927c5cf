"""Triggers and actions: `dispatch` finds the occasions in an event, and `actions` carries out a rule on each."""
