"""Finds the commands that a command line would run, in the order in which bash would run them.

Theory of operation
-------------------
The walk is a small bash interpreter that starts no program and reads no file. `lexer` and `grammar` turn the text into
a tree. The walk visits the tree. Where bash would start a program, the walk records a `ShellCommand`. It uses:

- `ShellState`: the directory, variables and functions of one shell. A subshell gets a copy.
- `Surroundings`: what a command gets from the code around it, such as a pipe, a redirection or `sudo`.
- `CommandTrace`: the commands found so far, and the text that they wrote to files.

The walk cannot know whether a command succeeds, or what most commands print. It follows these rules:

1. Every branch is walked, so a command that might run is always found. Each branch of `if`, `case` and `||` gets a copy
   of the state. Afterwards the copies are merged, and a value that differs between them becomes unknown.
2. The command after `&&` is assumed to run. A `for` loop is walked once for each value, and a `while` loop once.
3. An unknown value is a placeholder inside the word, as in `⟦DIR⟧/build`. The walk never guesses it.
4. The output of a few programs is known (`outputs`). So `cd "$(dirname a/b)"` and `echo ls | sh` are understood.
5. A wrapper such as `sudo` or `sh -c` is replaced by the commands that it runs (`wrappers`).

At a limit of size, depth or time (`limits`) the walk stops. The result then says that commands are missing.
"""

from collections.abc import Callable, Mapping, Sequence

from hookline.shell.bash.builtin import BUILTINS
from hookline.shell.bash.expand import Expander
from hookline.shell.bash.grammar import parse
from hookline.shell.bash.lexer import Lexer
from hookline.shell.bash.quoting import as_arguments
from hookline.shell.bash.simple import apply_redirects, expand_words
from hookline.shell.bash.state import UNKNOWN_DIRECTORY, ShellState, Surroundings
from hookline.shell.bash.syntax import Chain, Compound, Link, Node, Simple, Substitution
from hookline.shell.bash.trace import CommandTrace
from hookline.shell.limits import Budget, LimitError, check_length
from hookline.shell.model import Analysis, Glob, ShellCommand, program_name, unknown
from hookline.shell.options import parse_options
from hookline.shell.outputs import printed
from hookline.shell.wrappers import INPUT, InnerCommand, inner_commands

RootFinder = Callable[[str], str | None]


def analyse(line: str, cwd: str | None, variables: Mapping[str, str], root_of: RootFinder | None = None) -> Analysis:
    """Every command that the line would run. Never raises.

    `root_of(directory)` is asked for the value of `$(git rev-parse --show-toplevel)`, which is otherwise unknown.
    """
    walk = _Walk(root_of)
    limit = ""
    try:
        walk.script(line, ShellState(cwd or UNKNOWN_DIRECTORY, variables), Surroundings())
        for trap in walk.traps:
            walk.enter(*trap)
    except LimitError as error:
        limit = str(error)
    except RecursionError:
        limit = "it nests too deeply"
    except Exception as error:  # After a bug in the walk, the user must still be asked about the command.
        limit = f"hookline failed to analyse it ({error!r})"
    return Analysis(
        commands=tuple(command for command in walk.trace.commands if not command.remote),
        problem=limit or next(iter(walk.problems), ""),
        past_limit=bool(limit),
        remote=tuple(command for command in walk.trace.commands if command.remote),
        sources=walk.trace.sources,
        spawns_endlessly=walk.spawns_endlessly,
    )


def _spawns_endlessly(loop: Sequence[ShellCommand]) -> bool:
    """For the commands of a `while` or `until` loop, beginning with its condition."""
    if not loop:
        return False
    condition, *body = loop
    is_constant_test = condition.program in ("[", "[[") and condition.args[:-1] in (("1",), ("true",))
    if condition.program not in ("true", "false", ":") and not is_constant_test:
        return False
    is_running = False
    for command in body:
        if command.background:
            is_running = True
        elif command.program == "wait":
            is_running = False
        elif command.program not in ("echo", "printf", "disown", "true", "false", ":"):
            return False  # It may take time, or end the loop.
    return is_running


