"""Which secrets a command would show by printing variables: its own machine's, or a container's."""

from collections.abc import Iterator

from hookline.env.hook import values_in_use
from hookline.guard import disk, secret_lines
from hookline.guard.context import GuardContext
from hookline.guard.line_filters import Pipeline
from hookline.guard.secret_lines import SecretLine
from hookline.shell import ShellCommand, names
from hookline.system import programs

_CONTAINERS = ("docker", "docker-compose", "podman", "kubectl", "oc", "heroku")
_USUAL_SECRETS = (
    *("API_KEY", "SECRET_KEY", "ACCESS_TOKEN", "DB_PASSWORD", "DATABASE_URL"),
    *("POSTGRES_PASSWORD", "MYSQL_ROOT_PASSWORD", "AWS_SECRET_ACCESS_KEY"),
)
_ORDINARY = names(
    "PATH HOME USER SHELL TERM LANG LC_ LOCALE TZ PORT HOST HOSTNAME ENV DEBUG LOG LEVEL MODE VERSION REGION PROXY "
    "NODE PYTHON PYTHONPATH JAVA GOPATH CUDA DISPLAY MODEL TIMEOUT"
)


def is_elsewhere(command: ShellCommand) -> bool:
    return command.remote or command.program in _CONTAINERS


def own_secrets(guard: GuardContext) -> Iterator[SecretLine]:
    """Those of the agent's shell, which has its directory's environment too."""
    return secret_lines.of_variables([*programs.environ().items(), *values_in_use(guard.context)])


def dumped(command: ShellCommand, pipeline: Pipeline, guard: GuardContext) -> list[str]:
    """The names of the secrets that would be shown if the command printed its whole environment."""
    lines = _sought(pipeline)
    if not is_elsewhere(command):
        if not any(argv[:2] == ("env", "-i") for argv in command.wrappers):
            lines = [*own_secrets(guard), *lines]
    elif _has_configuration(command):
        lines = guessed(guard, pipeline)
    return list(dict.fromkeys(line.name for line in pipeline.shown(lines)))


def _sought(pipeline: Pipeline) -> list[SecretLine]:
    """A search for `API_TOKEN` is meant to print one, and the shell may have variables that hookline cannot see."""
    return secret_lines.imagined(filter(secret_lines.is_secret_word, pipeline.sought))


def guessed(guard: GuardContext, pipeline: Pipeline) -> list[SecretLine]:
    """For what cannot be looked at: the secrets that the project has here, and those that most projects have.

    A search for a service, as in `grep -i stripe` or `grep DB_`, would also find that service's secret.
    """
    services = [word.strip("_") for word in pipeline.sought if "_" not in word[:-1] and word.upper() not in _ORDINARY]
    own = [line.name for root in guard.roots for line in secret_lines.of_file(disk.head(f"{root}/.env") or "")]
    likely = [*filter(None, own), *_USUAL_SECRETS, *(f"{service}_SECRET" for service in services)]
    return [*secret_lines.imagined(likely), *_sought(pipeline)]


def _has_configuration(command: ShellCommand) -> bool:
    """Whether it runs in an application's container. A new one that is given no variables has only its image's."""
    for argv in (*command.wrappers, command.argv):
        if argv[0] in _CONTAINERS:
            is_new = argv[:2] in (("docker", "run"), ("podman", "run"))
            return not is_new or any(word.startswith(("-e", "--env")) for word in argv)
    return False
