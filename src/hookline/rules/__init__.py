"""Triggers and actions: `dispatch` finds the matches in an event, and `actions` carries out a rule on each."""
