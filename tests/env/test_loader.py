import os
import re
import shutil
import stat
import time
from pathlib import Path

import pytest

import hookline.env
from hookline.config import store
from hookline.env import cache, layout
from tests.env.project import DOTENV, nvm_node, virtualenv

SHOW = 'echo "${A-none} ${B-none} ${TOP-none}"'
TREE = {".env": "TOP=root\n", "a/.env": "A=1\nTOP=a\n", "a/src/x": "", "b/.env": "B=2\n"}


def test_cd_pushd_and_popd_bring_the_folders_values_and_leave_none_behind(each_shell):
    each_shell.files(TREE)
    steps = [":", "cd a/src", "cd ../../b", "pushd ../a >/dev/null", "popd >/dev/null", "(cd ../a)", "cd /"]
    command = "; ".join(f"{step}; {SHOW}" for step in steps)
    expected = ["none none root", "1 none a", "none 2 root", "1 none a", "none 2 root", "none 2 root", "none none none"]
    assert each_shell.out(command, before="set -eu").splitlines() == expected
    assert each_shell.is_warm(command)
    assert each_shell.out(command, before="set -eu").splitlines() == expected


def test_leaving_restores_the_environment_exactly(each_shell):
    world = each_shell.world
    virtualenv(world, "a/.venv")
    nvm_node(world, "20.1.0")
    each_shell.files({"a/.env": "OLD=new\nEMPTY=full\nNEW=1\nLOCAL=ours\n", "a/.nvmrc": "20"})
    inherited = {
        "OLD": "a 'b'\n$c",
        "EMPTY": "",
        "PYTHONHOME": "/x",
        "VIRTUAL_ENV": "/v",
        "PATH": "/usr/bin:/v/bin::/bin",
    }
    show = "env | grep -v ^OLDPWD= | sort; echo $LOCAL; echo ---"
    first, inside, last, _ = each_shell.out(f"LOCAL=mine; {show}; cd a; {show}; cd ..; {show}", env=inherited).split(
        "---"
    )
    assert last.strip() == first.strip()
    assert "OLD=new" in inside and "LOCAL=ours" in inside
    assert "PYTHONHOME" not in inside and "/v/bin" not in inside


def test_what_the_command_itself_sets_outlasts_a_cd(each_shell):
    venv = virtualenv(each_shell.world, "a/.venv")
    each_shell.files(TREE)
    command = 'export TOP=mine PATH=/first:$PATH:/last; cd src; echo "$TOP $PATH"; cd ../../b; echo "$TOP $PATH"'
    base = each_shell.world.env["PATH"]
    assert each_shell.out(command, cwd="a").splitlines() == [
        f"mine /first:{venv}/bin:{base}:/last",
        f"mine /first:{base}:/last",
    ]
    assert each_shell.out("PATH=/usr/bin:${PATH%%:*}:/bin; cd ..; echo $PATH", cwd="a") == "/usr/bin:/bin"


def test_cd_keeps_its_status_output_and_oldpwd(each_shell):
    each_shell.files(TREE)
    world = each_shell.world
    (world.project / "link").symlink_to("a/src")
    done = each_shell.run(f"cd nowhere; echo $?; cd link; echo $? $PWD; {SHOW}; cd - >/dev/null; echo $PWD")
    assert done.stdout.splitlines() == ["1", f"0 {world.project}/link", "1 none a", str(world.project)]
    assert "nowhere" in done.stderr and "loader.sh" not in done.stderr
    assert each_shell.run("set -e; cd nowhere; echo went on", check=False).stdout == ""


def test_a_projects_scripts_keep_their_own_cd(each_shell):
    each_shell.files(TREE | {"script.sh": f"IFS=:; cd b; {SHOW}; cd ..\n"})
    assert each_shell.out("set -a; cd .; bash script.sh; . ./script.sh").splitlines() == ["none none root"] * 2
    assert "hookline" not in each_shell.out("cd a; env | cut -d= -f1", before="").lower()


