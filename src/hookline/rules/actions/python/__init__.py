"""The `call` action: a Python function, run by a warm worker process that can fail without harm."""
