"""The table of programs that are written before another command, such as `sudo`, `timeout 5` and `uv run`."""

from typing import NamedTuple


class Prefix(NamedTuple):
    """How to read `name [options] [operands] command...`."""

    # Its options that take a value, written as for `parse_options`. Two option names have a meaning here:
    # `chdir` sets the command's directory, and `command` gives a script in place of the command.
    spec: str = ""
    operands: int = 0  # how many of its own operands come before the command
    runs_nothing_with: str = ""  # options, such as `v` in `command -v`
    joins_words: bool = False  # it joins the command's words with spaces, and gives them to a shell
    remote: bool = False  # the command runs on another machine, or in a container
    same_shell: bool = False  # a `cd` in the command also moves the calling shell
    sets_variables: bool = False  # `NAME=value` may come before the command
    takes_version: bool = False  # the command may be written as `tool@1.2` or `tool==1.2`
    opens_shell: bool = False  # with no command, it starts a shell that reads the standard input
    operands_after_dashes: bool = False  # its own operands may follow `--`, as in `ssh -- host command`


_UNTIL_DASHES = 99  # as a number of operands: every word up to `--`
_UV = (
    "directory|chdir= project= with= with-requirements= with-editable= p|python= package= extra= group= only-group= "
    "no-group= env-file= index= index-url= from= config-file= cache-dir="
)
_EXEC = "e|env= env-file= u|user= w|workdir= index= detach-keys="
_RUN = (
    f"{_EXEC} v|volume= mount= name= network|net= p|publish= entrypoint= platform= l|label= m|memory= cpus= "
    "h|hostname= add-host= cap-add= gpus= pull= restart= link= volumes-from= tmpfs= device= shm-size="
)
_KUBECTL = "n|namespace= context= kubeconfig= c|container="
_CONDA = Prefix("n|name= p|prefix= cwd|chdir=")
_NPX = Prefix("p|package= c|call|command= w|workspace= prefix=", takes_version=True)
_SSH = "b= c= D= E= e= F= I= i= J= L= l= m= O= o= p= Q= R= S= W= w="
_TIMEOUT = "k|kill-after= s|signal="
PREFIXES: dict[str, Prefix] = {
    **dict.fromkeys(["nohup", "setsid", "busybox", "toybox", "unbuffer", "chronic", "noglob", "nocorrect"], Prefix()),
    **dict.fromkeys(["eatmydata", "fakeroot", "valgrind", "torsocks", "proxychains", "pkexec"], Prefix()),
    **dict.fromkeys(["poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "pixi run"], Prefix("e=")),
    **dict.fromkeys(["bundle exec", "asdf exec", "pyenv exec", "rbenv exec", "yarn exec", "yarn dlx"], Prefix()),
    **dict.fromkeys(["npx", "bunx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx", "bun x"], _NPX),
    **dict.fromkeys(["conda run", "mamba run", "micromamba run"], _CONDA),
    **dict.fromkeys(["uv run", "uvx", "pipx run"], Prefix(_UV + " spec=", takes_version=True)),
    **dict.fromkeys(["op run", "doppler run", "dotenvx run", "infisical run"], Prefix("env-file= f= p= c= env=")),
    **dict.fromkeys(["docker exec", "podman exec", "docker-compose exec"], Prefix(_EXEC, operands=1, remote=True)),
    **dict.fromkeys(["docker run", "podman run", "docker-compose run"], Prefix(_RUN, operands=1, remote=True)),
    **dict.fromkeys(["kubectl exec", "oc exec"], Prefix(_KUBECTL, operands=1, remote=True)),
    "adb shell": Prefix("e=", joins_words=True, remote=True, opens_shell=True),
    "heroku run": Prefix("a|app= r|remote=", joins_words=True, remote=True),
    "railway run": Prefix("s|service= e|environment="),
    "ssh": Prefix(_SSH, operands=1, joins_words=True, remote=True, opens_shell=True, operands_after_dashes=True),
    "sshpass": Prefix("p= f= d="),
    "sudo": Prefix(
        "u|user= g|group= h|host= p|prompt= C= D|chdir= R= r= t= T= U=",
        runs_nothing_with="l list e edit v",
        sets_variables=True,
    ),
    "doas": Prefix("u= C="),
    "env": Prefix("u|unset= C|chdir= P= a|argv0= S|split-string=", sets_variables=True),
    "cross-env": Prefix(sets_variables=True),
    "shx": Prefix(),
    "corepack": Prefix(takes_version=True),
    "dotenv": Prefix("e= f|file= c=? v="),
    "command": Prefix(runs_nothing_with="v V", same_shell=True),
    "builtin": Prefix(same_shell=True),
    "exec": Prefix("a="),
    "time": Prefix("o|output= f|format=", same_shell=True),
    "timeout": Prefix(_TIMEOUT, operands=1, operands_after_dashes=True),
    "gtimeout": Prefix(_TIMEOUT, operands=1),
    "nice": Prefix("n|adjustment="),
    "ionice": Prefix("c|class= n|classdata=", runs_nothing_with="p pid"),
    "stdbuf": Prefix("i|input= o|output= e|error="),
    "taskset": Prefix(operands=1, runs_nothing_with="p pid"),
    "chrt": Prefix("T|sched-runtime= P|sched-period= D|sched-deadline=", operands=1, runs_nothing_with="p pid"),
    "prlimit": Prefix("p|pid= o|output="),
    "flock": Prefix("w|timeout= E= c|command=", operands=1, operands_after_dashes=True),
    "chroot": Prefix("userspec= groups=", operands=1),
    "unshare": Prefix("w|wd|chdir= R|root= S= G="),
    "nsenter": Prefix("t|target= S= G="),
    "strace": Prefix("o|output= e= p= s= u= E= P= a= I= b="),
    "ltrace": Prefix("o= e= p= s= u="),
    "caffeinate": Prefix("t= w="),
    "arch": Prefix(),
    "xvfb-run": Prefix("n|server-num= s|server-args= e= f="),
    "systemd-run": Prefix("u|unit= p|property= E|setenv= working-directory|chdir="),
    "gosu": Prefix(operands=1),
    "runuser": Prefix("u|user= g|group= s|shell= c|command="),
    "su": Prefix("s|shell= g|group= c|command=", operands=2, opens_shell=True),
    "script": Prefix("c|command=", operands=1),
    "watch": Prefix("n|interval=", joins_words=True),
    "entr": Prefix(),
    "direnv exec": Prefix(operands=1),
    "aws-vault exec": Prefix("d|duration=", operands=1),
    "mise exec": Prefix("C|cd|chdir= c|command=", operands=_UNTIL_DASHES),
    "mise x": Prefix("C|cd|chdir= c|command=", operands=_UNTIL_DASHES),
    "nix-shell": Prefix("run|command=", operands=_UNTIL_DASHES),
    "tmux new-session": Prefix("s= n= c|chdir= x= y= e=", joins_words=True),
    "tmux new": Prefix("s= n= c|chdir= x= y= e=", joins_words=True),
}
# The options that may come between the two words of a name, as in `docker --context prod exec`.
OPTIONS_BEFORE_SUBCOMMAND = (
    "H|host= context= f|file= p|project-name= profile= env-file= project-directory= n|namespace= kubeconfig= "
    "C|dir|directory|chdir= F|filter= project="
)
PROGRAMS_WITH_SUBCOMMANDS = frozenset(name.split()[0] for name in PREFIXES if " " in name)
