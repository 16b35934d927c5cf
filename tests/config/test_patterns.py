import pytest

from hookline.config import effective_config
from hookline.env.watch import watch_paths
from hookline.history.settings import HistorySettings
from hookline.patterns import folders_matching, gitignore_matcher, matcher
from tests.support.session import Session, rule


@pytest.mark.parametrize(
    ("patterns", "matched", "unmatched"),
    [
        (["*.{js,ts}"], ["a.js", "src/設計 書.ts"], ["a.py", "a.jsts"]),
        (["*.{js, ts}"], ["a.js", "a.ts"], ["a.py"]),
        (["{src,lib/{a,b}}/**"], ["src/x", "lib/b/x"], ["lib/c/x", "x/src/y"]),
        (["*.ts{,x}", "!*.{test,spec}.ts"], ["a.ts", "a.tsx"], ["a.test.ts", "a.spec.ts"]),
        (["{./a,b/}"], ["a", "x/b/c"], ["x/a", "b"]),
        (["v{1..3}/"], ["v2/a"], ["v4/a"]),
        (["{{cookiecutter.name}}/"], ["{{cookiecutter.name}}/a"], ["cookiecutter.name/a", "{cookiecutter.name}/a"]),
        (["{{c.name}}/*.{js,ts}"], ["{{c.name}}/a.ts"], ["c.name/a.ts"]),
        (["{{n.replace('-', '_')}}/"], ["{{n.replace('-', '_')}}/a"], ["n/a"]),
        ([r"\{a,b\}.txt"], ["{a,b}.txt"], ["a.txt"]),
        ([r"{a\,b,\*}"], ["a,b", "*"], ["a", "b"]),
        (["x", "{#a,!x}"], ["#a", "!x", "x"], ["a"]),
        (["a{b"], ["a{b"], ["ab"]),
    ],
)
def test_braces(patterns, matched, unmatched):
    assert list(filter(matcher(tuple(patterns)), matched + unmatched)) == matched


def test_braces_are_text_in_a_real_gitignore():
    assert not gitignore_matcher(("*.{js,ts}",))("a.js")


def test_the_folders_of_a_dir(tmp_path):
    for name in ("api", "web", "docs", "{a,b}"):
        (tmp_path / name).mkdir()
    assert folders_matching("{web,api,none}", str(tmp_path)) == [f"{tmp_path}/api", f"{tmp_path}/web"]
    assert folders_matching(r"\{a,b\}/", str(tmp_path)) == [f"{tmp_path}/{{a,b}}"]
    assert folders_matching("", str(tmp_path)) == [str(tmp_path)]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"paths": "{a,b}" * 40}, "limit of 256"),
        ({"paths": "{1..99999999999}"}, "limit of 256"),
        ({"dir": "{a,..}"}, "inside the repository"),
    ],
)
def test_bad_braces_are_refused(world, keys, words):
    world.write("hookline.toml", rule(on="edit", run="true", **keys))
    assert words in world.hookline("trust", "--check", check=False).stderr


def test_braces_in_paths_and_dir(world, agent):
    world.init(rule(on="edit", dir="{api,web}", paths="*.{js,ts}", run="echo saw {files}; false"))
    session = Session(world, agent)
    assert "saw a.ts" in session.edit("web/a.ts", "x").context
    assert session.edit("web/a.py", "x").stdout == session.edit("docs/a.ts", "x").stdout == ""


def test_braces_in_protect_and_secrets(world):
    world.commit({"conf/prod/a.yml": "", "keys/b.dat": "", "c.txt": ""})
    world.write(world.home / "notes.txt", "")
    world.init('[guard]\nprotect = ["conf/{prod,stage}/**", "{~/notes.txt,*.lock}"]\nsecrets = "keys/*.{dat,bin}"\n')
    for command in ("echo x > conf/prod/a.yml", "rm -r conf", "echo x > uv.lock", "cat keys/b.dat"):
        assert world.before_shell(command).decision != "pass", command
    assert "hookline.toml" in world.before_shell("echo x >> ~/notes.txt").reason
    assert world.before_shell("echo x > conf/dev.yml; cat c.txt").decision == "pass"


@pytest.mark.parametrize("record", ["NEWS.md", "ignored/NOTES.md", "../home/log.md"])
def test_braces_in_require_change(world, record):
    world.commit({".gitignore": "ignored/\n"})
    world.write(record, "")
    world.init(rule(on="stop", paths="*.py", require_change=["{CHANGES,NEWS}.md", "{ignored/NOTES,~/log}.md"]))
    session = Session(world)
    session.edit("a.py", "x")
    assert session.stop().decision == "block"
    session.script(f"echo entry >> {record}")
    assert session.stop(stop_hook_active=True).stdout == ""


def test_braces_in_exclude(world):
    world.init('[history]\nexclude = "*.{bin,iso}"\n')
    settings = HistorySettings.of(effective_config(world.places, str(world.project)))
    assert settings.excludes("a/b.iso") and not settings.excludes("a/b.txt")


def test_braces_in_watch_paths(world):
    world.commit({"api/a": "", "web/a": ""})
    world.init("[env]\nenabled = false\n" + rule(on="change", dir="{api,web}", paths="c.{json,yml}", run="true"))
    watched = watch_paths(effective_config(world.places, str(world.project)), str(world.project))
    assert watched == tuple(f"{world.project}/{at}/c.{end}" for at in ("api", "web") for end in ("json", "yml"))


def test_trust_and_status_mention_what_matches_nothing(world):
    world.commit({".gitignore": "dist/\n.env\n", "src/a.js": "", "web/b.ts": "", "か\u3099.md": ""})
    for path in ("dist/deep/x.js", ".env", "new.txt"):
        world.write(path, "")
    fine = ["*.{js,jsx}", "src/", "dist/**/*.js", ".env", "/new.txt", "が.md", "!none", "~/none", "src/[ab].js"]
    config = (
        '[guard]\nprotect = "uv.lock"\n'
        + rule("fine", on="edit", paths=fine, run="true")
        + rule("typo", on="edit", paths=["scr/**", "src/**/*.{py,pyi}"], run="true")
        + rule("inside", on="edit", dir="web", paths=["*.ts", "web/*.ts"], run="true")
        + rule("nowhere", on="edit", dir="packages/*", paths="*.ts", run="true")
        + rule("off", on="edit", paths="none", run="true", enabled=False)
    )
    outputs = [world.init(config), *(world.hookline(*args) for args in (["trust"], ["trust", "--check"], ["status"]))]
    for done in outputs:
        named = [
            line.split('"')[-2 - 2 * ("dir =" in line)] for line in done.stdout.splitlines() if "matches no" in line
        ]
        assert named == ["uv.lock", "scr/**", "src/**/*.{py,pyi}", "web/*.ts", "packages/*"]


def test_trust_and_status_mention_a_file_in_a_subfolder(world):
    world.commit({".gitignore": "node_modules/\n", "web/hookline.toml": ""})
    world.write("node_modules/x/hookline.toml", "")
    without_root_file = world.hookline("trust", cwd="web", check=False)
    world.init()
    for done in (without_root_file, world.hookline("trust"), world.hookline("status")):
        assert "ignores web/hookline.toml." in done.stdout and 'dir = "web"' in done.stdout
