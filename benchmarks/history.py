"""What the history costs: around a call, at a prompt, at a stop and in memory. Linux only.

Beside each time is the processor time of the hooks and the resident together, which a busy machine changes less.
"""

import json
import math
import os
import resource
import statistics
import time
from collections import defaultdict
from contextlib import ExitStack
from unittest import mock

from benchmarks.gates import RULES, fill
from benchmarks.harness import report, scratch_world, timed
from benchmarks.hook import resident_usage
from hookline.config import effective_config
from hookline.history import running
from hookline.history.look import looking
from hookline.history.plan import CallKind, Plan
from hookline.history.store import store_beside
from hookline.storage import Journal
from tests.support.session import Session

NO_RESIDENT = {"HOOKLINE_RESIDENT": "0"}


class Project:
    """A repository with a warm resident and one session. Each measurement gives (time, processor time) in ms."""

    def __init__(self, world, files, config=""):
        self.world = world
        world.init(config)
        fill(world, files)
        self.pid = world.warm()
        self.session = Session(world)

    def processor_ms(self):
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        resident = time.clock_gettime(~self.pid << 3 | 2)  # Linux's number for another process's processor clock.
        return (children.ru_utime + children.ru_stime + resident) * 1000

    def measure(self, command, **options):
        before = self.processor_ms()
        return timed(self.world, "/bin/sh", "-c", command, **options), self.processor_ms() - before

    def hook(self, name, env=None, **fields):
        payload = self.world.payload("claude", name, session=self.session.id, **fields)
        command = self.world.installed_command("claude", payload["hook_event_name"])
        taken, processor = self.measure(command, stdin=json.dumps(payload) + "\n", env=env)
        # The launcher does not wait for a fresh process to exit, so that process's time is not counted for us.
        return taken, math.nan if env is NO_RESIDENT else processor

    def call(self, command="python generate.py", writes=True, env=None):
        fields = {"tool_input": {"command": command}, "tool_use_id": os.urandom(6).hex()}
        before = self.hook("PreToolUse.Bash", env, **fields)
        if writes:
            self.world.write("src/out.py", fields["tool_use_id"])
        return added(before, self.hook("PostToolUse.Bash", env, **fields))

    def read_only_call(self):
        return self.call("git log --oneline | head -5", writes=False)

    def two_snapshots(self):
        """A second repository that follows the worktree, as OpenCode keeps one."""
        env = {"GIT_DIR": str(self.world.tmp / "shadow"), "GIT_WORK_TREE": str(self.world.project)}
        if not os.path.exists(env["GIT_DIR"]):
            self.world.git("init", "-q", env=env)
        before = self.measure("git add -A && git write-tree", env=env)
        self.world.write("src/out.py", os.urandom(6).hex())
        return added(before, self.measure("git add -A && git write-tree", env=env))

    def prompt(self):
        return self.hook("UserPromptSubmit")

    def stop(self, env=None):
        self.prompt()
        self.call()
        return self.hook("Stop", env)

    def watches(self):
        folder = f"/proc/{self.pid}/fdinfo"
        return self.world.run("grep", "-rhs", "^inotify", folder, check=False).stdout.count("\n")

    def lose_watcher(self):
        """A write through a hard link from outside has no event, so the next stop ends the watcher's use."""
        os.link(self.world.project / "README.md", self.world.tmp / "link")
        self.call()
        (self.world.tmp / "link").write_text("changed")
        self.stop()
        assert not self.watches()

    def play_calls(self, count):
        """Each makes one untracked file. This skips the hooks, and uses the history's own functions."""
        world, root = self.world, str(self.world.project)
        self.call()
        journal, config = Journal(world.places.journal), effective_config(world.places, root)
        with mock.patch.dict(os.environ, world.env, clear=True), looking(journal, lambda _: config) as looker:
            tree = looker.at_paths(root, [])
            for number in range(count):
                facts = running.CallFacts(self.session.id, f"played-{number}", "claude", 0, "python generate.py")
                call = running.add_call(tree, facts)
                running.start(tree, call, "", Plan(CallKind.SCRIPT))
                looker.at_paths(root, [str(world.write(f"src/made{number // 100}/{number}.py", f"# {number}"))], call)
                running.stop(looker.db, call, "")
        store_beside(journal.path).close()
        self.call()  # The resident catches up with the new files.


