import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.env.project import nvm_node, program, virtualenv

CHARACTERS = st.characters(codec="utf-8", exclude_characters="\0\r") | st.sampled_from("'\"$`\\\n=")


def first_on_path(values):
    return values["PATH"].split(":")[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("TOKEN=\n# PORT=80\nMODE=dev  # or prod\n", {"TOKEN": "", "MODE": "dev"}),
        ('HOSTS=["a","b"]\nTITLE=My App\n', {"HOSTS": '["a","b"]', "TITLE": "My App"}),
        ("URL=db://h/x?a=1&b=2#c\nKEY=<your key>", {"URL": "db://h/x?a=1&b=2#c", "KEY": "<your key>"}),
        ("export A = 'x # y'\nB=null\nBARE\n", {"A": "x # y", "B": "null"}),
        ('APP=x\nA="${APP}!"\nB=\'${APP}\'\nC=${NO:-d}\nD=$APP',
         {"APP": "x", "A": "x!", "B": "${APP}", "C": "d", "D": "$APP"}),
        ('\ufeffA=値\r\n\r\n# 接続先\r\nPEM="a\r\nb"\r\n', {"A": "値", "PEM": "a\nb"}),
        ("# 接続先\nA=1\n".encode("cp932"), {"A": "1"}),
        ("A=1\nB=${NO:-${A}/x}\nC=${A:-${NO}}\nD= # none\n", {"A": "1", "B": "1/x", "C": "1", "D": ""}),
        ("HOST=db\nUID=1000\nPWD=/x\n", {"HOST": "db"}),
    ],
)  # fmt: skip
def test_dotenv_forms(world, resolved, text, expected):
    world.write(".env", text)
    assert resolved() == (expected, [])


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text(CHARACTERS), min_size=8))
def test_any_quoted_value_reaches_a_program_unchanged(project, values):
    quoted = (value.replace("\\", "\\\\").replace("'", "\\'") for value in values)
    project.files({".env": "".join(f"V{index}='{value}'\n" for index, value in enumerate(quoted))})
    show = "printf '%s\\0' " + " ".join(f'"$V{index}"' for index in range(len(values)))
    assert project.run(show).stdout.split("\0")[:-1] == values
    assert project.is_warm()


@pytest.mark.parametrize(
    "name", ["PATH", "path", "BASH_ENV", "LD_PRELOAD", "DYLD_INSERT_LIBRARIES", "GIT_DIR", "HOOKLINE_OFF",
             "NODE_OPTIONS", "PYTHONPATH", "ZDOTDIR", "PS4", "ARGV0", "https_proxy", "npm_config_script_shell", "HOME"]
)  # fmt: skip
def test_dotenv_cannot_steer_programs(world, resolved, name):
    world.write(".env", f"{name}=secret\nNODE_ENV=test\n")
    values, [problem] = resolved()
    assert values == {"NODE_ENV": "test"}
    assert name in problem and "secret" not in problem


@pytest.mark.parametrize(
    ("content", "expected", "cause"),
    [
        ("A=1\n\n\na b c\nx;y=secret\nB=2\n", {"A": "1", "B": "2"}, "left out: 4, 5."),
        ('A=1\n\nB="open\nC=2\nD="x"\nE=3\n', {"A": "1", "E": "3"}, "left out: 3 to 5."),
        ("A=1\n".encode("utf-16"), {}, "not UTF-8"),
        ("A=" + "x" * 100_000, {}, "larger than 100,000 bytes"),
        ("A=xxxxxxxx\n" + "A=${A}${A}${A}\n" * 40, {}, "references grow"),
    ],
    ids=["lines", "open quote", "utf-16", "large", "references"],
)
def test_a_bad_dotenv_is_reported_with_its_cause(world, resolved, content, expected, cause):
    world.write(".env", content)
    values, [problem] = resolved()
    assert values == expected
    assert problem.startswith(".env ") and cause in problem


