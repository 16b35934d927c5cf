"""Large trees and large input: the guard looks through all of it, or asks."""

import pytest

from tests.guard.project import Judge


@pytest.fixture
def large(project):
    for number in range(400):
        project.write(f"lib/{number}.txt", "x")
    project.write("lib/z/api/.env", "IGNORED_KEY=made-up\n")
    project.write("lib/z/api/prod.env", "UNTRACKED_KEY=made-up\n")
    project.write("lib/z/api/lint.sh", "old\n")
    return project


def test_a_search_meets_secrets_at_any_depth(large):
    judge = Judge(large)
    for command in (
        "grep -rn IGNORED_KEY .",
        "grep -rn IGNORED_KEY lib/*",
        "rg -uu IGNORED_KEY",
        "rg UNTRACKED_KEY",
        "find lib -type f | xargs cat",
        "find lib -type f -exec grep IGNORED_KEY {} +",
        "grep -rl IGNORED_KEY . | xargs head",
    ):
        assert judge(command) == "block", command
    for command in ("grep -rn TODO .", "rg --hidden IGNORED_KEY", "find lib -type f | xargs grep TODO"):
        assert judge(command) == "pass", command
    assert judge.tool("Grep", pattern="UNTRACKED_KEY", output_mode="content") == "block"


def test_a_remembered_folder_is_looked_at_again_once_it_changes(project, monkeypatch):
    monkeypatch.setattr("hookline.guard.disk._SETTLED", -1)
    assert Judge(project)("grep -r NEW_KEY docs") == "pass"
    project.write("docs/old/.env", "NEW_KEY=made-up\n")
    assert Judge(project)("grep -r NEW_KEY docs") == "block"


def test_a_sweep_meets_hooklines_own_files_at_any_depth(large):
    judge = Judge(large, '[[rule]]\nname = "lint"\non = "stop"\nrun = "lib/z/api/lint.sh"')
    assert judge("find . -name '*.sh' -exec sed -i s/a/b/ {} +") == "ask"
    assert judge("grep -rl old lib | xargs sed -i s/old/new/") == "ask"
    assert judge("find lib -name '*.txt' -exec sed -i s/a/b/ {} +") == "pass"


def test_a_tree_that_takes_too_long_asks_unless_the_guard_is_off(judge, monkeypatch):
    monkeypatch.setattr("hookline.guard.disk.MAX_SECONDS", -1)
    for command in ("grep -r x .", "find . | xargs cat", "find . -exec cp {} /tmp/x ';'"):
        assert "more files than the guard can look through" in judge.findings(command)[0].reason
        assert Judge(judge.world, "[guard]\nenabled = false")(command) == "pass"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        pytest.param("python3 - <<'E'\n" + "x = 1\n" * 40_000 + "E", "200,000 characters of code", id="python"),
        pytest.param("node -e '" + "x;" * 110_000 + "'", "200,000 characters of code", id="node"),
        pytest.param("touch" + " a" * 21_000, "20,000 words", id="words"),
        pytest.param("cat a | " * 1000 + "cat", "longer pipeline", id="pipeline"),
    ],
)
def test_past_a_limit_it_asks_and_names_the_limit(judge, command, cause):
    [finding] = judge.findings(command)
    assert (finding.decision, cause in finding.reason) == ("ask", True)


def test_long_code_that_is_only_written_passes(judge):
    assert judge("cat > big.py <<'E'\n" + "x = 1\n" * 40_000 + "E") == "pass"


def test_a_loop_in_inline_code_is_followed_to_its_end(judge):
    folders = [f"dist/{number}" for number in range(50)] + ["data"]
    assert judge(f'python3 -c "import shutil\nfor d in {folders}: shutil.rmtree(d)"') == "ask"
