"""With the real direnv and mise."""

import json

import pytest

from tests.env.project import Project, activated, program, virtualenv, with_tools

pytestmark = pytest.mark.tools
SHOW = 'echo "${A-none} ${B-none}"'


@pytest.fixture(autouse=True)
def tools(world):
    with_tools(world)


def test_an_envrc_counts_while_it_is_approved(world, each_shell):
    each_shell.files({"a/.envrc": 'echo noise; export A="$(echo 1)"; unset B; PATH_add bin\n'})
    command, env = f"cd a; {SHOW}; echo $PATH; cd ..; {SHOW}", {"B": "mine"}
    unapproved = f"none mine\n{world.env['PATH']}\nnone mine"
    assert each_shell.out(command, env=env) == unapproved
    assert f"`direnv allow '{world.project}/a'`" in each_shell.problems("a")[0]
    world.run("direnv", "allow", "a")
    assert each_shell.out(command, env=env) == f"1 none\n{world.project}/a/bin:{world.env['PATH']}\nnone mine"
    assert each_shell.is_warm(command, env=env)
    world.run("direnv", "deny", "a")
    assert each_shell.out(command, env=env) == unapproved


def test_an_edited_envrc_needs_approval_again_and_a_file_that_it_reads_does_not(world, project):
    project.files({".envrc": "dotenv_if_exists settings\n"})
    world.run("direnv", "allow")
    for value in ("1", "2"):
        project.files({"settings": f"A={value}\n"})
        assert project.out(SHOW) == f"{value} none"
    project.files({".envrc": "export A=3\n"})
    assert project.out(SHOW) == "none none"


def test_a_saved_result_is_not_used_for_a_shell_with_other_variables(world, project):
    project.files({".envrc": 'export A="$WHO-x" B=2; [[ $OSTYPE ]]; PATH_add bin\n'})
    world.run("direnv", "allow")
    assert project.out(SHOW, env={"WHO": "p", "B": "2"}) == "p-x 2"
    assert project.out(SHOW, env={"WHO": "p"}) == "p-x 2"
    assert project.out(SHOW, env={"WHO": "q"}) == "q-x 2"
    other_path = {"WHO": "q", "PATH": "/usr/bin:/bin:/more"}
    assert project.is_warm(env=other_path)
    assert project.out("echo $PATH", env=other_path) == f"{world.project}/bin:/usr/bin:/bin:/more"


def test_what_direnv_gave_the_agent_at_its_start_stays_in_its_folder(world, project):
    project.files({"a/.envrc": "export A=1; PATH_add bin\n", "b/.envrc": "export B=2\n"})
    for folder in "ab":
        world.run("direnv", "allow", folder)
    started = json.loads(world.run("direnv", "export", "json", cwd="a").stdout)
    shown = project.out(f"{SHOW}; cd ../b; {SHOW}; cd ..; {SHOW}; echo $PATH", cwd="a", env=started)
    assert shown.splitlines() == ["1 none", "none 2", "none none", world.env["PATH"]]


def test_an_envrc_runs_no_program_of_a_virtualenv_which_nobody_approved(world, project):
    venv = virtualenv(world, ".venv")
    program(world, venv / "bin/basename", "planted")
    project.files({".envrc": "export A=$(basename /x/1); PATH_add bin\n"})
    world.run("direnv", "allow")
    assert project.out("echo $A $PATH") == f"1 {world.project}/bin:{venv}/bin:{world.env['PATH']}"


def test_an_envrc_runs_no_program_from_a_path_in_a_version_file(world, project):
    python = program(world, "planted/python3", "")
    program(world, "planted/basename", "planted")
    project.files({".envrc": "export A=$(basename /x/1)\n", ".python-version": str(python)})
    world.run("direnv", "allow")
    assert project.out("echo $A; command -v python3") == f"1\n{python}"


def test_a_failing_envrc_is_reported_without_its_output(world, project):
    project.files({".envrc": "export A=1; echo hunter2 >&2; exit 3\n"})
    world.run("direnv", "allow")
    [problem] = project.problems()
    assert "direnv exec" in problem and "hunter2" not in problem
    assert project.out(SHOW) == "none none"


def mise_node(world, version):
    program(world, world.home / f".local/share/mise/installs/node/{version}/bin/node", f"v{version}")


