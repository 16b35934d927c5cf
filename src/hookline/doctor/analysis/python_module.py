"""What shows only in a Python script as a whole: functions that no plain call reached, and names that nothing binds."""

import ast
import builtins
import re
from typing import TYPE_CHECKING

from hookline.doctor.analysis import values
from hookline.doctor.analysis.steps import Frame

if TYPE_CHECKING:
    from hookline.doctor.analysis.python import Python


def finish(script: "Python", tree: ast.Module, code: str, frame: Frame) -> None:
    nodes = list(ast.walk(tree))
    loaded = {n.id: n for n in reversed(nodes) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    mentioned = {*loaded, *attributes}
    # A plain call that was never reached lies in a branch for another event.
    callees = {node.func for node in nodes if isinstance(node, ast.Call)}
    passed = attributes | {node.id for node in nodes if isinstance(node, ast.Name) and node not in callees}
    for name, function in script.functions.items():
        if name not in script.called and (name in passed or function.decorator_list or name.startswith("__")):
            script.sketch.partial = True
            script.call_function(function, [], {}, script.arm(frame, script.number(), 0, "called indirectly"))
    if "main" in script.functions and "main" not in mentioned and not script.functions["main"].decorator_list:
        script.move_to(script.functions["main"].lineno)
        script.flaw(frame, "does-nothing", "It defines main() and never calls it.")
    bound = {getattr(node, key, None) for node in nodes for key in ("name", "asname", "arg", "rest")}
    bound |= {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
    bound |= {node.name.partition(".")[0] for node in nodes if isinstance(node, ast.alias)}
    for name in loaded.keys() - bound - {*dir(builtins), *script.globals} if values.known(code) else ():
        if "*" not in bound:
            script.move_to(loaded[name].lineno)
            script.flaw(frame, "undefined-name", f"It uses {name}, which it neither defines nor imports.")
    if "argparse" in script.globals and "parse_args()" in code:
        for flag in (arg.partition("=")[0] for arg in frame.args if re.match(r"--\w", arg)):
            if not re.search(f"[\"']{re.escape(flag)}", code):
                script.flaw(frame, "always-blocks", f"argparse does not know {flag}, and exits with status 2.")
