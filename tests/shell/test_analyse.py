import json
import subprocess
from pathlib import Path

import pytest

from hookline.shell import Glob, analyse

EVERYDAY = json.loads((Path(__file__).parent / "everyday-commands.json").read_text("utf-8"))


def commands(line):
    analysis = analyse(line, "/p", {"HOME": "/h"}, lambda _: "/root")
    assert analysis.problem == ""
    return analysis.commands


def last(line):
    return commands(line)[-1]


@pytest.mark.parametrize("line", EVERYDAY)
def test_everyday_lines_are_understood(line):
    assert analyse(line, "/p", {}).problem == ""


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("a | b | c\nd > f", "a b c d"),
        ("a\n\\b", "a b"),
        ("r\\\nm x", "rm"),
        ("a `b` `c`", "b c a"),
        ("a `b \\`c\\``", "c b a"),
        ("a ${x:-`b`} $(( $(c) + 1 )) > $(d)", "b c d a"),
        ("time { a; }; ! b", "a b"),
        ("a - <<'PY' 2>&1 | b\nx\nPY\nc", "a b c"),
        ("a <<'E' > f; b\n$(x)\nE", "a b"),
        ("a <<A <<B\n$(b)\nA\n`c`\nB\nd", "b c a d"),
        ("<<E a\nx\nE\nb", "a b"),
        ("a <<E\r\nx\r\nE\r\nb\r\n", "a b"),
        ('a "$(cat <<E\nx\nE)" && b', "cat a b"),
        ("a > out <<< x; b 3<> f; c", "a b c"),
        ("a '<<E' # <<E\nb\nE", "a b E"),
        ("a $((1<<2))\nb", "a b"),
        ("((a); (b))", "a b"),
        ("f() { a; }; g() { b; }; g", "b"),
        ("trap a EXIT; b", "b a"),
        ("sudo -u x env -i A=1 nice -n 5 timeout -k 1 5 a", "a"),
        ("su root -c 'a; b'", "a b"),
        ("flock /tmp/l -c a", "a"),
        ("uv run --with x a; npx -y b@latest; mise exec node@20 -- c", "a b c"),
        ("echo 'a; b' | sh", "echo a b"),
        ("bash <(echo a)", "echo a"),
        ("find . -exec a {} \\; -exec b {} +", "find a b"),
        ("command -v a", "command"),
        ("sh -n -c a", "sh"),
        ("sh script.sh", "sh"),
    ],
)
def test_commands_come_in_the_order_they_would_run(line, programs):
    assert [command.program for command in commands(line)] == programs.split()


@pytest.mark.parametrize(
    "words",
    [
        "a\\ b 'c d' \"e f\"g '' \"\"",
        '$\'a\\tb\\x41\\\'\' $"c" "\\$ \\a \\\\"',
        "a{b,c}d {1..3} {08..10} {a..c} x{,y} '{a,b}' {a} {}",
        '~ ~/x "~" x~ "$HOME"/y',
        '$v "$v" ${v}x $e "$e" ${e:-d f} "${e:-d f}" ${v:+yes} ${e-no}',
        '"${p%/*}" ${p##*/} ${p%%.*} ${p#*/} ${p/b/X} ${p//./-}',
        '"${list[@]}" ${list[1]} "$@" $1 "$3"',
        '"$(echo a  b)" $(printf \'%s\\n\' c d) $(dirname "$p") `basename $p`',
        "日本語 a#b a=b \\# 'a'\\''b'",
    ],
)
def test_words_expand_as_in_bash(words):
    prelude = "v='a  b'; e=; p=/a/b/c.tar.gz; list=(x 'y z'); set -- one 'two 2'; "
    script = f"{prelude}printf '%s\\0' {words}"
    printed = subprocess.run(["bash", "-c", script], env={"HOME": "/h", "PATH": "/usr/bin:/bin"}, capture_output=True)
    assert list(last(script).argv[2:]) == printed.stdout.decode().split("\0")[:-1]


@pytest.mark.parametrize(
    ("line", "cwd"),
    [
        ("cd a && cd ../b && x", "/p/b"),
        ("(cd a); x", "/p"),
        ("cd a | cat; x", "/p"),
        ("cd a & x", "/p"),
        ("{ cd a; }; x", "/p/a"),
        ("cd a || exit; x", "/p/a"),
        ("cd; x", "/h"),
        ("cd a; cd -; x", "/p"),
        ("pushd a; pushd b; popd; x", "/p/a"),
        ("f() { cd $1; }; f a; x", "/p/a"),
        ("eval 'cd a'; x", "/p/a"),
        ("sh -c 'cd a'; x", "/p"),
        ("env -C a x", "/p/a"),
        ("uv --directory a run x", "/p/a"),
        ('cd "$(git rev-parse --show-toplevel)"; x', "/root"),
        ("cd $D; cd /a; x", "/a"),
        ("cd $D; x", None),
        ("cd $D/..; x", None),
        ("cd a*; x", None),
        ("cd a || cd b; x", None),
        ("if t; then cd a; fi; x", None),
        ("if t; then cd a; exit; fi; x", "/p"),
    ],
)
def test_the_directory_is_followed(line, cwd):
    assert last(line).cwd == cwd


def test_an_unchecked_cd_keeps_the_directory_where_it_would_fail():
    assert last("cd a; x").fallback == "/p"
    assert last("cd a && y; x").fallback == "/p"
    assert [last(line).fallback for line in ("cd a && x", "cd a || exit; x", "set -e; cd a; x")] == [None] * 3


def test_globs_and_unknown_pieces_are_marked():
    args = last('x *.py "*".py "a[1]"/* $D/b "$(y)"').args
    assert args == ("*.py", "*.py", "a[[]1]/*", "⟦D⟧/b", "⟦y:1⟧")
    assert [isinstance(arg, Glob) for arg in args] == [True, False, True, False, False]
    assert last("if t; then v=a; else v=b; fi; x $v").args == ("⟦v⟧",)


def test_assignments_redirections_and_the_background():
    command = last("export A=1; B=2; { C=3 env D=4 x 2>err y >&2 <<<text; } >> log &")
    assert (command.argv, dict(command.assignments)) == (("x", "y"), {"A": "1", "C": "3", "D": "4"})
    assert [r.target for r in command.redirections if r.writes] == ["/p/log", "/p/err"]
    assert (command.stdin, command.background) == ("text", True)


def test_what_runs_elsewhere_is_kept_apart():
    analysis = analyse("ssh -p 22 host 'git push' && docker compose exec -T db psql", "/p", {})
    assert [command.program for command in analysis.commands] == ["ssh", "docker"]
    assert [(command.program, command.cwd) for command in analysis.remote] == [("git", None), ("psql", None)]


@pytest.mark.parametrize("line", ["a 'b", 'a "b', "a $(b", "if a; then b", "a )", "a >", "[[ a"])
def test_a_broken_line_says_so_and_keeps_its_commands(line):
    analysis = analyse(line, "/p", {})
    assert analysis.problem
    assert analysis.commands
    assert not analysis.past_limit


@pytest.mark.parametrize("delimiter", ["'EOF'", "EOF"])
@pytest.mark.parametrize("piece", ["x", "it's $HOME \"(\n"])
def test_megabytes_of_heredoc_hide_no_later_command(delimiter, piece):
    assert last(f"cat > f <<{delimiter}\n{piece * (2_000_000 // len(piece))}\nEOF\nlater").program == "later"
