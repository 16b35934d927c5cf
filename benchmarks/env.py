"""What the loader adds to a command, beside `direnv export bash` in the same folder."""

import os
import shutil
import time

from benchmarks.harness import interleave, report, scratch_world, timed
from tests.env.project import DOTENV, Project, nvm_node, virtualenv

ROUNDS = 100
DIRENV = "direnv export bash"
DEEP = "deep/b/c/d/e/f/g/h/i/j"


def values(count):
    return "".join(f"SETTING_{number}=value-{number}\n" for number in range(count))


def main():
    with scratch_world() as world:
        world.init(DOTENV)
        loader = Project(world).loader
        virtualenv(world, ".venv")
        nvm_node(world, "20.1.0")
        web = {"packages/web/.nvmrc": "20", "packages/web/.env": values(20), "packages/web/src/x": ""}
        for path, text in (web | {"large/.env": values(200), f"{DEEP}/x": ""}).items():
            world.write(path, text)
        world.write("api/.envrc", "export A=1\nPATH_add bin\n")
        world.run("direnv", "allow", "api")
        world.git("init", "-q", world.base / "elsewhere")
        time.sleep(0.1)

        def shell(name, code, cwd):
            return lambda _: timed(world, name, "-c", code, loader, cwd=cwd)

        def edited(number):
            world.write("cold/.env", f"A={number}\n")
            return timed(world, "bash", "-c", '. "$0"', loader, cwd="cold")

        places = {
            "virtualenv and .envrc": "api",
            "virtualenv, .nvmrc, .env of 20": "packages/web/src",
            "virtualenv, .env of 200": "large",
            "virtualenv, ten folders up": DEEP,
            "a repository without hookline": world.base / "elsewhere",
        }
        shells = [name for name in ("bash", "zsh") if shutil.which(name)]
        contestants = {DIRENV: lambda _: timed(world, "direnv", "export", "bash", cwd="api")}
        for name in shells:
            contestants[name] = shell(name, ":", "api")
            contestants |= {f"{name}: {what}": shell(name, '. "$0"', cwd) for what, cwd in places.items()}
        medians = interleave(contestants, ROUNDS)
        print(f"Added to a bare shell, with nothing changed ({os.cpu_count()} cores):")
        for name in (name for name in contestants if ": " in name):
            medians[name] -= medians[name.partition(":")[0]]
            report(medians, name, DIRENV, 0.1)
        after = "bash, just after an edit of .env"
        report(interleave({DIRENV: contestants[DIRENV], after: edited}, 15), after, DIRENV)


if __name__ == "__main__":
    main()
