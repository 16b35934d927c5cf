import pytest

from hookline.effects.calls import effects_of_call
from hookline.effects.commands import effects_of
from hookline.model.patch import read_diff
from hookline.model.tools import EditCall, FileEdit, OtherCall, ReadCall, SearchCall
from hookline.shell import analyse


def effects(line):
    return effects_of(analyse(line, "/p", {"HOME": "/h"}).commands[-1])


def changes(found):
    return [f"{type(each).__name__} {each.kind} {each.path}" for each in found.changes]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("x > a 2>/dev/null >&2 < b", ["Write change /p/a"]),
        ("sed -i.bak -e s/a/b/ a ~/b", ["Write change /p/a", "Write change /h/b"]),
        ("sed -i '' s/a/b/ a", ["Write change /p/a"]),
        ("sed s/a/b/ a", []),
        ("mv a b", ["Deletion move /p/a", "Write move /p/b"]),
        ("mv a b:c", ["Deletion move /p/a", "Write move /p/b:c"]),
        ("cp -t d a b", ["Write copy /p/d"]),
        ("cp --target=d a", ["Write copy /p/d"]),
        ("scp a host:b", []),
        ("rsync --remove-source-files a host:b", ["Deletion move /p/a"]),
        ("rsync -a --delete a b", ["Deletion remove /p/b/a", "Write copy /p/b"]),
        ("rsync -an --delete a b", []),
        ("gunzip a.gz", ["Deletion undoable /p/a.gz", "Write change /p/a"]),
        ("git -C d rm -r a", ["Deletion undoable /p/d/a"]),
        ("git rm --cached a", []),
        ("git restore a", ["Write restore /p/a"]),
        ("rm -f *.o", ["Deletion remove /p/*.o"]),
        ("rm --help a", []),
        ("chmod -w a", ["Write mode /p/a"]),
        ("tee a $B", ["Write change /p/a", "Write change ⟦B⟧"]),
        ("apply_patch <<E\n*** Update File: a\n *** Delete File: quoted\nE", ["Write change /p/a"]),
    ],
)
def test_what_a_command_changes(line, expected):
    assert changes(effects(line)) == expected


def test_some_writes_leave_an_existing_file_alone():
    lines = ["mkdir -p -m 700 a", "touch a", "cp -n b a", "cp b a"]
    assert [effects(line).writes[0].keeps_existing for line in lines] == [True, True, True, False]


def test_reads_only():
    readers = ["ls -l", "sed -n 1p a", "git status", "git branch -a", "git config a.b", "find . -name a", "gh pr view"]
    others = ["ls > a", "sed -i d a", "sort -o a b", "git branch a", "git stash", "find . -delete", "make", "$X"]
    assert [line for line in readers + others if effects(line).reads_only] == readers


