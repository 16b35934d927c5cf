import pytest

from hookline.shell import heredoc_bodies, script_tree, without_bodies


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat <<'A' <<B | x\nsecret\nA\nsecret\nB\nls", "cat <<'A' <<B | x\n[...]\nA\n[...]\nB\nls"),
        ('git commit -m "$(cat <<E\nsecret\nE\n)"', 'git commit -m "$(cat <<E\n[...]\nE\n)"'),
        ("bash -c 'cat <<E\nsecret\nE'", "bash -c 'cat <<E\n[...]\nE'"),
        ("cat <<E\nsecret", "cat <<E\n[...]\n"),
        ("cat <<終\nsecret\n終", "cat <<終\n[...]\n終"),
        ("cat <<< word\nls", "cat <<< [...]\nls"),
        ("echo $((1 << n))\nls", "echo $((1 << n))\nls"),
        ("grep '<<HEAD' a\nls", "grep '<<HEAD' a\nls"),
    ],
)
def test_bodies_are_cut(line, expected):
    assert without_bodies(line) == expected


def test_a_scripts_tree_keeps_its_line_numbers():
    script = "cat <<'E' > f; a\nx\ny\nE\nexit 2\n"
    tree = script_tree(script)
    assert not tree.has_error
    assert (tree.children[-1].text, tree.children[-1].start_point.row) == (b"exit 2", 4)
    assert heredoc_bodies(script) == ["x\ny\n"]
