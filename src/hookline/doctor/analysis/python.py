"""Reads a Python hook into steps, following its branches and its own functions."""

import ast
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from hookline.doctor.analysis import python_calls, python_module, values
from hookline.doctor.analysis.python_calls import ENVIRON, Module, text
from hookline.doctor.analysis.reader import DEEPEST, Reader, Setting
from hookline.doctor.analysis.steps import Arm, At, Frame, Leave, Sketch, Way
from hookline.doctor.analysis.values import made_from

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Activation(NamedTuple):
    """A call of one of the script's own functions."""

    name: str
    exits: bool
    """In `sys.exit(main())`, each return of `main` is an exit."""
    results: list[Way]
    verdicts: list[str]


class Python(Reader):
    def __init__(self, setting: Setting, sketch: Sketch, at: At, inline: bool) -> None:
        super().__init__(setting, sketch, at, inline)
        self.globals: dict[str, Any] = {"__name__": "__main__", "__file__": made_from() if inline else at.file}
        self.names = self.globals
        self.set_under: dict[str, tuple[Arm, ...]] = {}
        self.functions: dict[str, Function] = {}
        self.called: set[str] = set()
        self.stack: list[Activation] = []
        self.literals: list[str] = []
        """The strings over which the latest loop runs."""
        self.caught = False
        """An `except` around this code catches `SystemExit`."""

    def read(self, code: str, frame: Frame) -> None:
        self.sketch.code += re.sub(r'(?ms)^\s*""".*?"""|(?:^|\s)#[^\n]*', "", code) + "\n"
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(re.sub(values.MARKER, "unknown", code))
        except (SyntaxError, ValueError) as error:
            self.sketch.partial = True
            # Python 3.12 reads f-strings that 3.11 does not, and the hook's Python may be the newer.
            if values.known(code) and "f-string" not in str(error):
                self.move_to(getattr(error, "lineno", None) or 1)
                self.flaw(frame, "syntax-error", f"Python cannot read it ({error.args[0]}), so the hook always fails.")
            return
        self.functions = {node.name: node for node in ast.walk(tree) if isinstance(node, Function)}
        self.block(tree.body, frame)
        python_module.finish(self, tree, code, frame)

    def block(self, statements: Sequence[ast.stmt], frame: Frame) -> None:
        for statement in statements:
            self.move_to(statement.lineno)
            self._statement(statement, frame)
            if isinstance(statement, ast.Return | ast.Raise):
                break

    def _statement(self, node: ast.stmt, frame: Frame) -> None:
        match node:
            case ast.Import() | ast.ImportFrom():
                self._import(node, frame)
            case (
                ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value)
            ):
                self._bind(target, self.value(value, frame), frame)
            case ast.AugAssign(target=target, value=value):
                self._bind(target, made_from(text(self.value(target, frame)), text(self.value(value, frame))), frame)
            case ast.If():
                self._if(node, frame)
            case ast.Assert(test=test_node, msg=message):
                failure = ast.Raise(message, lineno=node.lineno)
                self._if(ast.If(ast.UnaryOp(ast.Not(), test_node), [failure], []), frame)
            case ast.Expr(value=ast.Call(args=[ast.IfExp() as choice], keywords=[]) as call):
                # `sys.exit(2 if bad else 0)` is two statements in one.
                body, orelse = (
                    ast.Call(call.func, [arg], [], lineno=node.lineno) for arg in (choice.body, choice.orelse)
                )
                self._if(
                    ast.If(choice.test, [ast.Expr(body, lineno=node.lineno)], [ast.Expr(orelse, lineno=node.lineno)]),
                    frame,
                )
            case ast.Return(value=ast.IfExp() as choice) if self.stack and self.stack[-1].exits:
                first, second = (ast.Return(each, lineno=node.lineno) for each in (choice.body, choice.orelse))
                self._if(ast.If(choice.test, [first], [second]), frame)
            case ast.ClassDef():
                self._constants(node)
            case ast.Try():
                self._try(node, frame)
            case ast.With():
                for item in node.items:
                    self._bind(item.optional_vars, self.value(item.context_expr, frame), frame)
                self.block(node.body, frame)
            case ast.For():
                self._bind(node.target, self._item(node.iter, frame), frame)
                self.block([*node.body, *node.orelse], self.arm(frame, self.number(), 0, "loop"))
            case ast.While():
                self.value(node.test, frame)
                self.block(node.body, self.arm(frame, self.number(), 0, "loop"))
            case ast.Match():
                self._match(node, frame)
            case ast.Return() if self.stack and self.stack[-1].exits:
                python_calls.leave_with(self, frame, node.value)
            case ast.Return() if self.stack:
                self.stack[-1].results.append((frame.arms, self.value(node.value, frame)))
                self.stack[-1].verdicts.append(self.verdict(frame))
                self.add(Leave(self.at(frame), frame.scopes[-1]))
            case ast.Raise(exc=ast.Call(func=ast.Name(id="SystemExit")) as value) | ast.Expr(value=value):
                self.value(value, frame)
            case ast.Raise():
                self.value(node.exc, frame)
                self.say(frame, " ".join(re.findall(r"'(.*?)'", ast.unparse(node))), frame.err)
                self.exit(frame, None if "except" in self.sketch.code else 1)

    def _import(self, node: ast.Import | ast.ImportFrom, frame: Frame) -> None:
        for alias in node.names:
            module = alias.name if isinstance(node, ast.Import) else f"{node.module}.{alias.name}"
            top = module.partition(".")[0]
            whole = isinstance(node, ast.Import) and not alias.asname
            self.names[top if whole else alias.asname or alias.name] = Module(top if whole else module)
            if top not in sys.stdlib_module_names:
                beside = os.path.join(os.path.dirname(self.file), top)
                local = (
                    getattr(node, "level", 0)
                    or os.path.exists(beside)
                    or os.path.exists(f"{beside}.py")
                    or "sys.path" in self.sketch.code
                )
                self.sketch.partial |= bool(local) or "hook" in top
                if not local and "ImportError" not in self.sketch.code and not frame.arms[-1:]:
                    self.sketch.modules.setdefault(top, self.at(frame))

    def _if(self, node: ast.If, frame: Frame) -> None:
        mark = len(self.seen)
        truth = self.value(node.test, frame)
        if isinstance(truth, bool):
            self.block(node.body if truth else node.orelse, frame)
            return
        self.seen.append(text(truth))
        test, fork = self.test_since(mark, ast.unparse(node.test)), self.number()
        self.block(node.body, self.arm(frame, fork, 0, test))
        self.block(node.orelse, self.arm(frame, fork, 1, test, otherwise=True))

    def _constants(self, node: ast.ClassDef) -> None:
        """Those of a class or an enum, under their dotted names."""
        for statement in node.body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=int() | str() as constant)):
                    self.globals[f"{node.name}.{name}"] = constant

    def _match(self, node: ast.Match, frame: Frame) -> None:
        subject, fork = text(self.value(node.subject, frame)), self.number()
        is_event = subject == self.setting.handler.event
        for side, case in enumerate(node.cases):
            named = [each.value for each in ast.walk(case.pattern) if isinstance(each, ast.Constant)]
            if not is_event or (case.guard and (subject in named or not named)):
                self.block(case.body, self.arm(frame, fork, side, subject))
            elif subject in named or not named:
                self.block(case.body, frame)
                return

    def _try(self, node: ast.Try, frame: Frame) -> None:
        outer, fork = self.caught, self.number()
        for handler in node.handlers:
            catches_all = handler.type is None or "BaseException" in ast.dump(handler.type)
            passes_on = re.search(r"Raise\(|'SystemExit'|value=2\b", "".join(map(ast.dump, node.handlers)))
            self.caught |= catches_all and not passes_on
        self.block(node.body, frame)
        self.caught = outer
        kept = dict(self.names)
        for side, handler in enumerate(node.handlers):
            self.block(handler.body, self.arm(frame, fork, side, "except"))
        self.names.update(kept)
        self.block([*node.orelse, *node.finalbody], frame)

    def _bind(self, target: ast.expr | None, value: Any, frame: Frame) -> None:
        match target:
            case ast.Name(id=name):
                if name in self.names and not self._is_certain(name, frame) and self.names[name] != value:
                    ways = [(frame.arms, value), (self.set_under.get(name, ()), self.names[name])]
                    value = self.choice(self.either_value(frame, text(self.names[name]), text(value)), ways)
                else:
                    self.set_under[name] = frame.arms
                self.names[name] = value
            case ast.Subscript(value=owner, slice=ast.Constant(value=key)):
                self.changed(owner)
                if isinstance(fields := self.value(owner, frame), dict):
                    is_certain = self._is_certain(ast.unparse(owner).partition("[")[0], frame)
                    fields[key] = value if isinstance(value, dict) or is_certain else made_from(text(value))
            case ast.Tuple(elts=parts):
                given = value if isinstance(value, list) and len(value) == len(parts) else None
                for index, part in enumerate(parts):
                    self._bind(part, given[index] if given else made_from(text(value)), frame)

    def changed(self, owner: ast.expr) -> None:
        """Once a value is changed in place, what it could have been says nothing."""
        name = ast.unparse(owner).partition("[")[0]
        self.choices.pop(text(self.names.get(name, self.globals.get(name))), None)

    def _is_certain(self, name: str, frame: Frame) -> bool:
        """Whether an assignment here happens whenever the name's last one did."""
        return set(frame.arms) <= set(self.set_under.get(name, ()))

    def _item(self, node: ast.expr, frame: Frame) -> Any:
        """Any one item of a collection."""
        items = self.value(node, frame)
        if items == Module("sys.stdin"):
            return self.take_input(frame, "text")
        self.literals = [each for each in items if isinstance(each, str)] if isinstance(items, list) else []
        return made_from(text(items))

    def call_function(
        self, node: Function, args: list[Any], named: dict[str, Any], frame: Frame, exits: bool = False
    ) -> Any:
        self.called.add(node.name)
        if len(frame.scopes) > DEEPEST or any(call.name == node.name for call in self.stack):
            return made_from()
        names = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]
        defaults = zip(names[::-1], (self.value(each, frame) for each in node.args.defaults[::-1]), strict=False)
        outer = self.names, self.set_under, self.line
        self.names = dict.fromkeys(names, made_from()) | dict(defaults) | dict(zip(names, args, strict=False)) | named
        if node.args.kwarg:
            own = {*names, *(parameter.arg for parameter in node.args.kwonlyargs)}
            self.names[node.args.kwarg.arg] = python_calls.as_dict({k: v for k, v in named.items() if k not in own})
        self.set_under = dict.fromkeys(self.names, frame.arms)
        self.stack.append(Activation(node.name, exits, [], []))
        self.block(node.body, self.scope(frame))
        *_, ways, verdicts = self.stack.pop()
        self.names, self.set_under, self.line = outer
        return self._returned(ways, made_from(*map(text, (*args, *verdicts))), frame)

    def _returned(self, ways: list[Way], origin: str, frame: Frame) -> Any:
        """One value for all of a function's returns. Tuples of one length are joined place by place."""
        results = [value for _, value in ways]
        exact = [each for each in results if isinstance(each, str) and values.field_of(each) is not None]
        given = [each for each in results if each is not None]
        if exact or len(results) == 1 or (len(given) == 1 and isinstance(given[0], dict)):
            return (exact or given or results)[0]
        if results and all(isinstance(each, list) and 1 < len(each) == len(results[0]) for each in results):
            places = range(len(results[0]))
            return [self._returned([(arms, each[at]) for arms, each in ways], origin, frame) for at in places]
        usual = [value for arms, value in ways if all(arm.otherwise for arm in arms[len(frame.arms) :])]
        default = values.by_default(text(usual[-1])) if usual else ""
        return self.choice(made_from(default, *map(text, results), origin), ways)

    def value(self, node: ast.expr | None, frame: Frame) -> Any:
        """Text with markers, a constant, a dict or list of values, or a `Module`."""
        match node:
            case None:
                return None
            case ast.Constant(value=constant):
                return constant if isinstance(constant, str | int | float | None) else made_from()
            case ast.Name(id=name):
                found = self.names.get(name, self.globals.get(name, Module(name)))
                self.seen.append(text(found))
                return found
            case ast.JoinedStr(values=parts):
                return "".join(text(self.value(part, frame)) for part in parts)
            case ast.FormattedValue(value=inner) | ast.Await(value=inner):
                return self.value(inner, frame)
            case ast.NamedExpr(target=target, value=inner):
                self._bind(target, found := self.value(inner, frame), frame)
                return found
            case ast.Dict(keys=keys) if all(isinstance(key, ast.Constant) for key in keys):
                return {
                    text(self.value(k, frame)): self.value(v, frame) for k, v in zip(keys, node.values, strict=True)
                }
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return [self.value(item, frame) for item in items]
            case ast.Attribute():
                found = python_calls.attribute(self.value(node.value, frame), node.attr)
                return self.globals.get(found.name, found) if isinstance(found, Module) else found
            case ast.UnaryOp(op=ast.Not(), operand=inner):
                found = self.value(inner, frame)
                return not found if isinstance(found, bool) else made_from(text(found))
            case ast.Subscript():
                return self.item_of(self.value(node.value, frame), self.value(node.slice, frame), frame)
            case ast.Call():
                return python_calls.call(self, node, frame)
            case ast.IfExp():
                condition, chosen, usual = (
                    text(self.value(part, frame)) for part in (node.test, node.body, node.orelse)
                )
                either = self.either_value(frame._replace(arms=()), usual, chosen)
                return either if values.field_of(either) is not None else made_from(either, condition)
            case ast.BoolOp():
                return self._either(node, frame)
            case ast.BinOp(op=ast.Add() | ast.Div()):
                left, right = text(self.value(node.left, frame)), text(self.value(node.right, frame))
                return os.path.join(left, right) if isinstance(node.op, ast.Div) else left + right
            case ast.Compare(ops=[operator], comparators=[other]):
                return self._compare(self.value(node.left, frame), operator, self.value(other, frame), frame)
            case ast.GeneratorExp() | ast.ListComp() | ast.SetComp():
                for generator in node.generators:
                    self._bind(generator.target, self._item(generator.iter, frame), frame)
                tests = (test for generator in node.generators for test in generator.ifs)
                return made_from(*(text(self.value(part, frame)) for part in (node.elt, *tests)))
        parts_of = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
        return made_from(*(text(self.value(child, frame)) for child in parts_of))

    def item_of(self, owner: Any, key: Any, frame: Frame, default: str | None = None) -> Any:
        if owner == ENVIRON and isinstance(key, str) and values.known(key):
            return self.variable(frame, key, default)
        if owner == Module("sys.argv") and isinstance(key, int) and key > 0:
            if key <= len(frame.args):
                return frame.args[key - 1]
            return self.variable(frame, str(key), "" if "stdin" in self.sketch.code and frame.arms else None)
        if isinstance(owner, dict) and isinstance(key, str) and key in owner:
            return owner[key]
        if isinstance(owner, str) and isinstance(key, str) and values.known(key):
            return self.field(frame, owner, key)
        return made_from(text(owner))

    def _either(self, node: ast.BoolOp, frame: Frame) -> Any:
        outer, is_or = self.either, isinstance(node.op, ast.Or)
        self.either = outer or self.number() * is_or
        parts: list[Any] = []
        for part in node.values:
            if not parts or parts[-1] is not is_or:
                parts.append(self.value(part, frame))
        self.either = outer
        if is_or and isinstance(parts[0], str) and re.fullmatch(r"⟦(in|env):\S*⟧", parts[0]):
            return parts[0]
        if any(part is is_or for part in parts):
            return is_or
        return made_from(*map(text, parts))

    def _compare(self, left: Any, operator: ast.cmpop, right: Any, frame: Frame) -> Any:
        negated, member = isinstance(operator, ast.NotEq | ast.NotIn), isinstance(operator, ast.In | ast.NotIn)
        mark = len(self.seen)
        if member and isinstance(right, str) and isinstance(left, str):
            self.compare(frame, right, "search", [left] if values.known(left) else self.literals or [left])
        elif (member or isinstance(operator, ast.Eq | ast.NotEq)) and isinstance(left, str):
            options = right if isinstance(right, list) else [right]
            if all(isinstance(option, str) for option in options):
                if values.known(left + "".join(options)):
                    return (left in options) != negated
                self.compare(frame, left, "equal", options)
        return made_from(text(left), text(right), *self.seen[mark:])