MAY_WRITE = r"""
sort -o a b | sort --out=a b | sort --compress-program=./x a | sort $FLAGS a | uniq a b | uniq *.txt | xxd -r -ps a b
find . -fprint a | find . -fprintf a %p | find . -fls a | find . $MORE | tree -o a | tree -R -H . | file -C -m a
awk '{print > "a"}' b | awk '{print > $1}' b | awk -f x.awk a | awk "$CODE" a | gawk -i inplace 1 a | gawk -o 1
sed 'w a' b | sed -e '/x/{p;W a' -e } b | sed 's/[/]/b/w a' b | sed 's/a/b/e' b | sed '1e make' b | sed -f x.sed a
sed ':x w a' b | sed "s/a/$X/" a | sed --in-pl d a | less -o a | less --log-file=a | less '+!make' a
base64 -o a b | man -P ./x ls
rg --pre ./x a | rg --pre=./x a | ag --pager ./x a | bat --pager ./x a | yq -s .a b | yq -i a | yq ea -i . a
./cat a | bin/ls | ./git status | ./env ls | ./x --version | deploy --version | PATH=. cat a | LD_PRELOAD=./x ls
uv run ls | flock a ls | strace -o a ls | /usr/bin/time -o a ls | script -c ls a | ls >& a | ls <> a
cp $BOTH | mv *.txt | ln -s /x/a | chmod $ARGS | apply_patch < a | gh extension-of-mine list
git diff --ext-diff | git show --textconv a | git cat-file --filters a | git grep -Ovim a | git diff $FLAGS
git -c diff.external=./x diff | git -c core.fsmonitor=./x status | GIT_EXTERNAL_DIFF=./x git diff
git ls-remote --upload-pack=./x . | git diff-tree --output a HEAD | git stash show --output=a | git reflog --output=a
git archive -o a HEAD | git config -f a b.c d | git push --dry-run | GIT_TRACE=/p/a git status
"""
ONLY_READ = r"""
sort -u -k2 a | uniq -c a | uniq --skip-fields 1 a | xxd -l 16 a | tree -L 2 | file a | less a | base64 -d a
sed -n '1,20p;$=' a | sed -E 's/(we)[/]\/e/w e/g' a | sed -n '/^we/,/e$/{/w/!p}' a | sed -e 1d -e 'y/we/ew/' a
sed '2i we' a | sed ':a;N;$!ba;s,\n, ,g' a | awk -F: '{print $1}' a | rg --pretty a | rg --pre-glob x a | yq .a b
/bin/cat a | cat "$FILE" | timeout 5 ls | bash -c ls | node --version | PAGER=cat git log | git archive HEAD
git -c color.ui=never diff --no-ext-diff --text | git diff -- "$FILE" | git grep -a x | git config -f a b.c
"""


def lines_of(table):
    return table.strip().replace("\n", " | ").split(" | ")


@pytest.mark.parametrize("line", lines_of(MAY_WRITE))
def test_what_can_write_is_never_said_to_only_read(line):
    assert not effects(line).reads_only


@pytest.mark.parametrize("line", lines_of(ONLY_READ))
def test_everyday_reading_is_known_as_such(line):
    assert effects(line).reads_only


def test_unknown_is_a_value():
    lines = ["./codemod.sh", "black .", "git pull", "cp a b", "git commit -m x"]
    assert [effects(line).writes_unknown for line in lines] == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("line", "paths"),
    [("head a", ["/p/a"]), ("awk 1 a", ["/p/a"]), ("git -C d show HEAD:a", ["/p/d/a"]), ("cut -d= -f1 a", [])],
)
def test_what_a_command_prints(line, paths):
    assert [read.path for read in effects(line).prints.reads] == paths


def test_a_search_is_the_same_from_a_shell_and_from_a_tool(tmp_path):
    call = SearchCall(name="search", pattern="key", path=str(tmp_path), glob="*.py", ignore_case=True)
    by_tool = effects_of_call(call, "/p", "/h").prints.search
    assert by_tool._replace(directory="/p") == effects(f"rg --hidden -i -g '*.py' key {tmp_path}").prints.search


def test_tool_calls():
    edits = (FileEdit("/p/a", "delete"), FileEdit("/p/b", moved_from="/p/a"), FileEdit("/p/~/c"))
    found = effects_of_call(EditCall(name="edit", edits=edits), "/p", "/h")
    assert changes(found) == ["Deletion remove /p/a", "Write move /p/b", "Write change /h/c"]
    assert effects_of_call(ReadCall(name="read", paths=("/p/a",)), "/p", "/h").reads_only
    mcp = OtherCall(name="files", mcp_tool="write_file", arguments={"path": "a"})
    assert changes(effects_of_call(mcp, "/p", "/h")) == ["Write change /p/a"]
    assert effects_of_call(OtherCall(name="new"), "/p", "/h").writes_unknown


def test_a_diff_may_quote_its_names():
    diff = '--- /dev/null\n+++ "b/\\350\\250\\255 \\"a\\".md"\n@@ -0,0 +1 @@\n'
    assert [edit.path for edit in read_diff(diff)] == ['設 "a".md']


def test_a_diff_may_have_times_and_crlf():
    diff = "--- a/設計 メモ.md\t2024-01-01\r\n+++ b/new.md\r\n@@ -1 +1 @@\r\n"
    assert [edit.path for edit in read_diff(diff)] == ["設計 メモ.md", "new.md"]