def added(first, second):
    return first[0] + second[0], first[1] + second[1]


def compare(contestants, rounds, *lines):
    """Each line is the arguments of `report`. Every round begins with another contestant."""
    taken, names = defaultdict(list), list(contestants)
    for number in range(rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            taken[name].append(contestants[name]())
    times, processor = (
        {name: statistics.median(each[part] for each in taken[name]) for name in names} for part in (0, 1)
    )
    for name, base, *target in lines:
        report(times, name, base, *target)
        if not math.isnan(processor[name] + processor[base]):
            print(f"{'  processor time':<44}{processor[name]:9.1f} ms  {processor[name] / processor[base]:6.2f}x")


def first_look(large, unwatched):
    print(f"the first look at 50,000 files: {large.call()[0]:.0f} ms, {large.watches()} watches")
    print(f"the store: {os.path.getsize(store_beside(large.world.places.journal).path) / 1e6:.0f} MB")
    print(f"the shadow repository's first snapshots: {unwatched.two_snapshots()[0]:.0f} ms")


def calls(small, large, off, small_unwatched, unwatched):
    contestants = {
        "a script, 500 files": small.call,
        "a script, 50,000 files": large.call,
        "a read-only call, history off": off.read_only_call,
        "a read-only call, 50,000 files": large.read_only_call,
    }
    compare(
        contestants,
        200,
        ("a script, 50,000 files", "a script, 500 files", 1.5),
        ("a read-only call, 50,000 files", "a read-only call, history off", 1.05),
    )
    contestants = {
        "two snapshots": unwatched.two_snapshots,
        "a script, 50,000 files": large.call,
        "no watcher, 50,000 files": unwatched.call,
        "no watcher, 500 files": small_unwatched.call,
        "no resident, 50,000 files": lambda: unwatched.call(env=NO_RESIDENT),
        "no resident, 500 files": lambda: small_unwatched.call(env=NO_RESIDENT),
    }
    compare(
        contestants,
        12,
        ("a script, 50,000 files", "two snapshots", 1 / 10),
        *((f"{how}, 50,000 files", "two snapshots") for how in ("no watcher", "no resident")),
        *((f"{how}, 50,000 files", f"{how}, 500 files") for how in ("no watcher", "no resident")),
    )


def turns(large, unwatched):
    contestants = {
        "a prompt": large.prompt,
        "a stop": large.stop,
        "a prompt, no watcher": unwatched.prompt,
        "a stop, no watcher": unwatched.stop,
    }
    lines = [(name, "git status") for name in contestants]
    compare(contestants | {"git status": lambda: large.measure("git status")}, 10, *lines)


def idle(name, project):
    assert project.world.resident_pid() == project.pid, "the resident was replaced during the run"
    before = project.processor_ms()
    time.sleep(5)
    used = project.processor_ms() - before
    print(f"{name}: {resident_usage(project.pid)[0]:.0f} MB (target 80), {used:.1f} ms of processor in 5 idle seconds")


def long_session(short, long):
    for project, count in ((short, 2_000), (long, 20_000)):
        project.play_calls(count)
        print("the first stop after {:,} calls: {:.0f} ms, processor {:.0f} ms".format(count, *project.hook("Stop")))
    contestants = {
        "a stop after 2,000 calls": short.stop,
        "a stop after 20,000 calls": long.stop,
        "the same with no resident": lambda: long.stop(NO_RESIDENT),
    }
    base = "a stop after 2,000 calls"
    compare(contestants, 6, ("a stop after 20,000 calls", base, 10), ("the same with no resident", base))
    idle("the resident after 20,000 calls", long)


def main():
    with ExitStack() as stack:

        def project(*arguments):
            return Project(stack.enter_context(scratch_world()), *arguments)

        small, large, off = project(500), project(50_000), project(500, "[history]\nenabled = false\n")
        small_unwatched, unwatched = project(500), project(50_000)
        first_look(large, unwatched)
        small_unwatched.lose_watcher()
        unwatched.lose_watcher()
        calls(small, large, off, small_unwatched, unwatched)
        turns(large, unwatched)
        assert large.watches(), "the watcher was lost during the run"
        idle("the resident with 50,000 files", large)
        idle("the same with no watcher", unwatched)
        long_session(project(50, RULES), project(50, RULES))


if __name__ == "__main__":
    main()
