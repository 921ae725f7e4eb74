import gzip
import json
import os
import re
import shutil
import subprocess
import sys

import psutil
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from app import ROOT
from benchmarks.cards import label, photographed
from model.sentences import PAGE, REFUSALS
from tests.browser.phone import ask, button, choose, expect_said, with_answer, with_photo
from tests.browser.test_devices import FAKE
from tests.pictures import LETTER, saved

RULES = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag2aaa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"],
    "resultTypes": ["violations"],
}
SMALL_TARGETS = """[...document.querySelectorAll("a, button, input, select, summary")]
  .filter((control) => control.checkVisibility())
  .filter((control) => Math.min(control.offsetWidth, control.offsetHeight) < 48)
  .map((control) => control.outerHTML)"""


def check(page):
    results = Axe().run(page, options=RULES)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(SMALL_TARGETS) == []


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ({"color_scheme": "light"}, {}),
        ({"color_scheme": "dark"}, {"size": "200"}),
        ({"forced_colors": "active"}, {}),
        ({}, {"contrast": True, "size": "200"}),
    ],
    ids=["light", "dark at 200%", "forced colours", "high contrast at 200%"],
)
def test_no_state_has_a_violation(visit, serve_alone, options, settings):
    page = visit(FAKE, **options)
    check(page)
    choose(page, **settings)
    ask(page, "")
    expect_said(page, REFUSALS["no_photo"])
    check(page)
    button(page, "Viewfinder").click()
    expect(button(page, "Take it now")).to_be_visible()
    check(page)
    with_answer(page).get_by_text("Other possible answers").click()
    page.evaluate("document.getElementById('naming').hidden = false")
    check(page)
    with_photo(page, saved(photographed(label(LETTER, 22))))
    for count, question in enumerate(["Read the text", "What is the price?", "Is it a letter?"], 1):
        ask(page, question)
        expect(page.locator("article .others")).to_have_count(count)
    check(page)
    page.get_by_role("link", name="Help").click()
    check(page)
    page.goto(serve_alone(access="code"))
    page.get_by_label("Access code").fill("1")
    button(page, "Open Seesay").click()
    expect(page.get_by_text(REFUSALS["wrong_code"])).to_be_visible()
    check(page)


def test_the_first_load_is_small_and_all_our_own(visit, server):
    page, loaded = visit(url="about:blank"), []
    page.on("response", lambda response: loaded.append(response))
    page.goto(server.url, wait_until="networkidle")
    assert all(response.url.startswith(server.url) for response in loaded)
    assert sum(len(gzip.compress(response.body())) for response in loaded) <= 60_000


@pytest.mark.skipif(not all(map(shutil.which, ["orca", "xvfb-run", "dbus-run-session"])), reason="needs Orca")
def test_orca_says_each_thing_once_and_in_order(server, tmp_path):
    if any(process.info["name"] == "orca" for process in psutil.process_iter(["name"])):
        pytest.skip("Orca is in use here, and allows no second copy")
    command = [
        "xvfb-run",
        "-a",
        "dbus-run-session",
        sys.executable,
        "-m",
        "tests.browser.orca",
        server.url,
        tmp_path,
    ]
    variables = os.environ | {"ACCESSIBILITY_ENABLED": "1", "XDG_RUNTIME_DIR": str(tmp_path)}
    with (tmp_path / "output").open("w+") as output:
        ended = subprocess.run(command, env=variables, cwd=ROOT, stdout=output, stderr=output, timeout=300)
    assert ended.returncode == 0, (tmp_path / "output").read_text()[-3000:]
    said = json.loads((tmp_path / "said.json").read_text())
    wanted = "|".join(
        map(
            re.escape,
            ["Take photo", "What is this?", PAGE["photo_ready"], "Tomato Soup.", "Read the text", "It reads"],
        )
    )
    assert [match[0] for words in said if (match := re.match(wanted, words))] == [
        "Take photo",
        "What is this?",
        PAGE["photo_ready"],
        "Tomato Soup.",
        "Tomato Soup.",
        "Read the text",
        "It reads",
    ], said