def test_the_persons_own_cd_function_still_runs(each_shell):
    each_shell.files(TREE)
    before = f'cd() {{ builtin cd "$@" && echo moved; }}; . "{each_shell.loader}"'
    assert each_shell.out(f"cd a && {SHOW}", before=before) == "moved\n1 none a"


def test_tracing_shows_no_value_and_stays_on(each_shell):
    each_shell.files({"a/.env": "TOKEN=hunter2\n"})
    done = each_shell.run("set -fx; cd a; : marker; echo /*")
    assert "hunter2" not in done.stderr and ": marker" in done.stderr
    assert each_shell.shell == "zsh" or done.stdout == "/*\n"


def test_values_and_folder_names_stay_text(each_shell):
    folder = "it's $(touch x) `y` [z] *"
    value = "a b & $(touch ran) `touch ran` $HOME ! \\n ; 'q' 値"
    each_shell.files({f"{folder}/.env": f"KEY={value}\nEQ==ls\nRANDOM=a[$(touch ran)]\nUID=5\nUSERNAME=nobody\n"})
    for _ in ("cold", "warm"):
        assert each_shell.out("printenv KEY EQ; id -u", cwd=folder) == f"{value}\n=ls\n{os.getuid()}"
    assert each_shell.is_warm(cwd=folder)
    assert not list(each_shell.world.project.rglob("ran"))


@pytest.mark.parametrize("declared", ["N n", "N=1 n=1"])
def test_a_value_is_not_evaluated_for_a_variable_that_was_declared_an_integer(each_shell, declared):
    each_shell.files({"a/.env": "N=x[$(touch ran)]\nn=x[$(touch ran)]\n"})
    assert each_shell.out(f"declare -i {declared}; cd a; ls") == ""


def test_many_variables_are_set_and_undone_whichever_the_shell_has_already(each_shell):
    each_shell.files({"a/.env": "".join(f"V{number}=~/={number}:~\n" for number in range(50))})
    show = "env | grep '^V[0-9]' | sort | xargs"
    command = f"cd a; {show}; V1=mine; unset V2; cd ..; {show}; cd a; echo $V1 ${{V2-none}} $V3"
    inside, outside, again = each_shell.out(command, env={"V20": "old"}).splitlines()
    assert set(inside.split()) == {f"V{number}=~/={number}:~" for number in range(50)}
    assert (outside, again) == ("V1=mine V20=old", "mine none ~/=3:~")


@pytest.mark.parametrize("size", [50_000, 150_000])
def test_an_older_file_that_is_moved_over_a_large_one_counts_at_once(project, size):
    project.files({"other": "A=2\n", ".env": f"A=1\n#{'x' * size}\n"})
    for path in ("other", ".env", "."):
        os.utime(project.world.project / path, (1, 1))
    assert project.out(f"{SHOW} >/dev/null; mv other .env; cd .; {SHOW}") == "2 none none"


