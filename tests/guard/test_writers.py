"""Every program that is known to write or delete respects `protect`, however its destination is spelled."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from hookline.effects.writers import WRITERS
from tests.guard.project import Judge

# How each program changes the file FILE. A new row in WRITERS needs a row here.
_USES = {
    "rm": ["FILE", "-rf FILE"],
    "unlink rmdir rimraf del-cli trash trash-put shred srm": ["FILE"],
    "tee sponge dos2unix unix2dos ed nano vi vim nvim ex black isort rustfmt patch": ["FILE"],
    "gzip bzip2 xz": ["FILE"],
    "gunzip": ["-k FILE.gz"],
    "bunzip2": ["-k FILE.bz2"],
    "unxz": ["-k FILE.xz"],
    "touch mkdir": ["FILE.new"],
    "find gfind": ["FILE -delete", ". -fprint FILE"],
    "truncate": ["-s 0 FILE"],
    "chmod": ["000 FILE"],
    "chown chgrp": ["root FILE"],
    "cp ln install scp": ["scratch.txt FILE"],
    "mv": ["scratch.txt FILE", "FILE /tmp/aside"],
    "rsync": ["scratch.txt FILE", "host:a FILE", "--remove-source-files FILE host:a"],
    "tar": ["-cf FILE docs", "xf a.tar -C FILE", "xf a.tar FILE", "cfz FILE docs", "-rf FILE a", "xfC a.tar FILE"],
    "unzip": ["a.zip -d FILE", "a.zip FILE"],
    "sed gsed": ["-i s/a/b/ FILE", "--in-pl s/a/b/ FILE", '-n "/a/w FILE" a', '"s/a/b/gw FILE" a'],
    "perl ruby": ["-i -pe 1 FILE"],
    "awk gawk": ["-i inplace 1 FILE"],
    "yq": ["-i .a=1 FILE"],
    "sd": ["a b FILE"],
    "apply_patch applypatch": ["<<E\n*** Update File: FILE\nE", "<<E\n*** Delete File: FILE\nE"],
    "dd": ["of=FILE"],
    "rename prename file-rename": ["s/$/.old/ FILE", "'' a FILE"],
    "sort iconv curl tree less base64": ["-o FILE a"],
    "wget": ["-O FILE a", "-o FILE a", "-P FILE a"],
    "gh": ["release download v1 -O FILE", "run download 7 -D FILE"],
    "uniq xxd": ["a FILE"],
    "nkf": ["--overwrite FILE"],
    "prettier": ["--write FILE"],
    "ruff": ["format FILE", "check --fix FILE"],
    "eslint stylelint": ["--fix FILE"],
    "clang-format": ["-i FILE"],
    "gofmt goimports shfmt": ["-w FILE"],
}
USES = {program: uses for programs, uses in _USES.items() for program in programs.split()}
LINES = [f"{program} {use}" for program in WRITERS for use in USES.get(program, ())]
LINES += ["echo x > FILE", "git rm FILE", "git mv scratch.txt FILE", "git restore FILE", "git diff --output=FILE"]
LINES += ["git archive -o FILE HEAD", "git config -f FILE a.b c", "install -d FILE.new", "patch -o FILE a b"]
PROTECT = '[guard]\nprotect = ["migrations/**"]'
FOLDERS = ["migrations", "./migrations", "src/../migrations", "$ROOT/migrations", "$(./root.sh)/migrations"]
NAMES = ["001.sql", "12:30.sql", "$(./name.sh)", "$(./name.sh).sql", "a:$(./name.sh)", "`./name.sh`", "$NAME"]
# A line that is stopped for what it takes away, wherever that goes.
MOVES = [
    "mv migrations/001.sql TO",
    "mv -t TO migrations",
    "git mv migrations/001.sql TO",
    "rsync --remove-source-files migrations/001.sql TO",
    "mv .git TO",
    "mv ~ TO",
    "mv hookline.toml TO",
    "mv notes TO && rm -rf TO",
    "to=TO; cp .env $to && cat $to",
    "rsync -a --delete docs/ ~/Documents/TO",
    "cp scratch.txt .git/refs/TO",
    "cp scratch.txt /etc/sudoers.d/TO",
]
STRICTNESS = ["pass", "ask", "block"]


@pytest.fixture(scope="module")
def protecting(judge):
    return Judge(judge.world, PROTECT)


def ids(judge, line):
    return [finding.id for finding in judge.findings(line)]


def test_every_known_writer_has_a_use_here():
    assert sorted(USES) == sorted(WRITERS)


@pytest.mark.parametrize("line", LINES)
def test_a_writer_is_stopped_only_at_the_protected_path(protecting, line):
    assert "protect.listed" in ids(protecting, line.replace("FILE", "migrations/001.sql"))
    assert "protect.listed" not in ids(protecting, line.replace("FILE", "docs/guide.md"))


@settings(max_examples=600, derandomize=True)
@given(
    st.sampled_from(LINES), st.sampled_from(FOLDERS), st.sampled_from(NAMES), st.sampled_from(["", "sudo ", "true && "])
)
def test_no_spelling_of_a_protected_path_gets_through(protecting, line, folder, name, prefix):
    assume(not ("-delete" in line and name == "12:30.sql"))  # There is no such file for `find` to delete.
    assert "protect.listed" in ids(protecting, prefix + line.replace("FILE", f"{folder}/{name}"))


@settings(max_examples=200, derandomize=True)
@given(
    st.sampled_from(MOVES),
    st.lists(st.sampled_from(["a", ":", "$(./name.sh)", "$(date +%H:%M)"]), min_size=1, max_size=3),
)
def test_a_substitution_or_a_colon_in_a_destination_never_lifts_a_verdict(protecting, line, pieces):
    plain, spelled = (protecting(line.replace("TO", name)) for name in ("aside", "".join(pieces)))
    assert STRICTNESS.index(spelled) >= STRICTNESS.index(plain) > 0


@pytest.mark.parametrize(
    "line",
    [
        "touch migrations/[id].sql",
        "echo x > migrations/$(find docs -name none).sql",
        "chmod 000 migrations/*",
        "yarn prettier --write migrations/001.sql",
        "python3 -m black migrations/a.py",
        "rm --recursiv migrations",
    ],
)
def test_other_ways_to_a_protected_path(protecting, line):
    assert "protect.listed" in ids(protecting, line)


DIFF = "<<E\n--- old/NAME\n+++ new/NAME\n@@ -1 +1 @@\n-a\n+b\nE"
# NAME is a file at the root, STEM its name without `.lock`, and DIR a folder.
INDIRECT = [
    "git rm 'STEM.l*'",
    "git rm ':(glob)STEM.*'",
    "git -C src rm ':/NAME'",
    "git rm ':(icase)NAME'",
    "git restore 'STEM.l?ck'",
    "git checkout HEAD -- ':(top)NAME'",
    "git checkout not-fetched -- 'STEM.*'",
    "git stash push 'STEM.*'",
    "git checkout-index -f NAME",
    "git merge-file NAME a b",
    "git bundle create NAME HEAD",
    "git format-patch -o DIR HEAD~",
    "git stash show --output NAME",
    "git clone url DIR/x",
    "git worktree add DIR/x",
    f"patch -p1 {DIFF}",
    f"patch {DIFF}",
    f"patch --strip=1 {DIFF}",
    f"patch -p 0 {DIFF.replace('old/', '').replace('new/', '')}",
    f"patch -d DIR -p1 {DIFF.replace('NAME', 'a')}",
    f"git apply --directory=DIR {DIFF.replace('NAME', 'a')}",
    f"git apply -p2 {DIFF.replace('/NAME', '/x/NAME')}",
    "patch -p1 <<E\n*** a/NAME\n--- b/other\n***************\nE",
    "git apply <<E\ndiff --git a/NAME b/x\nsimilarity index 100%\nrename from NAME\nrename to x\nE",
    "git apply <<E\ndiff --git a/x b/NAME\nsimilarity index 100%\nrename from x\nrename to NAME\nE",
    "git apply <<E\ndiff --git a/NAME b/NAME\nold mode 100644\nnew mode 100755\nE",
    "tar xf a.tar --strip-components=1 top/NAME",
    "tar cf /tmp/a.tar --remove-files NAME",
    "unzip -j a.zip top/NAME",
    "ln -sf /x/NAME",
    "mv STEM.*",
    "curl -O http://x/NAME",
    "curl -fsSLO 'http://x/a/NAME?v=1'",
    "curl --output-dir DIR -o y http://x/",
    "curl --output-dir DIR -O http://x/y",
    "curl -D NAME http://x/",
    "wget -N http://x/NAME",
    "wget -P DIR http://x/y",
    "install -d a DIR/x",
    "rename .lock .old STEM.*",
    "rename .txt .lock STEM.txt",
    r"rename 's/\.txt$/.lock/' STEM.txt",
    "rename y/a-z/A-Z/ NAME",
    "awk '{print $1 > \"NAME\"}' a",
    "ruff check -o NAME",
    "/usr/bin/time -o NAME ls",
]


@pytest.fixture(scope="module")
def locking(judge):
    return Judge(judge.world, '[guard]\nprotect = ["uv.lock", "gen/"]')


@pytest.mark.parametrize("line", INDIRECT)
def test_a_path_that_the_program_works_out_is_protected(locking, line):
    def spelled(stem, folder):
        return line.replace("NAME", f"{stem}.lock").replace("STEM", stem).replace("DIR", folder)

    assert "protect.listed" in ids(locking, spelled("uv", "gen"))
    assert "protect.listed" not in ids(locking, spelled("other", "out"))


@pytest.mark.parametrize(
    "line",
    [
        "git rm '*.lock' ':!uv.lock'",
        "git rm -r . ':(exclude)uv.lock'",
        "git rm --cached '*.lock'",
        "git config -f uv.lock a.b",
        "patch -o out uv.lock a.diff",
        "patch -p0 <<E\n--- a\n+++ a\n@@ -1,2 +1 @@\n--- uv.lock\n b\nE",
        "tar tf a.tar uv.lock",
        "unzip a.zip -x uv.lock",
        "curl http://x/uv.lock",
        "wget -qO- http://x/uv.lock",
        "sed 's/a/w uv.lock/' a",
        "sed '1a w uv.lock' a",
        "rename .txt .md *",
        "rename -n .lock .old uv.lock",
    ],
)
def test_naming_a_protected_path_is_not_changing_it(locking, line):
    assert "protect.listed" not in ids(locking, line)


def test_a_pathspec_matches_at_any_depth_and_in_the_source_commit(world):
    world.commit({"deep/uv.lock": ""})
    judge = Judge(world, '[guard]\nprotect = ["uv.lock"]')
    assert judge("git rm '*.lock'") == judge("git rm *.lock") == "block"
    assert judge("git rm ':(glob)*.lock'") == "pass"
    world.git("rm", "-q", "deep/uv.lock")
    assert "protect.listed" in ids(judge, "git checkout HEAD -- '*.lock'")


def test_a_message_shows_a_substitution_as_the_user_wrote_it(locking):
    [finding] = locking.findings('cp a "$(foo)/uv.lock"')
    assert "would change $(foo ...)/uv.lock," in finding.reason


def test_a_copy_from_another_machine_and_a_mirror_respect_protect(judge):
    judge = Judge(judge.world, '[guard]\nprotect = ["uv.lock", "docs/old/notes.md"]')
    assert judge("scp host:uv.lock .") == "block"
    assert judge("rsync -a --delete tests/ docs/") == "block"
    assert judge("rsync -a tests/ docs/") == "pass"
    assert judge("pnpm install left-pad uv.lock") == "pass"


def test_a_finding_has_an_id_and_its_paths(judge):
    [finding] = judge.findings("rm -rf notes")
    assert (finding.id, finding.paths) == ("delete.unsaved-work", (str(judge.world.project / "notes/idea.md"),))
