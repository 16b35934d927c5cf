"""Limits that keep the source readable, portable and right on every supported Python."""

import ast
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import grimp
import pytest
from radon.complexity import cc_visit_ast
from radon.visitors import Function

PACKAGE = Path(__file__).parents[2] / "src/hookline"
MOST_COMPLEXITY = 20


@cache
def modules():
    """Each file's path in the package, its text and its tree."""
    texts = {path.relative_to(PACKAGE).as_posix(): path.read_text() for path in sorted(PACKAGE.rglob("*.py"))}
    assert "engine/__init__.py" in texts
    return [(name, text, ast.parse(text)) for name, text in texts.items()]


def assert_none(offenders):
    assert not offenders, "\n".join(["", *offenders])


def test_no_function_is_too_complex():
    offenders = []
    for name, _, tree in modules():
        if name.startswith("doctor/"):
            continue
        # One by one, since radon's report for a whole file leaves out nested functions.
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                function = next(block for block in cc_visit_ast(node) if isinstance(block, Function))
                if function.complexity > MOST_COMPLEXITY:
                    offenders.append(f"{name}:{node.lineno} {node.name} has complexity {function.complexity}")
    assert_none(offenders)


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count. Those that only the type checker makes do not."""
    graph = grimp.build_graph("hookline", exclude_type_checking_imports=True, cache_dir=None)
    circles = {}
    for module in sorted(graph.modules):
        for imported in graph.find_modules_directly_imported_by(module):
            if imported != module and (way_back := graph.find_shortest_chain(imported, module)):
                circles.setdefault(frozenset(way_back), " -> ".join([module, *way_back]))
    assert_none(list(circles.values()))


def test_no_class_name_is_used_twice():
    places = defaultdict(list)
    for name, _, tree in modules():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(name)
    assert_none([f"{name}: {', '.join(files)}" for name, files in places.items() if len(files) > 1])


def strings(tree):
    """Each string in the code, with `(x)` for each field of an f-string."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.JoinedStr):
            yield node, "".join(part.value if isinstance(part, ast.Constant) else "(x)" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            yield node, node.value if isinstance(node.value, str) else node.value.decode("latin-1")
        else:
            yield from strings(node)


def possessive_patterns(text, tree):
    """The lines with a possessive repeat or an atomic group. A string may be only a piece of a pattern."""
    for node, string in strings(tree):
        without_literals = re.sub(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", "(x)", string)
        if not re.search(r"[*+?}]\+|\(\?>", without_literals):
            continue
        is_raw = re.match(r"[fb]?r", ast.get_source_segment(text, node))
        # Other strings, such as "g++", "+++ b/" and "*+@", are seldom patterns. But `[a-z]++` and `a *+` are.
        if is_raw or re.search(r"[). ][*+?]\+(?!\+)|\d,?\}\+|\(\?>", without_literals):
            yield node.lineno


def test_no_pattern_is_possessive_or_atomic():
    """Python before 3.11.5 matches some of these wrongly, and Debian 12 has 3.11.2."""
    assert_none([f"{name}:{line}" for name, text, tree in modules() for line in possessive_patterns(text, tree)])


@pytest.mark.parametrize(
    ("code", "is_possessive"),
    [
        *((code, True) for code in (r'r"\w++"', 'r"a?+"', 'r"a{2,}+"', 'rf"{A}*+"', '"(?>a)"', '"<<< *+"', '"[ab]++"')),
        *((code, False) for code in (r'r"\++"', 'r"[*+]+"', 'rf"{A}+"', '"g++"', '"+++ b/"', '"?*+@!"', "a * +b")),
    ],
)
def test_the_search_for_possessive_patterns(code, is_possessive):
    assert any(possessive_patterns(code, ast.parse(code))) == is_possessive