@pytest.mark.parametrize("name", [".env", ".envrc", ".nvmrc", ".python-version", "mise.toml", ".venv/pyvenv.cfg"])
def test_a_named_pipe_is_reported_and_not_opened(world, resolved, name):
    os.mkfifo(world.base / "pipe")
    (world.project / name).parent.mkdir(exist_ok=True)
    (world.project / name).symlink_to(world.base / "pipe")
    values, [problem] = resolved()
    assert values == {} and problem.startswith(f"{name} is not applied, because it is a named pipe")


def test_a_pipe_stays_warm_while_it_is_used_and_a_file_in_its_place_counts_at_once(world, each_shell):
    os.mkfifo(pipe := world.project / ".env")
    assert each_shell.out("echo ${A-none}") == "none"
    os.utime(pipe)
    assert each_shell.is_warm()
    pipe.unlink()
    os.utime(world.write(".env", "A=1\n"), (1, 1))
    assert each_shell.out("echo ${A-none}") == "1"


def test_node_versions_and_aliases(world, resolved):
    for version in ("18.20.4", "20.9.0", "20.11.1", "22.18.0", "23.1.0"):
        nvm_node(world, version)
    (world.home / ".nvm/versions/node/v20.99.0").mkdir()  # still being downloaded
    for alias, target in {"default": "work", "work": "18", "lts/*": "lts/jod", "lts/jod": "v22.20.0"}.items():
        world.write(world.home / ".nvm/alias" / alias, f"{target}\n")
    forms = {
        "20": "20.11.1", "20.9\n": "20.9.0", "v22\r\n": "22.18.0", "\ufeff22.18.0": "22.18.0", "20.x": "20.11.1",
        "lts/*": "22.18.0", "lts/jod": "22.18.0", "lts/Iron": "20.11.1", "node": "23.1.0", "default": "18.20.4",
        "lts/-1": "20.11.1", "lts/-2": "18.20.4", "stable": "23.1.0", "v20": "20.11.1", "v20.": "20.11.1",
        "# 開発用\n\n 18 # old\nlts/jod\n": "18.20.4", "mirror=x\n20": "20.11.1", "２０\u3000": "20.11.1",
    }  # fmt: skip
    for text, version in forms.items():
        world.write(".nvmrc", text)
        values, problems = resolved()
        assert (first_on_path(values), problems) == (f"{world.home}/.nvm/versions/node/v{version}/bin", []), text


def test_fnm_versions_and_aliases(world, resolved):
    root = world.base / "fnm"
    for version in ("v20.1.0", "v22.1.0"):
        program(world, root / f"node-versions/{version}/installation/bin/node", version)
    (root / "aliases").mkdir()
    (root / "aliases/work").symlink_to(root / "node-versions/v20.1.0/installation")
    for text, version in {"22": "v22.1.0", "work": "v20.1.0", "lts-iron": "v20.1.0"}.items():
        world.write(".node-version", text)
        assert first_on_path(resolved(FNM_DIR=str(root))[0]) == f"{root}/node-versions/{version}/installation/bin"


def test_a_missing_node_is_reported_and_no_other_stands_in(world, resolved):
    nvm_node(world, "20.1.0")
    world.write(".nvmrc", "20")
    world.write("web/.nvmrc", "2")
    assert resolved("web") == ({}, ["web/.nvmrc asks for Node 2, which is not installed. Run `nvm install 2`."])
    system = program(world, world.base / "bin/node", "v2.5.0")
    assert resolved("web", PATH=str(system.parent)) == ({}, [])


@pytest.mark.parametrize("text", ["../../etc", "$(x)", "20;rm"])
def test_a_version_file_with_something_else_is_not_repeated(world, resolved, text):
    world.write(".nvmrc", text)
    values, [problem] = resolved()
    assert values == {} and text not in problem


