"""Paths, processes and locks: the only place that knows the platform."""
