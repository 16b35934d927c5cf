"""A sketch is what a hook would do, read from its text: one list of steps, the same for every language.

`shell`, `python` and `node` each read one language into `steps`, following the scripts that a command names.
`endings` then joins the steps into the replies that the hook can give. Nothing is executed.
"""

from hookline.doctor.analysis.handler import read_handler
from hookline.doctor.analysis.steps import Sketch

__all__ = ["Sketch", "read_handler"]
