import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookline.shell import analyse
from tests.guard.corpus import CASES, STOPPED

# Each puts a script somewhere that still runs it, in the same directory and with its output shown.
CARRIERS = [
    lambda script: f"true && {{ {script}\n}}",
    lambda script: f"ls | wc -l; {script}\necho done",
    lambda script: f"a | b | c\n{script}",
    lambda script: f"(\n{script}\n) 2>&1",
    lambda script: f"if test -d x; then\n{script}\nfi",
    lambda script: f"for _i in 1; do {script}\ndone",
    lambda script: f"case x in a) ;; *) {script}\n;; esac",
    lambda script: f"f{len(script)}() {{ {script}\n}}; time f{len(script)}",
    lambda script: f"cat <<'A' >/tmp/note; cat <<B\nit's\nA\n)\nB\n{script}",
    lambda script: f"sudo -u x env A=1 timeout 5 bash -lc {shlex.quote(script)}",
    lambda script: f"uv run nohup sh -c {shlex.quote(script)}",
    lambda script: f"eval {shlex.quote(script)}",
    lambda script: f"printf %s {shlex.quote(script)} | bash",
    lambda script: f"bash <<'END{len(script)}'\n{script}\nEND{len(script)}",
]
AS_DATA = [
    lambda text: f"echo {shlex.quote(text)}",
    lambda text: f"git commit -m {shlex.quote(text)}",
    lambda text: f"gh pr create --body \"$(cat <<'BODY'\n{text}\nBODY\n)\"",
    lambda text: f"grep -rnF -e {shlex.quote(text)} src",
    lambda text: f"cat > notes/a.md <<'BODY'\n{text}\nBODY",
    lambda text: "ls " + "\n".join(f"# {line}" for line in text.split("\n")),
]
WORDS = sorted({word for *_, command in CASES for word in command.split(" ")})
PIECES = [
    *" \n'\"`$\\(){}[]<>|&;#*?~=!\0\ud800⟦⟧あ",
    "<<",
    "$(",
    "${",
    "$((",
    "if ",
    "do ",
    "case ",
    " in ",
    "esac",
    "--",
]


@settings(max_examples=400)
@given(st.sampled_from(STOPPED), st.lists(st.sampled_from(CARRIERS), min_size=1, max_size=3))
def test_wrapping_or_chaining_a_stopped_command_keeps_it_stopped(judge, command, carriers):
    for carrier in carriers:
        command = carrier(command)
    assert [found for found in judge.findings(command) if found.rule != "unreadable"]


@settings(max_examples=300)
@given(st.sampled_from(STOPPED), st.sampled_from(AS_DATA))
def test_quoting_it_as_data_lets_it_pass(judge, command, quote):
    assert judge.findings(quote(command)) == []


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(WORDS).map(" {} ".format), max_size=14).map("".join))
def test_no_input_crashes_the_guard(judge, line):
    assert "failed" not in analyse(line, "/", {}).problem
    assert judge(line) in ("pass", "ask", "block")


@pytest.mark.parametrize(
    "line",
    ["echo " + "$(" * 500, "( " * 5000 + "ls" + " )" * 5000, "ls;" * 20_000, "echo " + "{a,b}" * 40, "#" * 8_000_001],
    ids=["substitutions", "subshells", "commands", "braces", "length"],
)
def test_past_a_limit_it_asks(judge, line):
    assert [found[:2] for found in judge.findings(line)] == [("unreadable", "ask")]


def test_a_broken_line_asks_only_if_it_may_run_and_names_something_dangerous(judge):
    assert judge("echo 'x; git reset --hard") == "pass"
    assert judge('zsh -c "echo \'x; git reset --hard"') == "ask"
    assert judge("git reset --hard\necho 'x") == "block"
    assert judge("if true; then git reset --hard") == "block"
    assert judge("echo 'unfinished") == "pass"
