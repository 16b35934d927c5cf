"""Reads shell code into steps, following its branches, functions, pipes and redirections."""

import fnmatch
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hookline.doctor.analysis import programs, shell_commands, values
from hookline.doctor.analysis.portability import bashisms
from hookline.doctor.analysis.reader import DEEPEST, Setting
from hookline.doctor.analysis.shell_commands import Truth
from hookline.doctor.analysis.shell_syntax import (
    REDIRECTS,
    PipelineStage,
    flatten,
    pieces_of_test,
    split,
    syntax_error,
    text_of,
)
from hookline.doctor.analysis.shell_words import PIPED_AWAY, Words, joined
from hookline.doctor.analysis.steps import NOWHERE, At, Fate, Frame, ProgramCall, Say, Sketch
from hookline.doctor.analysis.values import made_from
from hookline.shell import heredoc_bodies, script_tree

if TYPE_CHECKING:
    from tree_sitter import Node

_ENDS_IN_GREP = r"""=\"?\$\((?:[^()]*[^|]\| *)?grep (?:[^|;&'"]|'[^']*'|"[^"]*")*\)\"?$"""
_ALWAYS_SUCCEED = ("head", "tail", "tee", "cat", "sed")
_TAKE_ANY_WORDS = ("echo", "printf")


class Shell(Words):
    def __init__(self, setting: Setting, sketch: Sketch, at: At, inline: bool, dialect: str) -> None:
        super().__init__(setting, sketch, at, inline)
        self.dialect = dialect
        self.functions: dict[str, tuple[Node, str, list[str]]] = {}
        self.callers: list[tuple[int, Fate]] = []
        self.heredocs: list[str] = []
        self.errexit = self.pipefail = False

    def read(self, code: str, frame: Frame) -> None:
        tree = script_tree(code)
        self.sketch.code += re.sub(r"(?m)(^|\s)#.*", "", code) + "\n"
        if tree.has_error:
            self.sketch.partial = True
            if self.dialect != "zsh" and (error := syntax_error(code)):
                self.move_to(error[0])
                self.flaw(frame, "syntax-error", f"The shell cannot read it ({error[1]}), and exits with status 2.")
            return
        quoted = re.findall(r"""(?<!<)<<(?!<)-?\s*(['"\\]?)""", code)
        self.heredocs = [
            re.sub(r"([$`\\])", r"\\\1", body) if quoted[number : number + 1] != [""] else body
            for number, body in enumerate(heredoc_bodies(code))
        ]
        if self.dialect == "sh" and (found := list(bashisms(tree))):
            self.move_to(found[0][0] + 1)
            named = ", ".join(dict.fromkeys(name for _, name in found))
            self.flaw(frame, "bash-syntax", f"It is run by sh, which is dash on many systems and lacks {named}.")
            self.dialect = "bash"
        self.block(tree.children, frame)

    def include(self, path: str, code: str, frame: Frame) -> None:
        outer = self.file, self.line, self.inline, self.heredocs, self.command
        self.file, self.inline, self.command = path, False, None
        self.read(code, self.scope(frame)._replace(fate="lost"))
        self.file, self.line, self.inline, self.heredocs, self.command = outer

    def subshell(self, nodes: "list[Node]", frame: Frame, what: str) -> None:
        outer = self.cwd, dict(self.variables), self.errexit, self.line
        self.block(nodes, self.process(frame, what))
        self.cwd, self.variables, self.errexit, self.line = outer

    def block(self, nodes: "Sequence[Node]", frame: Frame) -> Truth:
        """Commands in a row. Only the last one's status is the block's, unless `set -e` makes each count."""
        chains, truth = split(flatten(nodes), (";", "&")), None
        for chain in chains:
            is_last = chain is chains[-1]
            fate: Fate = "tested" if frame.fate == "tested" else "final" if self.errexit else "lost"
            inner = frame._replace(fate=frame.fate if is_last and not self.errexit else fate)
            if chain[-1].operator == "&":
                inner = self.process(inner._replace(fate="lost", background=True), "a background job")
            elif text_of(chain[0].node) == "exec":
                frame = self._redirected(chain[0].redirects, frame)[0]
            truth = self._chain(split(chain, ("&&", "||")), inner)
        return truth

    def _chain(self, pipelines: list[list[PipelineStage]], frame: Frame) -> Truth:
        """Pipelines joined by `&&` and `||`."""
        mark, truth, operator, source = len(self.seen), None, "", ""
        inner, fork = frame, 0
        for index, stages in enumerate(pipelines):
            later = [each[-1].operator for each in pipelines[index:-1]]
            if operator and truth is (operator == "||"):
                operator = stages[-1].operator
                continue
            if operator and truth is None:
                flips = bool(fork) and inner.arms[-1].otherwise != (operator == "||")
                fork = fork if flips else self.number()
                base = inner._replace(arms=inner.arms[:-1]) if flips else inner
                inner = self.arm(base, fork, operator == "||", self.test_since(mark, source), operator == "||")
            fate = "tested" if "||" in later or (later and frame.fate != "final") else frame.fate
            result = self._pipeline(stages, inner._replace(fate=fate))
            if later and text_of(pipelines[index + 1][0].node) not in ("true", ":"):
                self.status_read(inner)
            truth = result if not fork else None
            operator, source = stages[-1].operator, text_of(stages[-1].node)
        return truth

    def _pipeline(self, stages: list[PipelineStage], frame: Frame) -> Truth:
        if len(stages) == 1:
            return self._stage(stages[0], frame)
        given, first = frame.stdin, len(self.sketch.steps)
        for stage in stages:
            said: list[Say] = []
            inner = frame._replace(stdin=given)
            if stage is not stages[-1]:
                inner = inner._replace(out=said, fate=frame.fate if self.pipefail else "lost")
            self._stage(stage, self.process(inner, "a pipeline")._replace(fate=inner.fate))
            given = joined(said, frame)
        calls = [step for step in self.sketch.steps[first:] if isinstance(step, ProgramCall)]
        if any(re.match(programs.CHECKER, call.text) for call in calls) and calls[-1].program in _ALWAYS_SUCCEED:
            self.status = made_from("⟦out:checker⟧") if self.pipefail else PIPED_AWAY
        return None

    def _stage(self, stage: PipelineStage, frame: Frame) -> Truth:
        node = stage.node
        self.move_to(node.start_point.row + 1)
        frame, more = self._redirected([*(c for c in node.children if c.type in REDIRECTS), *stage.redirects], frame)
        match node.type:
            case "command":
                return self._command(node, more, frame)
            case "test_command":
                words, self.status = self._test(node, frame), made_from()
                return shell_commands.test(self, frame, words)
            case "negated_command":
                negated = self._stage(PipelineStage(node.named_children[0], []), frame._replace(fate="tested"))
                return None if negated is None else not negated
            case "variable_assignment" | "variable_assignments" | "declaration_command":
                self._assignments(node, frame)
            case "subshell":
                self.subshell(node.children, frame, "a subshell")
            case "compound_statement" if not text_of(node).startswith("(("):
                return self.block(node.children, frame)
            case "if_statement":
                self._if(node, frame)
            case "case_statement":
                self._case(node, frame)
            case "while_statement" | "for_statement" | "c_style_for_statement":
                self._loop(node, frame)
            case "function_definition":
                self.functions[text_of(node.named_children[0])] = (node.named_children[1], self.file, self.heredocs)
            case _:
                self.seen.append(self.word(node, frame))
        return None

    def _command(self, node: "Node", more: "list[Node]", frame: Frame) -> Truth:
        name = node.child_by_field_name("name")
        splits = name is None or text_of(name) not in _TAKE_ANY_WORDS
        words = [*(name.children if name else ()), *node.children_by_field_name("argument"), *more]
        argv = [self.argument(word, frame, splits) for word in words]
        if words and text_of(words[-1]).strip('"') == "$@":
            argv[-1:] = frame.args
        if words and words[0].type.endswith("expansion") and values.known(argv[0]):
            argv[:1] = argv[0].split()
        given = dict(self._pair(child, frame) for child in node.children if child.type == "variable_assignment")
        frame = frame._replace(exported={**frame.exported, **self._exported(), **given})
        self.move_to(node.start_point.row + 1)
        self.status = made_from()
        if not argv:
            return None
        if argv[0] in self.functions:
            return self._function(argv[0], frame._replace(args=tuple(argv[1:])))
        if builtin := shell_commands.BUILTINS.get(" ".join(argv[:2]) if argv[0] == "command" else argv[0]):
            return builtin(self, frame, argv[1:])
        if argv[0] not in programs.BUILTINS or (argv[0] in ("exec", "command") and argv[1:]):
            shell_commands.run_program(self, frame._replace(fate="final") if argv[0] == "exec" else frame, argv)
        return None

    def _test(self, node: "Node", frame: Frame) -> list[str]:
        """tree-sitter reads `~/a` and `*"b"*` there as expressions, so pieces that touch are joined again."""
        words: list[str] = []
        end = 0
        for piece in pieces_of_test(node):
            value = self.argument(piece, frame, splits=False)
            words.append(words.pop() + value if words and piece.start_byte == end else value)
            end = piece.end_byte
        return words

    def _function(self, name: str, frame: Frame) -> Truth:
        if len(frame.scopes) < DEEPEST:
            outer, frame = (self.file, self.heredocs, self.line), self.scope(frame)
            body, self.file, self.heredocs = self.functions[name]
            self.callers.append((frame.scopes[-1], frame.fate))
            self._stage(PipelineStage(body, []), frame)
            self.callers.pop()
            self.file, self.heredocs, self.line = outer
        return None

    def _pair(self, node: "Node", frame: Frame) -> tuple[str, str]:
        name, value = re.sub(r"\W.*", "", text_of(node), flags=re.DOTALL), node.child_by_field_name("value")
        text = self.argument(value, frame, splits=False) if value else ""
        return name, made_from(text, self.lookup(frame, name, "")) if node.children[1].type == "+=" else text

    def _assignments(self, node: "Node", frame: Frame) -> None:
        for child in [node] if node.type == "variable_assignment" else node.named_children:
            name = text_of(child)
            if child.type == "variable_assignment":
                name, value = self._pair(child, frame)
                self.assign(frame, name, value)
                if self.errexit and frame.fate == "final" and child == node and re.search(_ENDS_IN_GREP, text_of(node)):
                    self.flaw(frame, "hook-fails", "Under `set -e` the hook ends here whenever grep finds nothing.")
            elif child.type == "variable_name" and name not in self.variables:
                self.assign(frame, name, made_from())
            if text_of(node).startswith("export"):
                self.add(ProgramCall(self.at(frame), ("export", name)))

    def _exported(self) -> dict[str, str]:
        names = {call.argv[1] for call in self.sketch.all(ProgramCall) if call.argv[0] == "export"}
        return {name: value for name, (value, _) in self.variables.items() if name in names}

    def _if(self, node: "Node", frame: Frame) -> None:
        sections: list[tuple[str, list[Node]]] = []
        for part in (p for child in node.children for p in (child.children if "_clause" in child.type else [child])):
            if part.type in ("if", "elif", "then", "else"):
                sections.append((part.type, []))
            else:
                sections[-1][1].append(part)
        fork, truth, test, open_ended = self.number(), None, "", False
        for side, (keyword, nodes) in enumerate(sections):
            if keyword in ("if", "elif"):
                mark = len(self.seen)
                truth = self.block(nodes, frame._replace(fate="tested"))
                self.status_read(frame)
                test = self.test_since(mark, " ".join(map(text_of, nodes)))
                open_ended |= truth is None
            elif keyword == "else" or truth is not False:
                self.block(nodes, self.arm(frame, fork, side, test, keyword == "else") if open_ended else frame)
                if truth:
                    return

    def _case(self, node: "Node", frame: Frame) -> None:
        subject, fork = self.word(node.named_children[0], frame), self.number()
        for side, item in enumerate(child for child in node.children if child.type == "case_item"):
            mark, given = len(self.seen), item.children_by_field_name("value")
            patterns = [re.sub("[\"']", "", self.word(pattern, frame)) for pattern in given]
            body = [child for child in item.children if child not in given]
            self.move_to(item.start_point.row + 1)
            if not values.known(subject + "".join(patterns)):
                shell_commands.compare_with_globs(self, frame, subject, patterns)
                self.seen.append(subject)
                test = self.test_since(mark, "|".join(patterns))
                self.block(body, self.arm(frame, fork, side, test, patterns == ["*"]))
            elif any(fnmatch.fnmatchcase(subject, pattern) for pattern in patterns):
                self.block(body, frame)
                return

    def _loop(self, node: "Node", frame: Frame) -> None:
        self.block(node.children_by_field_name("condition"), frame._replace(fate="tested"))
        if variable := node.child_by_field_name("variable"):
            items = [self.word(item, frame) for item in node.children_by_field_name("value")]
            is_glob = len(items) == 1 and "*" in items[0] and not values.known(items[0])
            self.assign(frame, text_of(variable), items[0] if is_glob else made_from(*items))
        # A second pass would see what the first one set, so nothing set in the body is taken as known.
        for name in re.findall(r"(\w+)\+?=", text_of(node)):
            if name in self.variables and values.known(self.variables[name][0]):
                self.assign(frame, name, made_from())
        if body := node.child_by_field_name("body"):
            self.block(body.children, self.arm(frame, self.number(), 0, "loop"))

    def _redirected(self, redirects: "list[Node]", frame: Frame) -> "tuple[Frame, list[Node]]":
        """The frame inside the redirections, and the arguments that tree-sitter takes for a part of them."""
        more: list[Node] = []
        for redirect in redirects:
            descriptor = redirect.child_by_field_name("descriptor")
            operator = next(child.type for child in redirect.children if not child.is_named)
            target, *rest = [child for child in redirect.named_children if child != descriptor] or [redirect]
            path, number = self.argument(target, frame, splits=False), text_of(descriptor) if descriptor else "1"
            more += rest
            if operator == "<<<" or target.type == "process_substitution":
                frame = frame._replace(stdin=path) if "<" in operator else frame._replace(out=NOWHERE)
            elif operator == "<":
                heredoc = re.fullmatch(r"heredoc_(\d+)", path)
                given = self.expanded(self.heredocs[int(heredoc[1])], frame) if heredoc else self.read_file(frame, path)
                frame = frame._replace(stdin=given)
            elif ">" in operator:
                copies = {"1": frame.out, "2": frame.err}
                stream = copies.get(path, NOWHERE) if "&" in operator[1:] else self.stream(frame, path)
                both = operator.startswith("&")
                frame = frame._replace(
                    out=stream if both or number == "1" else frame.out,
                    err=stream if both or number == "2" else frame.err,
                    appends=">>" in operator or (frame.appends and number != "1"),
                )
        return frame, more
