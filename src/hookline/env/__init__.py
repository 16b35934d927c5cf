"""The environment that follows the directory.

One idea: a directory's environment is worked out from facts (this file reads so, that one is absent), and is valid
until one of them stops being true. A shell can test those facts without starting a process.
"""

from hookline.env.hook import answer, for_directory, without_values

__all__ = ["answer", "for_directory", "without_values"]
