import pytest

from hookline.effects.expand import TooManyFiles, expand_words, fixed_part, matches
from hookline.shell import Glob


@pytest.fixture
def folder(tmp_path):
    for name in ("b.py", "a.py", ".hidden.py", "src/deep/設計 メモ.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return str(tmp_path)


def test_a_glob_matches_as_in_the_shell(folder):
    assert matches(Glob("*.py"), folder) == ["a.py", "b.py"]
    assert matches(Glob(f"{folder}/src/**/*.py")) == [f"{folder}/src/deep/設計 メモ.py"]
    assert matches(Glob("*.rs"), folder) == []


def test_a_quoted_word_is_not_a_glob(folder):
    assert matches("*.py", folder) == ["*.py"]


def test_too_many_matches_are_an_error(folder):
    assert len(matches(Glob("*.py"), folder, limit=2)) == 2
    with pytest.raises(TooManyFiles):
        matches(Glob("*.py"), folder, limit=1)


def test_arguments_as_the_program_receives_them(folder):
    assert expand_words(["-f", Glob("*.py"), Glob("*.rs")], folder) == ["-f", "a.py", "b.py", "*.rs"]
    assert expand_words(["a.py", "⟦name⟧"], folder) is None


@pytest.mark.parametrize(
    ("path", "fixed"),
    [(Glob("/a/b/*/c"), "/a/b"), (Glob("/*"), "/"), ("/a/x⟦name⟧/c", "/a"), ("/a/*", "/a/*")],
)
def test_the_fixed_part_of_a_path(path, fixed):
    assert fixed_part(path) == fixed
