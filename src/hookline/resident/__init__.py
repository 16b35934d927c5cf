"""The launcher script, and the two processes that can answer it: the warm resident, or a fresh one."""
