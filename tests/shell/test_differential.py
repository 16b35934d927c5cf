"""The commands that hookline finds, against those in the syntax tree of shfmt, on generated scripts."""

import json
import random
import re
import subprocess
from collections import Counter

import pytest

from hookline.shell import analyse

# `C` is a simple command, `S` a statement, and `L` a list. Text that is only data uses the name `run0`.
STATEMENTS = [
    "C | C",
    "C | C |& C",
    "C && S",
    "C ||\n S",
    "( L )",
    "{ L; } > out",
    "if L; then L; elif C; then L; else L; fi",
    "while C; do L; done < in",
    "until C\ndo\nL\ndone",
    "for x in a; do L; done",
    "for ((i = 0; i < 2; i++)); do L; done",
    "case $x in a | b) L ;; (done) L ;; *) ;; esac",
    "[[ $(C) =~ ^(a|b)$ && -n x ]]",
    "(( n = $(C) << 1 ))",
    "{ time C; }",
    "{ C & C; }",
    "v=$( L )",
    "v=(a $(C) 'run0')",
    "{ C <<'E' 2>&1 | C\n$(run0) it's\nE\n}",
    '{ C <<E > out; C\n$(C) \\$(run0) "\nE\n}',
    "{ C <<A <<-B && C\nrun0\nA\n\trun0\n\tB\n}",
    "{ C # run0 '\n}",
]
WORDS = [
    *["a", "-f", "done", "{", "a#b", "'run0; )'", '"run0 | \\" ("', "\\; run0", "\\\n b", "$x", "${x%/*}", "$'\\''"],
    *["> out", "2>&1", "<<< x", "3<> f", "&>> log", "HEAD@{1}", '"5$"', "日本語", "==", "*.py"],
    *["$( L )", '"a $( L ) b"', "`P`", "${x:-$(C)}", '"${x:-`P`}"', "<(C)", "> >(C)", "$(( 1 + $(C) ))", '> "$(C)"'],
]


def generate(rng):
    numbers = iter(range(1, 10_000))

    def fill(template, depth):
        return re.sub(r"\b[CSLP]\b", lambda hole: make(hole[0], depth + 1), template)

    def make(kind, depth):
        if kind == "L":
            return rng.choice(["; ", "\n", "\n\n"]).join(make("S", depth) for _ in range(rng.randint(1, 2)))
        if kind == "S" and depth < 3 and rng.random() < 0.7:
            return fill(rng.choice(STATEMENTS), depth)
        words = rng.choices(WORDS if depth < 3 else WORDS[:22], k=0 if kind == "P" else rng.randint(0, 3))
        return " ".join([f"run{next(numbers)}", *(fill(word, depth) for word in words)])

    return make("L", 0)


def called(node):
    if isinstance(node, dict):
        if node.get("Type") == "CallExpr" and node.get("Args"):
            yield node["Args"][0]["Parts"][0].get("Value")
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from called(child)


@pytest.mark.tools
def test_the_same_commands_are_found_as_by_shfmt():
    rng, compared = random.Random(3), 0
    for _ in range(500):
        script = generate(rng)
        done = subprocess.run(["shfmt", "--to-json"], input=script.encode(), capture_output=True)
        if done.returncode:
            continue
        analysis = analyse(script, "/p", {})
        ours = Counter(command.program for command in analysis.commands if command.program.startswith("run"))
        assert (analysis.problem, ours) == ("", Counter(called(json.loads(done.stdout)))), script
        compared += 1
    assert compared > 400
