"""Reads the code that a line gives to `python -c`, `node -e` and the like."""