def test_mise_counts_once_it_trusts_the_file(world, each_shell):
    mise_node(world, "18.1.0")
    each_shell.files({"a/mise.toml": '[tools]\nnode = "18"\n[env]\nA = "x y"\n_.file = "later.env"\n'})
    assert each_shell.out(SHOW, cwd="a") == "none none"
    assert "`mise trust " in each_shell.problems("a")[0]
    world.run("mise", "trust", "a/mise.toml")
    assert each_shell.out(f"cd a; node; {SHOW}; cd ..; {SHOW}") == "v18.1.0\nx y none\nnone none"
    each_shell.out(SHOW, cwd="a")
    assert each_shell.is_warm(cwd="a")
    each_shell.files({"a/later.env": "B=2\n"})
    assert each_shell.out(SHOW, cwd="a") == "x y 2"


def test_a_version_that_mise_lacks_is_reported_and_counts_once_installed(world, project):
    project.files({".tool-versions": "# tools\nnodejs 16.2.0 # old\n"})
    [problem] = project.problems()
    assert "asks for node 16.2.0, which is not installed" in problem and problem.endswith(" install`.")
    assert not (world.home / ".local/share/mise/installs/node/16.2.0").exists()
    mise_node(world, "16.2.0")
    assert project.out("node") == "v16.2.0"


def test_nearer_files_win_over_an_outer_mise_file(world, project):
    for version in ("16.2.0", "18.1.0"):
        mise_node(world, version)
    program(world, world.home / ".local/share/mise/installs/python/3.9.1/bin/python", "mise's python")
    virtualenv(world, ".venv")
    outer = '[tools]\nnode = "16"\npython = "3.9"\n[env]\nA = "outer"\nB = "outer"\n'
    project.files({"mise.toml": outer, "a/.env": "A=near\n", "a/b/.tool-versions": "nodejs 18.1.0\n"})
    world.run("mise", "trust")
    assert project.out(f"node; python; {SHOW}", cwd="a/b") == "v18.1.0\npython of .venv\nnear outer"
    assert "16" not in project.out("echo $PATH", cwd="a/b").replace(str(world.base), "")


@pytest.mark.parametrize("wanted", ["2", "system"])
def test_the_persons_own_node_wins_over_an_outer_mise_file_when_it_is_asked_for(world, project, wanted):
    mise_node(world, "16.2.0")
    program(world, world.base / "tools/node", "v2.5.0")
    project.files({".tool-versions": "nodejs 16.2.0\n", "a/.nvmrc": wanted})
    assert project.out("node; cd a; node") == "v16.2.0\nv2.5.0"


def test_what_mise_gave_the_agent_at_its_start_stays_in_its_folder(world, project):
    mise_node(world, "18.1.0")
    project.files({"a/mise.toml": '[tools]\nnode = "18"\n[env]\nA = "1"\nB = false\n'})
    world.run("mise", "trust", "a/mise.toml")
    assert project.out(SHOW, cwd="a", env={"B": "mine"}) == "1 none"
    activated = 'eval "$(mise hook-env -s bash)"'
    shown = project.out(f"{SHOW}; node; cd ..; {SHOW}; echo $PATH", cwd="a", before=activated)
    assert shown.splitlines() == ["1 none", "v18.1.0", "none none", world.env["PATH"]]


def test_the_hook_leaves_code_that_was_put_into_mise_toml_to_the_agents_shell(world):
    def running(name):
        return f"[env]\nA = \"{{{{ exec(command='touch {name}; echo {name}') }}}}\"\n"

    world.init()
    project = Project(world)
    project.files({"mise.toml": running("persons")})
    world.run("mise", "trust")
    world.fire("codex", "SessionStart")
    assert project.is_warm()
    project.files({"mise.toml": '[tools]\nnode = "2.1.0"\n'})
    assert "node 2.1.0" in world.before_shell("ls", "codex").context
    project.files({"mise.toml": running("agents")})
    assert world.before_shell("ls", "codex").json == {}
    assert not (world.project / "agents").exists()
    assert project.out(SHOW) == "agents none"


@pytest.mark.parametrize(("version", "wins"), [("3.9.0", True), ("3.12.4", False)])
def test_an_activated_virtualenv_wins_over_mises_python_if_it_has_that_version(world, project, version, wins):
    program(world, world.home / ".local/share/mise/installs/python/3.9.1/bin/python", "mise's python")
    project.files({".tool-versions": "python 3.9\n"})
    mine = virtualenv(world, world.home / "venvs/x", version)
    assert project.out("python", env=activated(world, mine)) == (f"python of {mine}" if wins else "mise's python")