def test_an_edited_new_or_deleted_file_counts_at_once(each_shell):
    each_shell.files(TREE)
    path = each_shell.world.project / "a/.env"
    assert each_shell.out(SHOW, cwd="a/src") == "1 none a"
    before = path.stat()
    path.write_text("A=2\nTOP=a\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    command = f"{SHOW}; echo B=3 > .env; cd .; {SHOW}; rm ../.env; cd .; {SHOW}"
    assert each_shell.out(command, cwd="a/src").splitlines() == ["2 none a", "2 3 a", "none 3 root"]


def test_a_toolchain_that_is_installed_later_counts_at_once(project):
    project.files({".nvmrc": "18\n"})
    nvm_node(project.world, "18.1.0")
    assert project.out("node") == "v18.1.0"
    nvm_node(project.world, "18.20.0")
    assert project.out("node") == "v18.20.0"


def test_trust_and_pauses_count_from_the_next_command(each_shell):
    each_shell.files(TREE)
    world = each_shell.world
    assert each_shell.out(SHOW) == "none none root"
    each_shell.trust("")
    assert each_shell.out(SHOW) == "none none none"
    each_shell.trust(DOTENV, pauses=(("env", time.time() + 600),))
    assert each_shell.out(SHOW) == "none none none"
    assert each_shell.is_warm()
    assert each_shell.is_warm(before='[ -n "$ZSH_VERSION" ] || unset EPOCHSECONDS')  # as before bash 5
    each_shell.trust(DOTENV)
    assert each_shell.out(SHOW) == "none none root"
    assert each_shell.out(SHOW, env={"HOOKLINE_OFF": "1"}) == "none none none"
    store.forget(world.places, str(world.project))
    assert each_shell.out(SHOW) == "none none none"


def test_a_pause_ends_by_itself(each_shell):
    each_shell.files(TREE)
    each_shell.trust(DOTENV, pauses=(("env", until := time.time() + 2),))
    first = each_shell.out(SHOW)
    assert first == "none none none" or time.time() > until
    time.sleep(max(0, until - time.time()))
    assert each_shell.out(SHOW) == "none none root"


def test_other_repositories_cost_no_python_and_get_nothing(each_shell):
    world = each_shell.world
    world.write(world.base / "other/.env", "TOP=other\n")
    world.git("init", "-q", cwd=world.base / "other")
    world.write(world.base / "plain/.env", "TOP=plain\n")
    for folder in ("other", "plain"):
        assert each_shell.is_warm(cwd=world.base / folder)
        assert each_shell.out(SHOW, cwd=world.base / folder) == "none none none"


def test_a_worktree_has_its_own_files_and_loses_anothers_virtualenv(each_shell):
    world = each_shell.world
    venv = virtualenv(world, ".venv")
    each_shell.files(TREE)
    world.git("worktree", "add", "-q", "trees/x")
    world.write("trees/x/.env", "B=tree\n")
    inherited = {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:/usr/bin:/bin"}
    shown = each_shell.out(f'cd trees/x; {SHOW}; echo "${{VIRTUAL_ENV-none}} $PATH"', env=inherited)
    assert shown == "none tree none\nnone /usr/bin:/bin"


def test_it_is_right_when_the_cache_is_damaged_or_cannot_be_written(each_shell):
    each_shell.files(TREE)
    each_shell.out(SHOW)
    path = Path(cache.path_of(each_shell.world.places, str(each_shell.world.project)))
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    for damage in ("", "__hookline_set A wrong\n'"):
        path.write_text(damage)
        assert each_shell.out(SHOW) == "none none root"
    shutil.rmtree(folder := f"{each_shell.world.places.state}/env")
    Path(folder).write_text("in the way")
    assert each_shell.out(f"cd a; {SHOW}") == "1 none a"


@pytest.mark.parametrize("gone", ["__hookline_python=/", "loader.sh"])
def test_the_shell_works_on_when_hookline_has_been_removed(each_shell, gone):
    each_shell.files(TREE)
    loader = Path(each_shell.loader)
    loader.write_text(loader.read_text().replace(gone, f"{gone}gone"))
    assert each_shell.out(f"cd a; {SHOW}", before="set -eu") == "none none none"


def test_it_is_harmless_under_failglob_with_no_clone_left(project):
    store.forget(project.world.places, str(project.world.project))
    assert project.out("cd . && shopt -q failglob && echo on", before="shopt -s failglob") == "on"


def test_a_deleted_directory_is_harmless(each_shell):
    each_shell.files(TREE)
    assert (
        each_shell.run(f"cd a; rm -r ../a; cd . ; cd '{each_shell.world.project}'; {SHOW}").stdout == "none none root\n"
    )


def test_a_repositorys_python_files_are_not_imported(project):
    project.files({".env": "A=1\n", "json.py": "open('ran', 'w')\n"})
    assert project.out(SHOW, env={"PYTHONPATH": "."}) == "1 none none"
    assert not (project.world.project / "ran").exists()


def test_the_shell_and_python_look_for_the_same_files():
    script = Path(hookline.env.__file__).with_name("loader.sh").read_text()
    listed = re.search(r"for __hookline_text in (\.git .*?); do", script, re.DOTALL)[1]
    assert set(listed.replace("\\", "").split()) == set(layout.MARKERS)
