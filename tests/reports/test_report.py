import json
import re
import shutil
from datetime import UTC, datetime

import pytest

from hookline.model.answer import Answer, RuleResult
from hookline.model.change import Evidence
from hookline.storage.touches import Touch
from tests.reports.stored import HOSTILE
from tests.transcripts.made import Claude

RULES = """
[[rule]]
name = "tone"
on = "prompt"
say = "x"

[[rule]]
name = "unused"
on = "push"
run = "true"
"""


@pytest.fixture
def report(world, stored):
    world.init(RULES)
    world.write("CLAUDE.md", "x")
    stored.event("UserPromptSubmit", firings=[RuleResult("tone", Answer(context="x"))])
    stored.load("CLAUDE.md")
    stored.event("SessionStart", "codex", session="second")
    stored.call("grep 設計 docs")
    stored.event("Stop", "codex", session="second")
    stored.blocked(f"echo '{HOSTILE}'", HOSTILE)
    root = str(world.project)
    touch = Touch("second", f"{root}/<b>名前\x1b.py", stored.time, "codex", root, root, "a", "b", 2, HOSTILE)
    stored.journal.write(("touches", touch._asdict()))
    start = datetime.fromtimestamp(stored.time + 5, UTC)
    Claude(world.project, "session-1", start).prompt().blocks(3, f"Tidy up. {HOSTILE}").save_in(world.home)
    world.hookline("report", "--output", world.home / "report.html")
    return world.home / "report.html"


def test_the_page_holds_the_sessions_and_nothing_from_outside(report):
    html = report.read_text()
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])
    assert [lane["session"] for lane in data["lanes"]] == ["session-1", "second"]
    assert [item["kind"] for item in data["items"]] == ["prompt", "load", "other", "call", "other", "block", "loop"]
    assert "unused" in html.partition("Never fired")[2]
    assert not re.search(r"https?:|<img|<b>名前|\x1b|\u202e", html)
    assert report.stat().st_mode & 0o777 == 0o600


def test_a_limit_is_said_on_the_page(world, stored):
    for command in ("first", "second"):
        stored.call(f"echo {command}")
    html = world.hookline("report", "--output", "-", "--limit", "1").stdout
    assert "only the last 1 row." in html and "echo second" in html and "echo first" not in html


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if the page throws, complains, shows a dialog or asks for anything."""
    trouble = []
    with browser.new_context(viewport={"width": 1200, "height": 900}, offline=True) as context:

        def visit(path):
            page = context.new_page()
            for happening in ("pageerror", "dialog"):
                page.on(happening, lambda what: trouble.append(what))
            page.on("console", lambda message: message.type == "error" and trouble.append(message))
            page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request))
            page.goto(path.as_uri())
            return page

        yield visit
    assert trouble == []


def names(page):
    return page.locator(".row b").all_inner_texts()


def pixel(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate("[...document.querySelector('canvas').getContext('2d').getImageData(2, 2, 1, 1).data]")[:3]


@pytest.mark.browser
def test_a_click_on_a_mark_shows_its_detail(visit, report):
    page = visit(report)
    assert "Tidy up." in page.inner_text("#detail") and "forced" in page.inner_text("#detail")
    pixel(page)
    x, y = page.evaluate("""() => {
        const canvas = document.querySelector("canvas");
        const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const at = data.findIndex((red, at) => red === 0xd2 && data[at + 1] === 0x1f && data[at + 2] === 0x3c) / 4;
        return [at % width, Math.floor(at / width)];
    }""")
    page.click("canvas", position={"x": x, "y": y + 5})
    detail = page.inner_text("#detail")
    assert "guard" in detail and r"echo '<img src=x onerror=alert(1)></script><!-- [red]\x1b]0;title" in detail
    assert page.locator("img").count() == 0
    assert page.inner_text("#files code") == r"<b>名前\x1b.py"


@pytest.mark.browser
def test_search_and_filters(visit, report):
    page = visit(report)
    page.keyboard.press("/")
    page.keyboard.type("設計")
    assert names(page) == ["Bash"] and page.inner_text("#matches") == "1 of 7"
    assert not page.is_visible("#files code")
    page.fill("#search", "")
    page.select_option("#who", "codex")
    assert names(page) == ["SessionStart", "Stop"]
    page.select_option("#who", "")
    page.click("[data-kind=other]")
    assert len(names(page)) == 5
    page.click("[data-rule=tone]")
    assert names(page) == ["UserPromptSubmit"]


@pytest.mark.browser
def test_a_call_shows_its_changed_files_and_is_found_by_them(visit, world, stored):
    names_and_contents = (("docs/メモ.md", "a", ""), ("app.py", "a", "b"), ("<img src=x>\x1b.txt", "", "c"))
    stored.call("./tidy.sh", changes=[stored.change(*each) for each in names_and_contents])
    stored.call("make test", changes=[stored.change(f"out/{n}", "", "a", Evidence.TEST_RUN) for n in range(101)])
    stored.call("ls")
    world.hookline("report", "--output", world.home / "changes.html")
    page = visit(world.home / "changes.html")
    assert page.locator(".row small").all_inner_texts() == ["3 files", "101 files"]
    for words in ("メモ", "deleted"):
        page.fill("#search", words)
        assert page.locator(".row code").all_inner_texts() == ["./tidy.sh"]
    assert page.locator(".changes li span").all_inner_texts() == ["deleted", "changed", "added"]
    assert page.locator(".changes li code").all_inner_texts() == ["docs/メモ.md", "app.py", r"<img src=x>\x1b.txt"]
    assert page.inner_text(".undo") == "hookline undo --id 7" and page.locator(".changes .muted").count() == 0
    page.fill("#search", "out/5")
    assert "And 1 file more." in page.inner_text(".changes") and "may have made" in page.inner_text(".changes")
    page.fill("#search", "")
    page.press("#list", "End")
    assert page.locator(".changes").count() == 0


@pytest.mark.browser
def test_the_keyboard_reaches_every_event(visit, report):
    page = visit(report)
    for _ in range(7):
        page.keyboard.press("Tab")
    seen = []
    for key in ("Home", "ArrowRight", "ArrowDown", "End"):
        page.keyboard.press(key)
        seen.append(page.inner_text("#detail h3").split()[0])
    assert seen == ["UserPromptSubmit", "InstructionsLoaded", "SessionStart", "Stop"]
    before = page.locator("canvas").screenshot()
    page.keyboard.press("+")
    assert page.locator("canvas").screenshot() != before


@pytest.mark.browser
def test_light_dark_and_narrow(visit, report):
    page = visit(report)
    assert min(pixel(page)) > 200
    page.emulate_media(color_scheme="dark")
    assert max(pixel(page)) < 60
    page.click("#theme")
    assert min(pixel(page)) > 200
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.browser
def test_an_empty_journal_makes_a_working_page(visit, world):
    world.hookline("report", "--output", world.home / "empty.html")
    assert "No event has been recorded" in visit(world.home / "empty.html").inner_text("header")


@pytest.mark.browser
def test_only_the_rows_in_view_are_in_the_page(visit, world, stored):
    for number in range(400):
        stored.call(f"step {number}", session=f"session-{number // 10}", after=1000 if number % 50 == 0 else 1)
    world.hookline("report", "--output", world.home / "long.html")
    page = visit(world.home / "long.html")
    page.press("#list", "End")
    assert "step 399" in page.inner_text("[aria-selected=true]") and len(names(page)) < 30
    assert page.evaluate("document.querySelector('#lanes').scrollTop") > 1000
