"""What the walk has found so far: the commands, and the data that flows between them."""

import re

from hookline.shell.limits import MAX_COMMANDS, LimitError
from hookline.shell.model import Output, ShellCommand, unknown


class CommandTrace:
    def __init__(self) -> None:
        self.commands: list[ShellCommand] = []
        self.sources: dict[str, tuple[ShellCommand, ...]] = {}  # see `Analysis.sources`
        self.files: dict[str, str] = {}  # the text that the line writes to each file, in case it later runs the file
        self.stretch = 0  # see `ShellCommand.stretch`
        self._highest_stretch = 0

    def add(self, command: ShellCommand) -> None:
        if len(self.commands) >= MAX_COMMANDS:
            raise LimitError(f"it runs more than {MAX_COMMANDS:,} commands")
        self.commands.append(command)

    def start_stretch(self) -> None:
        """Record that the next command may run even if the earlier commands failed or did not run."""
        self._highest_stretch += 1
        self.stretch = self._highest_stretch

    def producers(self, start: int, output: Output) -> tuple[ShellCommand, ...]:
        """The commands from index `start` on whose output leaves that part of the line: `b` and `c` in `a | b; c`."""
        commands = self.commands[start:]
        consumed = {feeder for command in commands for feeder in command.fed_by}
        return tuple(command for command in commands if command.output == output and command not in consumed)

    def placeholder_for(self, commands: tuple[ShellCommand, ...]) -> str:
        """A new unknown value, such as `⟦find:1⟧`, that means "the output of these commands"."""
        label = re.sub(r"[^\w.-]", "", commands[-1].program) if commands else ""
        name = unknown(f"{label or 'input'}:{len(self.sources) + 1}")
        self.sources[name] = commands
        return name

    def send_output(self, command: ShellCommand, output: str | None) -> str | None:
        """Save the output if the command redirects it to a file. Return what is left on standard output."""
        for redirection in command.redirections:
            if redirection.takes_stdout:
                earlier = self.files.pop(redirection.target, "")
                if output is not None:
                    self.files[redirection.target] = earlier + output if ">>" in redirection.operator else output
                return ""
        return output
