"""Walks a command line in the order in which bash would run it, noting each command."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count

from hookline.shell.bash.builtin import BUILTINS, DECLARERS
from hookline.shell.bash.expand import Expander
from hookline.shell.bash.grammar import parse
from hookline.shell.bash.lexer import Lexer
from hookline.shell.bash.quoting import as_arguments
from hookline.shell.bash.state import UNKNOWN_DIRECTORY, State, Surroundings, Value
from hookline.shell.bash.syntax import Array, Chain, Compound, Node, Redirect, Simple, Substitution, Word
from hookline.shell.limits import MAX_COMMANDS, MAX_WORDS, Budget, LimitError, check_length
from hookline.shell.model import Analysis, Glob, Redirection, ShellCommand, program_name, resolve, unknown
from hookline.shell.options import parse_options
from hookline.shell.outputs import printed
from hookline.shell.wrappers import INPUT, Inner, inner_commands

RootFinder = Callable[[str], str | None]
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[.*\])?(\+?)=")


def analyse(line: str, cwd: str | None, variables: Mapping[str, str], root_of: RootFinder | None = None) -> Analysis:
    """Every command that the line would run. Never raises.

    `root_of(directory)` is asked for the value of `$(git rev-parse --show-toplevel)`, which is otherwise unknown.
    """
    walk = _Walk(root_of)
    limit = ""
    try:
        walk.script(line, State(cwd or UNKNOWN_DIRECTORY, variables), Surroundings())
        for trap in walk.traps:
            walk.enter(*trap)
    except LimitError as error:
        limit = str(error)
    except RecursionError:
        limit = "it nests too deeply"
    except Exception as error:  # a fault here must reach the person as a question, not as a crash
        limit = f"hookline failed to analyse it ({error!r})"
    local = tuple(command for command in walk.found if not command.remote)
    remote = tuple(command for command in walk.found if command.remote)
    return Analysis(local, limit or next(iter(walk.problems), ""), bool(limit), remote, walk.sources)


class _Walk:
    """Each method that runs something returns what it would print, when that is known."""

    def __init__(self, root_of: RootFinder | None) -> None:
        self.root_of = root_of
        self.budget = Budget()
        self.problems: list[str] = []
        self.found: list[ShellCommand] = []
        self.sources: dict[str, tuple[ShellCommand, ...]] = {}
        self.files: dict[str, str] = {}  # text that the line itself writes, in case it goes on to run it
        self.calling: set[str] = set()
        self.stretch, self._stretches = 0, count(1)
        self.traps: list[tuple[Inner, ShellCommand, State, Surroundings]] = []  # they run last, with the last values

    def script(self, text: str, state: State, around: Surroundings) -> str | None:
        check_length(len(text))
        tokens = Lexer(as_arguments(text.removeprefix("\ufeff")), self.budget, self.problems).script()
        return self.chain(parse(tokens, self.budget, self.problems), state, around)

    def chain(self, chain: Chain, state: State, around: Surroundings) -> str | None:
        outputs: list[str | None] = []
        start = 0
        for end, (_, operator) in enumerate(chain.links, start=1):
            if operator == "&":
                self.conditional(chain.links[start:end], state.copy(), around._replace(background=True))
            elif operator == ";" or end == len(chain.links):
                outputs += self.conditional(chain.links[start:end], state, around)
            else:
                continue
            start = end
            if operator == "&" or end < len(chain.links):
                self._may_go_on_anyway()
        known = [output for output in outputs if output is not None]
        if len(known) < len(outputs):
            return None
        return known[0] if len(known) == 1 else "".join(known)

    def conditional(self, links: list[tuple[list[Node], str]], state: State, around: Surroundings) -> list[str | None]:
        """Pipelines joined by `&&` and `||`. What follows `&&` is taken to run; what follows `||` may or may not."""
        outputs = []
        before, fallback, has_left = ";", state.fallback, state.has_left
        unchecked = None  # where the shell still is after this list, if a `cd` in it fails
        for stages, after in links:
            if before == "||":
                branch = state.copy()
                self._may_go_on_anyway()
                self.pipeline(stages, branch, around)
                self._may_go_on_anyway()
                state.merge([state.copy(), branch])
                unchecked = None if branch.has_left else unchecked
            else:
                outputs.append(self.pipeline(stages, state, around))
            if before == "&&":
                state.has_left = has_left
            if after in ("&&", "||"):
                unchecked, state.fallback = unchecked or state.fallback, fallback
            before = after
        state.fallback = state.fallback or unchecked
        return outputs

    def pipeline(self, stages: list[Node], state: State, around: Surroundings) -> str | None:
        if len(stages) == 1:
            return self.node(stages[0], state, around)
        stdin, fed_by = around.stdin, around.fed_by
        for stage in stages[:-1]:
            start = len(self.found)
            piped = around._replace(stdin=stdin, fed_by=fed_by, output="piped", redirections=_inputs(around))
            stdin = self.node(stage, state.copy(), piped)
            fed_by = self._since(start, "piped")
            self._may_go_on_anyway()
        return self.node(stages[-1], state.copy(), around._replace(stdin=stdin, fed_by=fed_by))

    def _may_go_on_anyway(self) -> None:
        """What follows may run although what came before failed, or never ran."""
        self.stretch = next(self._stretches)

    def _since(self, start: int, output: str) -> tuple[ShellCommand, ...]:
        """The commands found since `start` whose output leaves that part of the line."""
        commands = self.found[start:]
        consumed = {feeder for command in commands for feeder in command.fed_by}
        return tuple(command for command in commands if command.output == output and command not in consumed)

    def node(self, node: Node, state: State, around: Surroundings) -> str | None:
        self.budget.step()
        expander = Expander(state, lambda part: self.substitute(part, state, around))
        if isinstance(node, Simple):
            return self.simple(node, expander, around)
        start, here = len(self.found), self.redirect(node.redirects, expander, around)
        with self.budget:
            output = self.compound(node, expander, here)
        if node.redirects and len(self.found) == start:
            self.run((), state.exported, state, here)
        return output

    def compound(self, node: Compound, expander: Expander, around: Surroundings) -> str | None:
        state, bodies = expander.state, node.bodies
        if node.kind in ("group", "subshell"):
            return self.chain(bodies[0], state.copy() if node.kind == "subshell" else state, around)
        words = [field for word in node.words for field in expander.fields(word)]
        if node.kind == "function":
            state.functions[words[0] if words else ""] = bodies[0]
        elif node.kind in ("for", "while"):
            values = words[1:] if len(node.words) > 1 else state.arguments or [unknown("arguments")]
            for value in dict.fromkeys(values) if words else [""]:
                if words:
                    state.set(words[0], value)
                self.chain(bodies[0], state, around)
            state.has_left = False
        else:
            branches = []
            for index, body in enumerate(bodies):
                is_condition = node.kind == "if" and index % 2 == 0 and index + 1 < len(bodies)
                if not is_condition:
                    branches.append(state.copy())
                self.chain(body, state if is_condition else branches[-1], around)
                self._may_go_on_anyway()
            has_else = node.kind == "if" and len(bodies) % 2
            state.merge(branches if has_else else [*branches, state.copy()])
        return None

    def substitute(self, part: Substitution, state: State, around: Surroundings) -> str:
        start, stretch = len(self.found), self.stretch
        self._may_go_on_anyway()
        inside = around._replace(redirections=(), output="shown" if part.opener == ">(" else "captured")
        with self.budget:
            output = self.chain(parse(part.tokens, self.budget, self.problems), state.copy(), inside)
        self.stretch = stretch
        if part.opener == "$(" and output is not None:
            return output if isinstance(output, Glob) else as_arguments(output).rstrip("\n")
        name = self.source(self._since(start, "captured"))
        if part.opener == "$(":
            return name
        if output is not None:
            self.files[f"/dev/fd/{name}"] = output
        return f"/dev/fd/{name}"

    def source(self, commands: tuple[ShellCommand, ...]) -> str:
        """A new stand-in for what these commands print."""
        label = re.sub(r"[^\w.-]", "", commands[-1].program) if commands else ""
        name = unknown(f"{label or 'input'}:{len(self.sources) + 1}")
        self.sources[name] = commands
        return name

    def redirect(self, redirects: list[Redirect], expander: Expander, around: Surroundings) -> Surroundings:
        for redirect in redirects:
            operator, stdin, fed_by = redirect.operator, around.stdin, around.fed_by
            if operator.startswith("<<"):
                target = expander.text(redirect.target)
                operator, stdin, fed_by = operator.rstrip("-"), target, self.sources.get(target, ())
            else:
                target = next(iter(expander.fields(redirect.target)), "")
                if operator == ">&" and not target.rstrip("-").isdigit() and target != "-":
                    operator = "&>"
                if operator not in (">&", "<&"):
                    target = resolve(expander.state.directory, target)
                if operator == "<":
                    stdin, fed_by = self.files.get(target), self.sources.get(target.removeprefix("/dev/fd/"), ())
            redirections = (*around.redirections, Redirection(operator, target, redirect.descriptor))
            around = around._replace(redirections=redirections, stdin=stdin, fed_by=fed_by)
        return around

    def simple(self, node: Simple, expander: Expander, around: Surroundings) -> str | None:
        state = expander.state
        argv: list[str] = []
        assigned: dict[str, Value] = {}
        for word in node.words:
            assignment = _assignment(word, expander) if not argv or argv[0] in DECLARERS else None
            if not assignment:
                argv += expander.fields(word)
            elif argv:
                state.set(*assignment, export="-x" in argv)
                argv.append(f"{assignment[0]}={assignment[1]}" if isinstance(assignment[1], str) else assignment[0])
            else:
                assigned[assignment[0]] = assignment[1]
                if _ASSIGNMENT.match(str(node.words[-1][0])):  # no command follows, so `a=1 b=$a` sees `a`
                    state.set(*assignment)
            if len(argv) > MAX_WORDS:
                raise LimitError(f"a command has more than {MAX_WORDS:,} words")
        around = self.redirect(node.redirects, expander, around)
        if not argv:
            for name, value in assigned.items():
                state.set(name, value)
            if not node.redirects:
                return ""
        leading = {name: value for name, value in assigned.items() if isinstance(value, str)}
        assignments = {**state.exported, **leading} if leading else state.exported
        name = argv[0] if argv else ""
        if name not in self.calling and (name in state.functions or name in state.aliases):
            return self.call(argv, state, around)
        return self.run(tuple(argv), assignments, state, around)

    def call(self, argv: Sequence[str], state: State, around: Surroundings) -> str | None:
        name, outer = argv[0], (state.arguments, state.has_left)
        self.calling.add(name)
        state.arguments = tuple(argv[1:])
        with self.budget:
            if name in state.aliases:
                output = self.script(state.aliases[name] + ' "$@"', state, around)
            else:
                output = self.chain(state.functions[name], state, around)
        state.arguments, state.has_left = outer
        self.calling.discard(name)
        return output

    def run(
        self, argv: tuple[str, ...], assignments: Mapping[str, str], state: State, around: Surroundings
    ) -> str | None:
        command = ShellCommand(
            argv,
            program_name(argv[0]) if argv else "",
            state.directory,
            assignments,
            around.redirections,
            around.background,
            around.wrappers,
            around.stdin,
            around.output,
            state.fallback,
            around.remote,
            around.fed_by,
            state.inherited,
            self.stretch,
        )
        is_wrapper, inners = inner_commands(command, self.files, self.budget)
        if command.program == "trap":
            self.traps += ((inner, command, state, around) for inner in inners)
            return ""
        start = len(self.found)
        output = None if is_wrapper else self.note(command, state)
        for inner in inners:
            with self.budget:
                inner_output = self.enter(inner, command, state, around)
            output = inner_output if is_wrapper and len(inners) == 1 else None
        if len(self.found) == start:
            self.note(command, state)
        return output

    def enter(self, inner: Inner, outer: ShellCommand, state: State, around: Surroundings) -> str | None:
        around = around._replace(wrappers=(*around.wrappers, outer.argv), remote=around.remote or inner.remote)
        argv, assignments = inner.argv, {**outer.assignments, **inner.assignments}
        directory = outer.directory if inner.directory is None else outer.path(inner.directory)
        if inner.input_from is not None:
            name = self.source(inner.input_from)
            argv = tuple(word.replace(INPUT, name) if INPUT in word else word for word in argv)
        if inner.input_from is not None or inner.takes_stdin:
            around = around._replace(stdin=None, fed_by=())
        if inner.remote:
            state = State(UNKNOWN_DIRECTORY, {"HOME": "/home/remote"})
        elif not inner.same_shell:
            state = state.child(directory, assignments)
        if inner.script is None:
            return self.run(argv, assignments, state, around)
        if not inner.same_shell:
            state.arguments = argv
        return self.script(inner.script, state, around)

    def note(self, command: ShellCommand, state: State) -> str | None:
        if len(self.found) >= MAX_COMMANDS:
            raise LimitError(f"it runs more than {MAX_COMMANDS:,} commands")
        self.found.append(command)
        if builtin := BUILTINS.get(command.program):
            builtin(state, command.args)
        elif command.program in ("read", "mapfile", "readarray"):
            for name in parse_options(command.args, "d= n= N= p= t=? u= i=").operands:
                state.set(name, self.source(command.fed_by or (command,)))
        elif self.root_of and command.argv == ("git", "rev-parse", "--show-toplevel") and command.cwd:
            return self.root_of(command.cwd)
        output = "" if command.program in ("cd", "export", "set") else printed(command)
        for redirection in command.redirections:
            if redirection.writes and redirection.descriptor in ("", "1"):
                earlier = self.files.pop(redirection.target, "")
                if output is not None:
                    self.files[redirection.target] = earlier + output if ">>" in redirection.operator else output
                return ""
        return output


def _inputs(around: Surroundings) -> tuple[Redirection, ...]:
    return tuple(each for each in around.redirections if not each.writes or each.descriptor not in ("", "1"))


def _assignment(word: Word, expander: Expander) -> tuple[str, Value] | None:
    head = word[0]
    if not isinstance(head, str) or "=" not in head or not (found := _ASSIGNMENT.match(head)):
        return None
    name, subscript, appends = found.groups()
    earlier = expander.state.get(name) if appends else None
    if isinstance(word[-1], Array):
        items = tuple(field for item in word[-1].words for field in expander.fields(item))
        return name, (earlier if isinstance(earlier, tuple) else ()) + items
    value = expander.text((head[found.end() :], *word[1:]))
    if subscript or isinstance(earlier, tuple):
        return name, unknown(name)
    return name, earlier + value if earlier else value
