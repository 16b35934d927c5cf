"""Where reading starts: a handler's command, for a shell or with "args"."""

import re
from collections.abc import Callable
from functools import partial

from hookline.doctor.analysis import shell_commands
from hookline.doctor.analysis.node import Node
from hookline.doctor.analysis.programs import SHELLS
from hookline.doctor.analysis.python import Python
from hookline.doctor.analysis.reader import LanguageReader, Reader, Setting, TooLong
from hookline.doctor.analysis.shell import Shell
from hookline.doctor.analysis.steps import At, Frame, Sketch

_READERS: dict[str, Callable[..., LanguageReader]] = {"python": Python, "node": Node}
_READERS |= {name: partial(Shell, dialect=name) for name in SHELLS}


def read_handler(setting: Setting) -> Sketch:
    setting = setting._replace(readers=_READERS)
    handler, sketch = setting.handler, Sketch()
    at = At(handler.source.path, handler.line)
    try:
        if handler.args is not None:
            placeholder = r"\$\{(CLAUDE_\w+)\}"
            reader = Reader(setting, sketch, at, inline=True)
            words = (handler.command, *handler.args)
            argv = [re.sub(placeholder, lambda found: reader.variable(Frame(), found[1]), word) for word in words]
            shell_commands.run_program(reader, Frame(), argv)
        elif handler.command and handler.fields.get("shell") != "powershell":
            shell = Shell(setting, sketch, at, True, handler.agent.hook_shell.rpartition("/")[2])
            shell.command = handler.command
            shell.read(handler.command, Frame())
        else:
            sketch.partial = True
    except (TooLong, RecursionError):
        sketch.partial = True
    return sketch
