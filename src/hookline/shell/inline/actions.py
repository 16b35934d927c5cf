"""What the readers of inline code return."""

# One thing that the code does, written as shell: a script (`str`), or the arguments of one command (`tuple`).
Action = str | tuple[str, ...]