def test_python_versions(world, resolved):
    pyenv, uv = world.home / ".pyenv/versions", world.home / ".local/share/uv/python"
    managed = "cpython-3.8.1-linux-x86_64-gnu"
    for folder in (pyenv / "3.12.4", pyenv / "3.12.10", pyenv / "3.12.11rc1", pyenv / "3.1.5", uv / managed):
        program(world, folder / "bin/python", "")
    virtualenv(world, pyenv / "api")
    forms = {
        "3.12\n": [pyenv / "3.12.10"],
        "3.1": [pyenv / "3.1.5"],
        "# both\r\n3.12.4 3.8\r\n": [pyenv / "3.12.4", uv / managed],
        "cpython@3.8\nsystem\n": [uv / managed],
        "api": [pyenv / "api"],
    }
    for text, folders in forms.items():
        world.write(".python-version", text)
        values, problems = resolved()
        assert values["PATH"] == ":".join([*(f"{folder}/bin" for folder in folders), world.env["PATH"]]), text
        assert (values.get("VIRTUAL_ENV"), problems) == (str(pyenv / "api") if text == "api" else None, [])
    world.write(".python-version", "3.2")
    assert "Run `pyenv install 3.2`" in resolved()[1][0]


def test_the_nearest_virtualenv_wins_and_serves_a_version_that_it_has(world, resolved):
    outer, inner = virtualenv(world, ".venv"), virtualenv(world, "api/venv")
    old = program(world, world.home / ".pyenv/versions/3.9.1/bin/python", "")
    for folder, version in {"api": "3.9", "same": "3.12", "old": "3.9"}.items():
        world.write(f"{folder}/.python-version", version)
    base = world.env["PATH"]
    assert resolved("api") == ({"VIRTUAL_ENV": str(inner), "PATH": f"{inner}/bin:{base}"}, [])
    assert resolved("same") == ({"VIRTUAL_ENV": str(outer), "PATH": f"{outer}/bin:{base}"}, [])
    assert resolved("old") == ({"VIRTUAL_ENV": None, "PATH": f"{old.parent}:{base}"}, [])


@pytest.mark.parametrize("wanted", ["2.7", "system"])
def test_the_persons_own_python_wins_over_an_outer_virtualenv_when_it_is_asked_for(world, resolved, wanted):
    virtualenv(world, ".venv")
    system = program(world, world.base / "bin/python3", "Python 2.7.1")
    world.write("old/.python-version", wanted)
    assert resolved("old", PATH=str(system.parent)) == ({"VIRTUAL_ENV": None, "PATH": str(system.parent)}, [])


def test_another_worktrees_virtualenv_is_dropped_when_it_is_only_on_the_path(world, resolved):
    path = f"{virtualenv(world, 'api/.venv')}/bin:/bin"
    assert resolved(world.worktree(), PATH=path) == ({"PATH": "/bin"}, [])
    assert resolved(PATH=path) == ({}, [])


def test_a_virtualenv_from_outside_the_clone_stays(world, resolved):
    assert resolved(VIRTUAL_ENV=str(virtualenv(world, world.home / "venvs/x"))) == ({}, [])


def test_a_submodule_is_covered_and_a_repository_cloned_inside_is_not(world, resolved):
    world.git("clone", "-q", ".", "stranger")
    world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "./", "module")
    for folder in ("", "stranger/", "module/"):
        world.write(f"{folder}.env", f"FROM=/{folder}\n")
    assert resolved("module")[0] == {"FROM": "/module/"}
    assert resolved("stranger")[0] == {"FROM": "/"}


def test_files_above_the_repository_do_not_count(world, resolved):
    world.write(world.base / ".env", "A=1\n")
    assert resolved() == ({}, [])


def test_a_missing_tool_is_reported(world, resolved):
    world.write(".envrc", "export A=1\n")
    world.write("mise.toml", "")
    values, problems = resolved(PATH="/nowhere")
    assert values == {}
    assert "mise is not installed" in problems[0] and "direnv is not installed" in problems[1]
