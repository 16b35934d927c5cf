"""What other parts of hookline ask about one command."""

import pytest

from hookline.shell import analyse, git_call, matches, parse_options


def command(line):
    return analyse(line, "/p", {"HOME": "/h"}).commands[-1]


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("npm publish", "/usr/bin/npm --registry x publish .", True),
        ("npm publish", "npm run publish", False),
        ("rm -rf", "rm x -f --recursive", True),
        ("rm -rf", "rm -r x", False),
        ("git push --force", "git -C a push -f origin", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push origin main", "git push -u origin main", True),
        ("git push", "git -c alias.p=push p", True),
        ("git push", "git stash push", False),
        ("kubectl --context prod", "kubectl get pods --context=prod", True),
        ("kubectl --context prod", "kubectl get pods --context=dev", False),
        ("aws * delete-*", "aws rds delete-db-instance", True),
        ("pip install", "pip3.12 install x", True),
        ("sudo", "sudo ls", True),
        ("./scripts/deploy.sh", "bash scripts/deploy.sh prod", True),
        ("make 'a b'", "make 'a b'", True),
        ("", "ls", False),
    ],
)
def test_patterns(pattern, line, expected):
    assert matches(pattern, command(line)) is expected


def test_git_calls():
    call = git_call(command("GIT_WORK_TREE=w git -C a -C b --git-dir=g -c User.Name=x -c alias.p='push -u' p origin"))
    assert (call.subcommand, call.args, call.cwd) == ("push", ("-u", "origin"), "/p/a/b")
    assert (call.git_dir, call.work_tree, call.settings["user.name"]) == ("/p/a/b/g", "/p/a/b/w", "x")
    assert git_call(command("git -C $D push")).cwd is None
    assert git_call(command("echo git")) is None


def test_options():
    args = ["-amtext", "a", "--force", "--no-for", "--mess", "more", "--no-verif", "-uno", "--", "-b"]
    options = parse_options(args, "a|all m|message= f|force verify u=?")
    assert options.given == {"all": [""], "message": ["text", "more"], "no-force": [""], "no-verify": [""], "u": ["no"]}
    assert (options.operands, options.dashes) == (["a", "-b"], 1)
    assert parse_options(["-a", "b", "-c"], in_order=True).operands == ["b", "-c"]
