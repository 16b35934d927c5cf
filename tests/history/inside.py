"""Looking into the history's store, and at the disk, to compare the two."""

import os
import sqlite3
import stat
import subprocess
import zlib
from contextlib import closing

from hookline.history import changes
from hookline.model.change import Kept


def store_path(world):
    return f"{world.places.state}/history/history.sqlite3"


def opened(world):
    return closing(sqlite3.connect(store_path(world), timeout=30))


def copied(world):
    """Every content of which there is a copy."""
    with opened(world) as db:
        return {zlib.decompress(content) for (content,) in db.execute("SELECT content FROM copies")}


def recorded(world, condition="1", *values):
    with opened(world) as db:
        return changes.select(db, condition, values)


def content_before(world, change):
    if change.before_kept is Kept.IN_GIT:
        argv = ["git", "cat-file", "blob", change.before.id]
        return subprocess.run(argv, cwd=change.root, env=world.env, capture_output=True, check=True).stdout
    with opened(world) as db:
        return zlib.decompress(db.execute("SELECT content FROM copies WHERE id = ?", [change.before.id]).fetchone()[0])


def on_disk(root):
    """Each file and link, with its mode and content."""
    found = {}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (os.path.join(folder, name) for name in (*names, *folders)):
            mode = os.lstat(path).st_mode
            if stat.S_ISLNK(mode):
                found[path] = mode, os.readlink(os.fsencode(path))
            elif stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    found[path] = mode, file.read()
    return found
