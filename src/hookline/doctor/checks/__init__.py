"""One module for each family of faults. A check takes a hook, and yields its findings."""
