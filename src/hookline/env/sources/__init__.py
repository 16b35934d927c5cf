"""One module for each kind of env file. Each has a function that adds one file's changes to a `Draft`."""
