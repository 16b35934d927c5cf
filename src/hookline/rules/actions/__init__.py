"""What a rule can do: say something, run a command, or call a Python function."""
