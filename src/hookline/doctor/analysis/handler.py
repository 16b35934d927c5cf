"""Where reading starts: a handler's command, for a shell or with "args"."""

import re

from hookline.doctor.analysis import shell_commands
from hookline.doctor.analysis.reader import Reader, Setting, TooLong
from hookline.doctor.analysis.shell import Shell
from hookline.doctor.analysis.steps import At, Frame, Sketch


def read_handler(setting: Setting) -> Sketch:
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
