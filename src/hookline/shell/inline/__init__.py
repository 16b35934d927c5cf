"""Reads the code that a command line gives to `python -c`, `node -e` and other interpreters.

Each simple call in the code is translated into the shell command with the same effect. For example,
`shutil.rmtree("data")` becomes `rm -r -- data`. So the rest of hookline only needs to understand shell commands.
A call is skipped when its arguments cannot be known without running the code. But the deletion of an unknown folder is
kept, as `rm -r` of an unknown word.
"""
