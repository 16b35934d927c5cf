"""Which Python a folder gets: the forms of `.python-version`, broken virtualenvs, and what the user activated."""

import pytest

from tests.env.project import activated, nvm_node, program, virtualenv, without_interpreter

UV = ".local/share/uv/python"
INSTALLED = {
    "3.11": f"{UV}/cpython-3.11.9-linux-x86_64-gnu",
    "3.12": f"{UV}/cpython-3.12.4-linux-x86_64-gnu",
    "3.12 debug": f"{UV}/cpython-3.12.5+debug-linux-x86_64-gnu",
    "3.13t": ".pyenv/versions/3.13.1t",
    "3.14": f"{UV}/cpython-3.14.0-linux-x86_64-gnu",
    "3.14t": f"{UV}/cpython-3.14.1+freethreaded-linux-x86_64-gnu",
    "3.15 rc": f"{UV}/cpython-3.15.0rc1-linux-x86_64-gnu",
    "pypy 3.10": f"{UV}/pypy-3.10.16-linux-x86_64-gnu",
    "pypy 3.9": ".pyenv/versions/pypy3.9-7.3.16",
    "conda": ".pyenv/versions/miniconda3-latest",
    "dev": ".pyenv/versions/3.16-dev",
}
FORMS = {
    "3.11": ["311", "cp311", "==3.11", "==3.11.*", "<3.12", "python3.11", "v3.11", "３．１１"],
    "3.12": [
        "3.12", "cpython@3.12", "CPython3.12", "cpython-3.12", ">=3.11,<3.13", ">= 3.11, < 3.13  # 範囲\r\n",
        "~=3.12.0", "cpython>=3.12,<3.13", "cpython-3.12.4-linux-x86_64-gnu", "cpython-3.12-linux",
        ">=3.11,!=3.14.*", "\ufeff# pinned\n\n3.12\n3.11\n", "3.12:3.11",
    ],
    "3.12 debug": ["3.12d", "3.12+debug", "3.12.5"],
    "3.13t": ["3.13t", "3.13+freethreaded"],
    "3.14": ["3.14", "3.14+gil", "3", ">=3.12", "cpython", "any"],
    "3.14t": ["3.14t", "3.14.1t", "3.14+freethreaded", "cpython@3.14t", ">=3.14t", "3.14.1"],
    "3.15 rc": ["3.15", "3.15.0rc1", ">=3.15"],
    "pypy 3.10": ["pypy3.10", "pypy@3.10", "pp310", "pypy>=3.10"],
    "pypy 3.9": ["pypy3.9", "pypy3.9-7.3.16", "pypy"],
    "conda": ["miniconda3-latest"],
    "dev": ["3.16-dev"],
}  # fmt: skip


def first_on_path(values):
    return values["PATH"].split(":")[0]


def test_the_forms_that_uv_and_pyenv_accept(world, resolved):
    for folder in INSTALLED.values():
        program(world, world.home / folder / "bin/python", "")
    for expected, texts in FORMS.items():
        for text in texts:
            world.write(".python-version", text)
            values, problems = resolved(PATH="/nowhere")
            assert (problems, values and first_on_path(values)) == ([], f"{world.home}/{INSTALLED[expected]}/bin"), text
    for text in ("3.13", "3.12t", "3.10", "3.14.1+gil", "3.15.0rc2", "graalpy", ">=4", "cpython-3.12.4-macos"):
        world.write(".python-version", text)
        values, [problem] = resolved(PATH="/nowhere")
        assert values == {} and f"asks for Python {text}, which is not installed" in problem


def test_a_form_that_only_uv_knows_is_to_be_installed_with_uv(world, resolved):
    (world.home / ".pyenv").mkdir()
    world.write(".python-version", ">=4,<5")
    assert resolved()[1][0].endswith("Run `uv python install '>=4,<5'`.")


@pytest.mark.parametrize("text", [">=banana", "3.12;rm", "../x", ">=3.11,,<"])
def test_something_else_is_reported_and_not_repeated(world, resolved, text):
    world.write(".python-version", text)
    values, [problem] = resolved()
    assert values == {} and "other than a version" in problem and text not in problem


def test_a_path_names_an_interpreter_or_its_folder(world, resolved):
    python = program(world, world.base / "opt/my python/bin/python3", "")
    for text in (python, python.parent.parent):
        world.write(".python-version", f"{text}\n")
        values, problems = resolved()
        assert (first_on_path(values), problems) == (str(python.parent), [])
    python.unlink()
    values, [problem] = resolved()
    assert values == {} and "has no Python" in problem


def test_the_systems_python_serves_a_range_but_not_another_kind_of_python(world, resolved):
    path = str(program(world, world.base / "bin/python3", "Python 3.14.2").parent)
    for text, problems in {">=3.11": 0, "cpython@3.14": 0, "3.14t": 1, "pypy3.14": 1, "<3.14": 1}.items():
        world.write(".python-version", text)
        assert len(resolved(PATH=path)[1]) == problems, text


def test_a_virtualenv_whose_interpreter_is_gone_is_skipped_until_it_is_back(world, each_shell):
    without_interpreter(world, ".venv")
    path = {"PATH": f"{program(world, world.base / 'bin/pytest', 'works').parent}:{world.env['PATH']}"}
    assert each_shell.out("pytest; echo ${VIRTUAL_ENV-none}", env=path) == "works\nnone"
    [problem] = each_shell.problems()
    assert problem.startswith(".venv is not applied, because its Python is gone")
    program(world, world.base / "uninstalled/python3.12", "back")
    assert each_shell.out("python") == "back"


