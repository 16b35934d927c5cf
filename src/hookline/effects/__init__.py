"""What a call would read, write and delete, and what it would ask git to do.

`commands.effects_of` reads one command of a shell line, and `calls.effects_of_call` reads any other tool call. Both
give an `Effects` (see `model`). The guard, the gates and attribution look at that, and not at a program's arguments.
So a new program is one row in `writers` or `printers`, and a new shell dialect only has to give the same values.

The answer is a prediction from the words alone. What cannot be known is part of it: a word may have unknown pieces,
and `Effects.writes_unknown` says that the program may write files that it does not name. Nothing is expanded here.
`expand` does that, for the callers that need the files on disk.
"""
