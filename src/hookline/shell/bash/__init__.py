"""Reads a line of bash."""
