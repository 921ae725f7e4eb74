import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from benchmarks.cards import label
from model.sentences import ADVICE, NO_TEXT, PAGE, REFUSALS, RUNS_OFF
from tests.pictures import saved, scene

BALL = saved(scene())
VERDICT = re.compile(r"^(?!Photo|Sending|Still|There is no|That |I can't reach).+\.$")

with_and_without_script = pytest.mark.parametrize("script", [True, False], ids=["script", "no-script"])

LISTEN = """() => {
  window.heard = [];
  const note = (change) => change.addedNodes.forEach((node) => heard.push(node.textContent));
  const region = document.querySelector("[role=status]");
  new MutationObserver((all) => all.forEach(note)).observe(region, { childList: true, subtree: true });
}"""


def pick(page, data=BALL, control="Choose photo"):
    page.get_by_label(control).set_input_files(
        {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": data}
    )


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    page.get_by_role("button", name="Ask", exact=True).click()


def expect_said(page, words):
    expect(page.get_by_role("status")).to_have_text(words)


def expect_answer(page, question, words=VERDICT):
    expect(page.get_by_role("heading", name=question)).to_be_visible()
    expect_said(page, words)


@with_and_without_script
@pytest.mark.parametrize("control", ["Take photo", "Choose photo"])
def test_an_answer_its_alternatives_and_a_follow_up(visit, script, control):
    page = visit(java_script_enabled=script)
    pick(page, control=control)
    ask(page, "What color is the <b>ball</b>?")
    expect_answer(page, "What color is the <b>ball</b>?")
    expect(page.get_by_role("listitem")).to_have_count(0)
    page.get_by_text("Other possible answers").click()
    expect(page.get_by_role("listitem")).to_have_text([re.compile(r"\w:\s+(under )?\d+%")] * 5)
    ask(page, "What does it say?")
    expect_answer(page, "What does it say?", f"I can't tell. {NO_TEXT}")


def test_only_take_photo_opens_the_camera(visit):
    page = visit()
    assert [page.get_by_label(name).get_attribute("capture") for name in ("Take photo", "Choose photo")] == [
        "environment",
        None,
    ]


def test_each_answer_is_announced_once_and_the_focus_stays(visit):
    page = visit()
    pick(page)
    expect_said(page, PAGE["photo_ready"])
    page.evaluate(LISTEN)
    for _ in range(2):
        ask(page, "")
        expect_answer(page, "What is this?")
    heard = [words for words in page.evaluate("heard") if words != PAGE["waiting"]]
    assert heard == [page.get_by_role("status").inner_text().strip()] * 2
    expect(page.get_by_role("button", name="Ask", exact=True)).to_be_focused()


def test_without_script_the_answer_takes_the_focus(visit):
    page = visit(java_script_enabled=False)
    pick(page)
    ask(page, "")
    expect(page.locator("[role=status] p")).to_be_focused()


@with_and_without_script
def test_a_problem_is_said_and_the_question_kept(visit, script):
    page = visit(java_script_enabled=script)
    ask(page, "Is it red?")
    expect_said(page, REFUSALS["no_photo"])
    expect(page.get_by_label("Your question")).to_have_value("Is it red?")


@with_and_without_script
def test_after_a_bad_file_the_photo_before_it_is_not_answered(visit, script):
    page = visit(java_script_enabled=script)
    pick(page)
    ask(page, "Is it red?")
    expect_answer(page, "Is it red?")
    pick(page, b"no photo")
    ask(page, "Is it red?")
    expect_said(page, REFUSALS["not_a_photo"])
    ask(page, "Is it red?")
    expect_said(page, REFUSALS["not_a_photo" if script else "no_photo"])
    expect(page.get_by_text("Other possible answers")).to_be_hidden()


def test_a_dark_photo_is_reported_before_any_question(visit):
    page = visit()
    pick(page, saved(Image.new("RGB", (64, 64))))
    expect_said(page, f"{ADVICE['dark']} {PAGE['ask_anyway']}")


def test_cut_off_text_is_reported_and_can_still_be_read_as_text(visit):
    page = visit()
    card = label(["<b>Dear neighbour</b>, your parcel is", "with us at the house next door to you"])
    pick(page, saved(card.crop((0, 0, 560, card.height))))
    expect_said(page, f"{RUNS_OFF['right']} {PAGE['ask_anyway']}")
    ask(page, "Read this")
    expect_answer(page, "Read this", re.compile('^Not sure of every word. It reads: "<b>Dear neighbour</b>'))


def test_a_photo_taken_offline_is_sent_with_the_question(visit):
    page = visit()
    page.context.set_offline(True)
    pick(page)
    expect_said(page, PAGE["offline"])
    page.context.set_offline(False)
    ask(page, "Is it red?")
    expect_answer(page, "Is it red?")


def test_an_expired_photo_is_sent_again(visit):
    page = visit()
    with page.expect_response("**/photos") as sent:
        pick(page)
    assert page.request.delete(f"{sent.value.url}/{sent.value.json()['id']}").status == 204
    ask(page, "Is it red?")
    expect_answer(page, "Is it red?")


def test_a_dropped_stream_is_resumed(visit):
    page = visit()
    page.route("**/events", lambda route: route.abort(), times=1)
    pick(page)
    ask(page, "Is it red?")
    expect_answer(page, "Is it red?")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_state_has_an_accessibility_violation(visit, scheme):
    page = visit(color_scheme=scheme)

    def check():
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    check()
    ask(page, "")
    expect_said(page, REFUSALS["no_photo"])
    check()
    pick(page)
    ask(page, "Is it red?")
    page.get_by_text("Other possible answers").click()
    expect_answer(page, "Is it red?")
    check()
