"""What an agent of this format would do with any hook: which it loads, which match, and how it reads their replies."""