class _Walk:
    """A method that returns `str | None` returns what its part of the line would print, or None if that is unknown."""

    def __init__(self, root_of: RootFinder | None) -> None:
        self.root_of = root_of
        self.budget = Budget()
        self.problems: list[str] = []
        self.trace = CommandTrace()
        self.active_functions: set[str] = set()  # A recursive call is not followed.
        self.spawns_endlessly = False
        # Traps are walked at the end, because they see the final values of variables.
        self.traps: list[tuple[InnerCommand, ShellCommand, ShellState, Surroundings]] = []

    def script(self, text: str, state: ShellState, around: Surroundings) -> str | None:
        check_length(len(text))
        text = as_arguments(text.removeprefix("\ufeff"))
        tokens = Lexer(text, self.budget, self.problems).script()
        return self.chain(parse(tokens, self.budget, self.problems), state, around)

    def chain(self, chain: Chain, state: ShellState, around: Surroundings) -> str | None:
        """Lists that are separated by `;` or `&`."""
        outputs: list[str | None] = []
        start = 0
        for end, (_, operator) in enumerate(chain.links, start=1):
            is_last = end == len(chain.links)
            if operator == "&":
                self.and_or_list(chain.links[start:end], state.copy(), around._replace(background=True))
            elif operator == ";" or is_last:
                outputs += self.and_or_list(chain.links[start:end], state, around)
            else:
                continue
            start = end
            if operator == "&" or not is_last:
                self.trace.start_stretch()
        known = [output for output in outputs if output is not None]
        if len(known) < len(outputs):
            return None
        return known[0] if len(known) == 1 else "".join(known)  # A single output may be a `Glob`, and must stay one.

    def and_or_list(self, links: list[Link], state: ShellState, around: Surroundings) -> list[str | None]:
        """Pipelines that are joined by `&&` and `||`.

        In `cd a && x; y`, the `&&` makes sure that `x` runs in `a`. But `y` runs even if the `cd` failed. So the old
        directory is not a fallback inside the list, and it becomes one after the list.
        """
        outputs = []
        fallback_at_start, had_exited = state.fallback, state.has_exited
        fallback_after_list = None
        before = ";"
        for stages, after in links:
            if before == "||":
                if self.alternative(stages, state, around).has_exited:  # `cd a || exit`
                    fallback_after_list = None
            else:
                outputs.append(self.pipeline(stages, state, around))
            if before == "&&":  # After `test && exit`, the shell may still be running.
                state.has_exited = had_exited
            if after in ("&&", "||"):
                fallback_after_list = fallback_after_list or state.fallback
                state.fallback = fallback_at_start
            before = after
        state.fallback = state.fallback or fallback_after_list
        return outputs

    def alternative(self, stages: list[Node], state: ShellState, around: Surroundings) -> ShellState:
        """The pipeline after `||`, which may or may not run. Returns the state in the case that it runs."""
        branch = state.copy()
        self.trace.start_stretch()
        self.pipeline(stages, branch, around)
        self.trace.start_stretch()
        state.merge([state.copy(), branch])
        return branch

    def pipeline(self, stages: list[Node], state: ShellState, around: Surroundings) -> str | None:
        if len(stages) == 1:
            return self.node(stages[0], state, around)
        stdin, fed_by = around.stdin, around.fed_by
        # In `{ a | b; } > file`, only the output of the last stage goes to the file.
        redirections = tuple(each for each in around.redirections if not each.takes_stdout)
        for stage in stages[:-1]:
            start = len(self.trace.commands)
            piped = around._replace(stdin=stdin, fed_by=fed_by, output="piped", redirections=redirections)
            stdin = self.node(stage, state.copy(), piped)
            fed_by = self.trace.producers(start, "piped")
            self.trace.start_stretch()
        return self.node(stages[-1], state.copy(), around._replace(stdin=stdin, fed_by=fed_by))

    def node(self, node: Node, state: ShellState, around: Surroundings) -> str | None:
        self.budget.step()
        expander = Expander(state, lambda part: self.substitute(part, state, around))
        if isinstance(node, Simple):
            return self.simple(node, expander, around)
        start = len(self.trace.commands)
        inside = apply_redirects(node.redirects, expander, around, self.trace)
        with self.budget:
            output = self.compound(node, expander, inside)
        if node.redirects and len(self.trace.commands) == start:  # `{ a=1; } > file` runs nothing, but writes the file
            self.run((), state.exported, state, inside)
        return output

    def compound(self, node: Compound, expander: Expander, around: Surroundings) -> str | None:
        state = expander.state
        if node.kind == "group":
            return self.chain(node.bodies[0], state, around)
        if node.kind == "subshell":
            return self.chain(node.bodies[0], state.copy(), around)
        # The words of a `case` are expanded too, because a `$(...)` in them runs.
        words = [field for word in node.words for field in expander.fields(word)]
        if node.kind == "function":
            state.functions[words[0] if words else ""] = node.bodies[0]
        elif node.kind in ("for", "while"):
            self.loop(node, words, state, around)
        else:
            self.branches(node, state, around)
        return None

    def loop(self, node: Compound, words: list[str], state: ShellState, around: Surroundings) -> None:
        if not words:  # `while`
            start = len(self.trace.commands)
            self.chain(node.bodies[0], state, around)
            if not around.background and _spawns_endlessly(self.trace.commands[start:]):
                self.spawns_endlessly = True
        else:
            variable, *values = words
            if len(node.words) == 1:  # `for name; do` loops over the arguments
                values = list(state.arguments or [unknown("arguments")])
            for value in dict.fromkeys(values):
                state.set(variable, value)
                self.chain(node.bodies[0], state, around)
        state.has_exited = False  # A `continue` skips only the rest of the loop's body.

    def branches(self, node: Compound, state: ShellState, around: Surroundings) -> None:
        """`if` and `case`."""
        results = []
        for index, body in enumerate(node.bodies):
            is_condition = node.kind == "if" and index % 2 == 0 and index + 1 < len(node.bodies)
            if is_condition:
                self.chain(body, state, around)
            else:
                results.append(state.copy())
                self.chain(body, results[-1], around)
            self.trace.start_stretch()
        has_else = node.kind == "if" and len(node.bodies) % 2 == 1
        if not has_else:  # It is possible that no branch runs.
            results.append(state.copy())
        state.merge(results)

    def substitute(self, part: Substitution, state: ShellState, around: Surroundings) -> str:
        """The text that replaces `$(...)`, or the file name that replaces `<(...)` and `>(...)`."""
        start, outer_stretch = len(self.trace.commands), self.trace.stretch
        self.trace.start_stretch()
        inside = around._replace(redirections=(), output="shown" if part.opener == ">(" else "captured")
        with self.budget:
            output = self.chain(parse(part.tokens, self.budget, self.problems), state.copy(), inside)
        self.trace.stretch = outer_stretch
        if part.opener == "$(" and output is not None:
            return output if isinstance(output, Glob) else as_arguments(output).rstrip("\n")
        placeholder = self.trace.placeholder_for(self.trace.producers(start, "captured"))
        if part.opener == "$(":
            return placeholder
        path = f"/dev/fd/{placeholder}"
        if output is not None:
            self.trace.files[path] = output
        return path

    def simple(self, node: Simple, expander: Expander, around: Surroundings) -> str | None:
        state = expander.state
        assigned, argv = expand_words(node.words, expander)
        around = apply_redirects(node.redirects, expander, around, self.trace)
        if not argv:  # With no command, the assignments stay in this shell.
            for name, value in assigned.items():
                state.set(name, value)
            if not node.redirects:
                return ""
        name = argv[0] if argv else ""
        if name not in self.active_functions and (name in state.functions or name in state.aliases):
            return self.call_function(argv, state, around)
        if name in self.active_functions and around.background:
            self.spawns_endlessly = True
        own = {name: value for name, value in assigned.items() if isinstance(value, str)}
        assignments = {**state.exported, **own} if own else state.exported
        return self.run(tuple(argv), assignments, state, around)

    def call_function(self, argv: Sequence[str], state: ShellState, around: Surroundings) -> str | None:
        """A function or an alias that the line defined."""
        name = argv[0]
        outer_arguments, had_exited = state.arguments, state.has_exited
        self.active_functions.add(name)
        state.arguments = tuple(argv[1:])
        outer_variables, start = dict(state.variables), len(self.trace.commands)
        with self.budget:
            if name in state.aliases:
                output = self.script(state.aliases[name] + ' "$@"', state, around)
            else:
                output = self.chain(state.functions[name], state, around)
        declared = (arg for each in self.trace.commands[start:] if each.program == "local" for arg in each.args)
        for variable in {arg.partition("=")[0] for arg in declared} & outer_variables.keys():
            state.set(variable, outer_variables[variable])
        state.arguments, state.has_exited = outer_arguments, had_exited
        self.active_functions.discard(name)
        return output

    def run(
        self, argv: tuple[str, ...], assignments: Mapping[str, str], state: ShellState, around: Surroundings
    ) -> str | None:
        """A program with its final arguments, and any commands that the program runs."""
        command = ShellCommand(
            argv=argv,
            program=program_name(argv[0]) if argv else "",
            directory=state.directory,
            assignments=assignments,
            redirections=around.redirections,
            background=around.background,
            wrappers=around.wrappers,
            stdin=around.stdin,
            output=around.output,
            fallback=state.fallback,
            remote=around.remote,
            fed_by=around.fed_by,
            inherited=state.inherited,
            stretch=self.trace.stretch,
        )
        is_wrapper, inners = inner_commands(command, self.trace.files, self.budget)
        if command.program == "trap":
            self.traps += ((inner, command, state, around) for inner in inners)
            return ""
        start = len(self.trace.commands)
        output = None if is_wrapper else self.record(command, state)
        for inner in inners:
            with self.budget:
                inner_output = self.enter(inner, command, state, around)
            output = inner_output if is_wrapper and len(inners) == 1 else None
        if len(self.trace.commands) == start:  # The wrapper ran nothing, but its redirections still take effect.
            self.record(command, state)
        return output

    def enter(self, inner: InnerCommand, outer: ShellCommand, state: ShellState, around: Surroundings) -> str | None:
        """A command or a script that `outer` runs."""
        around = around._replace(wrappers=(*around.wrappers, outer.argv), remote=around.remote or inner.remote)
        argv = inner.argv
        assignments = {**outer.assignments, **inner.assignments}
        directory = outer.directory if inner.directory is None else outer.path(inner.directory)
        if inner.input_from is not None:
            placeholder = self.trace.placeholder_for(inner.input_from)
            argv = tuple(word.replace(INPUT, placeholder) if INPUT in word else word for word in argv)
        if inner.input_from is not None or inner.takes_stdin:  # `outer` has already read the standard input
            around = around._replace(stdin=None, fed_by=())
        if inner.remote:
            state = ShellState(UNKNOWN_DIRECTORY, {"HOME": "/home/remote"})
        elif not inner.same_shell:
            state = state.child(directory, assignments)
        if inner.script is None:
            return self.run(argv, assignments, state, around)
        if not inner.same_shell:
            state.arguments = argv
        if inner.script_name is not None:
            state.set("0", inner.script_name)
        return self.script(inner.script, state, around)

    def record(self, command: ShellCommand, state: ShellState) -> str | None:
        """Add the command to the trace, and apply its effect on the shell."""
        self.trace.add(command)
        if builtin := BUILTINS.get(command.program):
            builtin(state, command.args)
        elif command.program in ("read", "mapfile", "readarray"):
            for name in parse_options(command.args, "d= n= N= p= t=? u= i=").operands:
                state.set(name, self.trace.placeholder_for(command.fed_by or (command,)))
        elif self.root_of and command.argv == ("git", "rev-parse", "--show-toplevel") and command.cwd:
            return self.root_of(command.cwd)
        output = "" if command.program in ("cd", "export", "set") else printed(command)
        return self.trace.send_output(command, output)
