import hashlib
import json

import pytest
from rich.cells import cell_len

from hookline.agents.claude.frontmatter import rule_paths
from tests.reports.stored import HOSTILE, in_terminal, is_inert


def loaded(world, *options):
    return [row for row in world.rows("instructions", *options) if row["status"] == "loaded"]


def causes(world):
    rows = world.rows("instructions", "--never")
    return {row["path"].removeprefix(f"{world.project}/"): row["cause"] for row in rows}


def test_the_hash_tells_versions_apart(world, stored):
    for session, text in (("a", "one"), ("b", "二")):
        world.write("CLAUDE.md", text)
        stored.load("CLAUDE.md", session=session)
    assert [row["hash"] for row in loaded(world)] == [
        hashlib.sha256(text.encode()).hexdigest() for text in ("one", "二")
    ]
    assert world.hookline("instructions").stdout.count("(changed)") == 1


def test_includes_are_a_tree_whatever_order_they_came_in(world, stored):
    stored.load("docs/deep.md", "include", parent_file_path=f"{world.project}/docs/規約.md")
    stored.load("docs/規約.md", "include", parent_file_path=f"{world.project}/CLAUDE.md")
    stored.load("CLAUDE.md")
    lines = world.hookline("instructions").stdout.splitlines()[1:4]
    assert [line[31:].rpartition("  ")[0].rstrip() for line in lines] == [
        "CLAUDE.md",
        "└ docs/規約.md",
        "  └ docs/deep.md",
    ]
    assert len({cell_len(line.rpartition("  ")[0]) for line in lines}) == 1


def test_it_says_what_came_back_after_compaction(world, stored):
    stored.load("CLAUDE.md")
    stored.load("src/CLAUDE.md", "nested_traversal")
    stored.event("SessionStart.compact")
    assert [row["reloaded"] for row in loaded(world)] == [None, None]
    stored.event("UserPromptSubmit")
    stored.load("CLAUDE.md", "compact")
    assert [(row["compactions"], row["reloaded"]) for row in loaded(world)] == [(0, True), (0, False), (1, None)]
    assert "Not loaded again after compaction 1: src/CLAUDE.md" in world.hookline("instructions").stdout


def test_sessions_and_files_can_be_chosen(world, stored):
    for session in "abc":
        stored.load("CLAUDE.md", session=session)
        stored.load(f"{session}/CLAUDE.md", session=session)
    assert [row["session"] for row in loaded(world, "--limit", "2")] == ["b", "b", "c", "c"]
    assert [row["session"] for row in loaded(world, "--limit", "1", "a/CLAUDE.md")] == ["a"]
    assert [row["session"] for row in loaded(world, "--session", "b")] == ["b", "b"]


def test_codexs_chain_is_inferred(world, stored):
    world.write(world.home / ".codex/AGENTS.md", "mine")
    for path in ("AGENTS.md", "a/AGENTS.md", "a/AGENTS.override.md", "a/b/c/AGENTS.md", "other/AGENTS.md"):
        world.write(path, "rules")
    stored.event("SessionStart", "codex", cwd="a/b")
    assert [(row["path"], row["scope"], row["inferred"]) for row in loaded(world)] == [
        (f"{world.home}/.codex/AGENTS.md", "User", True),
        (f"{world.project}/AGENTS.md", "Project", True),
        (f"{world.project}/a/AGENTS.override.md", "Project", True),
    ]
    assert causes(world) == {
        "a/AGENTS.md": "Codex reads AGENTS.override.md in its place.",
        "a/b/c/AGENTS.md": "Codex reads it only when it starts in a/b/c/ or below.",
        "other/AGENTS.md": "Codex reads it only when it starts in other/ or below.",
    }


def test_codex_stops_reading_at_its_limit(world, stored):
    world.write("AGENTS.md", "x" * 40_000)
    world.write("a/AGENTS.md", "lost")
    stored.event("SessionStart", "codex", cwd="a")
    assert [row["cut_to"] for row in loaded(world)] == [32_768]
    assert "project_doc_max_bytes" in causes(world)["a/AGENTS.md"]


def test_each_file_that_never_loaded_has_its_cause(world, stored):
    expected = {
        ".claude/rules/swift.md": ('---\npaths: ["**/*.swift"]\n---\nx', "No file matches its paths (**/*.swift)"),
        ".claude/rules/dot.md": ("---\npaths: ./src/**\n---\nx", "leading ./"),
        ".claude/rules/規約.md": ("\ufeff---\r\npaths:\r\n  - 'src/*.{ts,py}'\r\n---\r\nx", "No session has read"),
        ".claude/rules/old.md": ("x", "`claudeMdExcludes` in .claude/settings.json"),
        ".claude/rules/cursor.mdc": ("x", "end in .md"),
        ".claude/rules/empty.md": ("\n", "empty"),
        "src/CLAUDE.md": ("@notes.md", "a file under src/ is read"),
        "src/notes.md": ("x", "src/CLAUDE.md imports it, and has never loaded"),
        "lib/claude.md": ("x", "must be CLAUDE.md"),
        "AGENTS.md": ("x", "Claude Code reads CLAUDE.md instead"),
    }
    for path, (text, _) in expected.items():
        world.write(path, text)
    world.write("src/app.py", "")
    world.write("CLAUDE.md", "Read @docs/gone.md but not `@docs/code.md` or me@example.md")
    world.write(".claude/settings.json", json.dumps({"claudeMdExcludes": ["**/old.md", ".claude/rules/swift.md"]}))
    stored.event("SessionStart.startup", after=4000)
    stored.load("CLAUDE.md")
    found = causes(world)
    assert "no such file" in found.pop("docs/gone.md")
    assert found.keys() == expected.keys()
    assert [path for path, (_, cause) in expected.items() if cause not in found[path]] == []


def test_a_load_in_another_worktree_or_through_a_link_counts(world, stored):
    world.commit({"AGENTS.md": "x"})
    (world.project / "CLAUDE.md").symlink_to("AGENTS.md")
    assert causes(world).keys() == {"AGENTS.md", "CLAUDE.md"}
    tree = world.worktree()
    stored.load(tree / "AGENTS.md", cwd=tree)
    assert causes(world) == {}


def test_odd_names_stay_text_within_80_columns(world, stored):
    stored.load(f"{HOSTILE}.md", "path_glob_match", globs=[HOSTILE], trigger_file_path="長い名前" * 20)
    world.write(".claude/rules/\x1b[2J" + "規約" * 30 + ".md", "x")
    shown = in_terminal(world, "instructions")
    assert is_inert(shown) and is_inert(world.hookline("instructions").stdout)
    assert "Never loaded" in shown and max(map(cell_len, shown.splitlines())) <= 80


@pytest.mark.parametrize(
    ("header", "globs"),
    [
        ('paths:\n  - "a/**" # why\n\n  - b\nother: c', ["a/**", "b"]),
        ("paths:\n- a\n- b", ["a", "b"]),
        ("paths: [\n  'a',\n  \"[bc].py\"\n]", ["a", "[bc].py"]),
        ("paths: lib/**, **/*.{ts,tsx}", ["lib/**", "**/*.ts", "**/*.tsx"]),
        ("globs: a", []),
    ],
)
def test_the_forms_of_paths(header, globs):
    assert rule_paths(f"---\n{header}\n---\npaths: body\n") == globs
