from hookline.git import find_repo
from hookline.git.restorable import tracks, unsaved, unsaved_files


def furnish(world):
    world.commit({".gitignore": "data/\n", "src/clean.py": "", "src/changed.py": "", "src/gone.py": ""})
    for path in ("src/changed.py", "src/新しい [1].py", "data/raw/a.csv", "data/b.csv"):
        world.write(path, "new\n")
    (world.project / "src/gone.py").unlink()
    return find_repo(str(world.project))


def states(world, found):
    return {item.path.removeprefix(f"{world.project}/"): item.state for item in found}


def test_only_what_differs_from_head_is_unsaved(world):
    repo = furnish(world)
    in_src = {"src/changed.py": "changed", "src/gone.py": "changed", "src/新しい [1].py": "untracked"}
    assert states(world, unsaved(repo, [repo.root])) == in_src | {"data": "ignored"}
    assert states(world, unsaved(repo, [repo.root], ignored=False)) == in_src
    assert unsaved(repo, [f"{repo.root}/src/clean.py"]) == unsaved(repo, []) == []


def test_a_part_of_an_ignored_folder_is_reported_alone(world):
    repo = furnish(world)
    missing = [f"{repo.root}/missing-{number}" for number in range(100)]
    for others in ([], missing):
        [found] = unsaved(repo, [f"{repo.root}/data/raw", *others])
        assert (found.path, found.folder) == (f"{repo.root}/data/raw", f"{repo.root}/data")
    assert states(world, unsaved_files(f"{repo.root}/data/raw")) == {"data/raw/a.csv": "ignored"}


def test_nothing_outside_a_worktree_can_be_restored(world):
    path = world.write(world.home / "notes/a.md", "")
    assert [item.path for item in unsaved_files(str(path.parent))] == [str(path)]
    assert list(unsaved_files(str(world.home / "missing"))) == []


def test_tracks(world):
    repo = furnish(world)
    assert [tracks(repo, f"{repo.root}/{name}") for name in ("src", "data", "s*")] == [True, False, False]