def test_what_is_next_in_line_serves_in_place_of_a_broken_virtualenv(world, resolved):
    without_interpreter(world, "api/.venv")
    world.write("api/.python-version", "3.12")
    managed = program(world, world.home / ".pyenv/versions/3.12.1/bin/python", "")
    assert first_on_path(resolved("api")[0]) == str(managed.parent)
    for path in (".venv", "api/venv"):
        folder = virtualenv(world, path)
        assert resolved("api")[0]["VIRTUAL_ENV"] == str(folder)


def test_other_ways_in_which_a_virtualenv_loses_its_python(world, resolved):
    world.write("windows/.venv/pyvenv.cfg", "home = C:\\Python312\r\n")
    virtualenv(world, "copied/.venv")
    world.write("copied/.venv/pyvenv.cfg", f"home = {world.base}/gone\n")
    upgraded = virtualenv(world, "upgraded/.venv", "3.11.2") / "bin/python"
    upgraded.unlink()
    upgraded.symlink_to(program(world, world.base / "bin/python3.12", ""))
    for folder in ("windows", "copied", "upgraded"):
        values, [problem] = resolved(folder)
        assert values == {} and "its Python is gone" in problem


@pytest.mark.parametrize("where", ["~/.virtualenvs/x", "~/.venv", "../opt/venv", ".venv-3.12", ".tox/py312"])
def test_an_activated_virtualenv_wins_over_the_folders_own(world, resolved, where):
    virtualenv(world, ".venv")
    world.write(".python-version", "3.12")
    world.write("src/x", "")
    world.git("init", "-q", world.home)  # Many users keep their dotfiles so.
    mine = virtualenv(world, where.replace("~", str(world.home))).resolve()
    for path in (activated(world, mine)["PATH"], "/bin"):  # A login shell may have reset PATH.
        values, problems = resolved("src", VIRTUAL_ENV=str(mine), PATH=path)
        assert (values["VIRTUAL_ENV"], first_on_path(values), problems) == (str(mine), f"{mine}/bin", [])


@pytest.mark.parametrize(
    ("name", "text", "wins"),
    [
        (".python-version", "3.12", False),
        (".python-version", "3.12\n3.9\n", True),
        (".python-version", ">=3.9", True),
        (".python-version", "pypy3.9", False),
        ("pyproject.toml", '[project]\nrequires-python = ">=3.11"\n', False),
        ("pyproject.toml", '[project]\nrequires-python = ">=3.9"\n', True),
        ("pyproject.toml", "project = [", True),
    ],
)
def test_an_activated_virtualenv_must_have_the_version_that_the_folder_asks_for(world, resolved, name, text, wins):
    own, mine = virtualenv(world, ".venv"), virtualenv(world, world.home / "venvs/x", "3.9.1")
    world.write(name, text)
    assert first_on_path(resolved(**activated(world, mine))[0]) == f"{mine if wins else own}/bin"


def test_a_virtualenv_of_another_project_or_without_a_python_does_not_win(world, resolved):
    own = virtualenv(world, "api/.venv")
    world.write(world.base / "other/pyproject.toml", "")
    world.write(world.home / "venvs/linked/.project", f"{world.base}/other\n")
    others = [world.base / "other/env", world.base / "other/.tox/py", world.home / "venvs/linked", "web/venv", ".venv"]
    for other in (*(virtualenv(world, path) for path in others), without_interpreter(world, world.home / "venvs/x")):
        assert resolved("api", **activated(world, other))[0]["VIRTUAL_ENV"] == str(own), other


def test_another_projects_virtualenv_does_not_serve_a_version_file(world, resolved):
    managed = program(world, world.home / ".pyenv/versions/3.12.1/bin/python", "")
    world.write(".python-version", "3.12")
    values, _ = resolved(**activated(world, virtualenv(world, world.base / "other/.venv")))
    assert (values["VIRTUAL_ENV"], first_on_path(values)) == (None, str(managed.parent))


@pytest.mark.parametrize(
    ("name", "version", "wins"), [("ml", "3.12", True), ("ml", "3.9", False), ("base", "3.12", False)]
)
def test_an_activated_conda_environment_wins_too(world, resolved, name, version, wins):
    own, conda = virtualenv(world, ".venv"), world.home / "conda/envs/ml"
    program(world, conda / "bin/python", "")
    for package in (f"python-{version}.1-h1_0_cpython", "python-dateutil-2.9.0-0"):
        world.write(conda / f"conda-meta/{package}.json", "{}")
    world.write(".python-version", "3.12")
    values, _ = resolved(CONDA_PREFIX=str(conda), CONDA_DEFAULT_ENV=name)
    assert (first_on_path(values), values.get("VIRTUAL_ENV")) == (
        (f"{conda}/bin", None) if wins else (f"{own}/bin", str(own))
    )


def test_the_version_that_nvm_use_or_pyenv_shell_chose_stays_where_it_fits(world, each_shell):
    chosen = {"NVM_BIN": str(nvm_node(world, "20.9.0").parent), "PYENV_VERSION": "3.12.1"}
    for node, python in (("20.11.1", "3.12.1"), ("22.1.0", "3.12.9"), ("22.2.0", "3.13.0")):
        nvm_node(world, node)
        program(world, world.home / f".pyenv/versions/{python}/bin/python", python)
    each_shell.files({".nvmrc": "20", ".python-version": "3.12", "a/.nvmrc": "node", "a/.python-version": "3.13"})
    assert each_shell.out("node; python").split() == ["v20.11.1", "3.12.9"]
    shown = each_shell.out("node; python; cd a; node; python", env=chosen)
    assert shown.split() == ["v20.9.0", "3.12.1", "v22.2.0", "3.13.0"]
