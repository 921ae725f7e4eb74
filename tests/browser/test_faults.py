"""Faults that other apps have shipped."""

import re

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from benchmarks.cards import font
from benchmarks.server import Client
from model.sentences import PAGE, REFUSALS
from tests.browser.phone import (
    BALL,
    ask,
    button,
    expect_answer,
    expect_said,
    heard,
    pick,
    with_answer,
    with_photo,
)
from tests.pictures import saved


def refuse(code, status=503):
    return lambda route: route.fulfill(
        status=status, json={"error": {"code": code, "message": REFUSALS[code]}}
    )


def test_only_the_camera_controls_open_the_camera(visit):
    page = visit()
    names = ("Take photo", "Choose photo", "Retake", "Add another page or side")
    assert [bool(page.get_by_label(name).get_attribute("capture")) for name in names] == [
        True,
        False,
        True,
        True,
    ]


def test_the_question_and_the_conversation_survive_a_killed_tab(visit):
    old = with_answer(visit())
    old.get_by_label("Your question").fill("Is it in da")
    page, url = old.context.new_page(), old.url
    old.close()
    page.goto(url)
    expect_answer(page, words=PAGE["restored"])
    expect(page.locator("article")).to_contain_text("Tomato Soup.")
    expect(page.get_by_label("Your question")).to_have_value("Is it in da")
    expect(page.get_by_role("img", name="Your photo")).to_be_visible()
    assert "Soup" not in page.evaluate("JSON.stringify(localStorage)")


def test_an_answer_that_was_on_its_way_is_announced_after_a_reload(visit):
    page = with_photo(visit())
    with page.expect_request("**/events"):
        button(page, "Describe").click()
    page.reload()
    expect_answer(page, "Describe", re.compile("Tomato Soup"))


def test_a_question_that_was_sent_is_not_kept_on_the_device(visit):
    page = with_photo(visit())
    page.route("**/api/v1/questions/**", lambda _: None)
    page.get_by_label("Your question").fill("Is this Marker's?")
    with page.expect_request("**/events"):
        page.keyboard.press("Enter")
    assert "Marker" not in page.evaluate("JSON.stringify(localStorage)")
    stream = 'event: failed\ndata: {"state": "failed", "spoken": "Send it again."}\n\n'
    page.route("**/events", lambda route: route.fulfill(body=stream, content_type="text/event-stream"))
    page.reload()
    expect(page.get_by_label("Your question")).to_have_value("Is this Marker's?")


def test_a_photo_lost_with_the_tab_is_announced_once(visit):
    page = visit()
    page.get_by_label("Your question").fill("Is it red?")
    with page.expect_file_chooser():
        page.get_by_label("Take photo").click()
    page.reload()
    expect_said(page, PAGE["photo_lost"])
    expect(page.get_by_label("Your question")).to_have_value("Is it red?")
    assert not page.evaluate("JSON.parse(localStorage['seesay:album']).awaited")


def test_the_conversation_goes_when_the_photo_expires(visit):
    page = with_answer(visit())
    button(page, "Repeat").focus()
    page.evaluate("() => { const now = Date.now; Date.now = () => now() + 31 * 60e3; }")
    expect_said(page, REFUSALS["photo_gone"])
    assert ("Soup" in page.content(), page.evaluate("localStorage.length")) == (False, 0)
    expect(page.get_by_label("Take photo")).to_be_focused()


@pytest.fixture(scope="module")
def huge():
    photo = Image.effect_noise((8000, 6000), 3).point(lambda level: level + 90)
    ImageDraw.Draw(photo).text((2000, 4000), "Batch 4471B keep refrigerated", 0, font(32))
    return saved(photo, quality=90)


WATCH_CANVASES = """
window.areas = [];
const draw = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (source, ...rest) {
  areas.push(this.canvas.width * this.canvas.height);
  if (!(window.broken && source instanceof Image)) draw.call(this, source, ...rest);
};
"""


@pytest.mark.parametrize(
    ("broken", "width"), [("false", 4163), ("true", 8000)], ids=["shrunk", "shrinking fails"]
)
def test_a_huge_photo_is_never_drawn_whole_and_its_small_print_is_read(visit, huge, broken, width):
    page = visit(before=f"window.broken = {broken};{WATCH_CANVASES}")
    with page.expect_response("**/photos") as sent:
        pick(page, huge)
    assert sent.value.json()["width"] == width
    assert max(page.evaluate("areas")) < 16.7e6
    button(page, "Read the text").click()
    expect_said(page, re.compile("Batch 4471B keep refrigerated"))


def test_each_answer_is_announced_once_and_whole_and_stays_as_text(visit):
    page = with_photo(visit())
    for count, name in enumerate(["What is this?", "What is this?", "Describe"], 1):
        button(page, name).click()
        expect(page.locator("article .others")).to_have_count(count)
        expect_said(page, page.locator("article .card").first.inner_text())
        expect(button(page, name)).to_be_focused()
    assert heard(page) == [PAGE["photo_ready"], *page.locator("article .card").all_inner_texts()[::-1]]
    assert page.locator("[role=status], [role=alert], [aria-live]").count() == 1


def test_the_focus_is_placed_when_the_picker_closes(visit):
    page = visit()
    page.get_by_label("Choose photo").dispatch_event("cancel")
    expect(page.get_by_label("Choose photo")).to_be_focused()
    page.get_by_label("Your question").fill("Is it red?")
    pick(page)
    expect(button(page, "Ask")).to_be_focused()
    assert page.locator(":disabled").count() == 0


# The stream opens and then says nothing, and the page's own timers are frozen with it.
DEAD_STREAM = """
window.EventSource = class extends EventTarget { close() {} constructor() { super(); self.following = 1; } };
window.setInterval = () => 0;
"""


def test_a_stream_that_ended_in_the_background_is_caught_up_on_return(visit, eventually):
    page = with_photo(visit(before=DEAD_STREAM))
    with page.expect_response("**/questions") as asked:
        button(page, "What is this?").click()
    result = f"{page.url}api/v1/questions/{asked.value.json()['id']}"
    eventually(lambda: page.request.get(result).json()["spoken"] and page.evaluate("window.following"))
    assert "Tomato Soup." not in heard(page)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect_answer(page)


def test_a_dropped_stream_is_resumed(visit):
    page = visit()
    page.route("**/events", lambda route: route.abort(), times=1)
    with_answer(page)


def test_an_answer_that_comes_in_the_background_is_said_on_return(visit):
    page = with_photo(visit())
    page.evaluate(
        "Object.defineProperty(document, 'hidden', { get: () => window.away }), (window.away = true)"
    )
    button(page, "What is this?").click()
    expect(page.locator("article .others")).to_have_count(1)
    assert "Tomato Soup." not in heard(page)
    page.evaluate("(window.away = false), document.dispatchEvent(new Event('visibilitychange'))")
    expect_answer(page)


def test_repeat_neither_stops_a_waiting_question_nor_passes_for_its_answer(visit):
    page = with_answer(visit())
    with page.expect_request("**/events"):
        button(page, "Describe").click()
    button(page, "Repeat").click()
    expect_answer(page, "Describe", re.compile("^Not sure"))
    assert heard(page).count("Tomato Soup.") == 1


def test_a_photo_deleted_while_it_is_sent_and_asked_about_is_not_sent_again(visit):
    page, held = visit(), []
    page.route("**/photos", lambda route: held.append(route))
    with page.expect_request("**/photos"):
        pick(page)
    button(page, "What is this?").click()
    button(page, "Delete this photo").click()
    with page.expect_response("**/photos") as sent:
        held[0].continue_()
    expect_said(page, PAGE["deleted"])
    assert (len(held), page.request.get(f"{sent.value.url}/{sent.value.json()['id']}").status) == (1, 404)


def test_a_photo_deleted_in_one_tab_goes_from_the_other(visit):
    first = with_answer(visit())
    second = first.context.new_page()
    second.goto(first.url)
    button(second, "Delete this photo").click()
    expect(first.locator("article")).to_have_count(0)


def test_an_upload_is_tried_again(visit):
    page = visit()
    page.route("**/photos", refuse("busy"), times=1)
    assert heard(with_photo(page)) == [PAGE["trying_again"], PAGE["photo_ready"]]


def test_a_photo_taken_offline_is_sent_when_the_connection_returns(visit):
    page = visit()
    page.context.set_offline(True)
    pick(page)
    expect_said(page, PAGE["offline"])
    page.context.set_offline(False)
    expect_said(page, PAGE["photo_ready"])


@pytest.mark.parametrize(
    ("fail", "words"),
    [
        (lambda route: route.abort(), PAGE["offline"]),
        (refuse("busy"), REFUSALS["busy"]),
        (refuse("photo_gone", 404), REFUSALS["photo_gone"]),
    ],
    ids=["offline", "busy", "expired"],
)
def test_trouble_is_said_and_the_question_kept(visit, fail, words):
    page = with_photo(visit())
    page.route("**/questions", fail)
    button(page, "Read the text").click()
    expect_said(page, words)
    expect(page.get_by_label("Your question")).to_have_value("Read the text")


def test_an_expired_photo_is_sent_again_if_the_page_still_has_it(visit):
    page = visit()
    with page.expect_response("**/photos") as sent:
        pick(page)
    assert page.request.delete(f"{sent.value.url}/{sent.value.json()['id']}").status == 204
    ask(page, "")
    expect_answer(page)


def test_with_no_worker_the_page_keeps_talking_until_it_gives_up(visit, serve_alone):
    page = visit(url=serve_alone(answer_seconds=5))
    pick(page)
    ask(page, "Is it red?")
    expect_said(page, REFUSALS["no_answer"])
    assert set(heard(page)[:-1]) == {PAGE["restarting"]}
    expect(page.get_by_label("Your question")).to_have_value("Is it red?")


def test_someone_who_waits_hears_their_place(visit, serve_alone):
    url = serve_alone()
    with Client(url) as other:
        other.upload(BALL), other.upload(BALL)
    page = visit(url=url)
    page.route("**/readyz", lambda route: route.fulfill(json={}))
    pick(page)
    ask(page, "")
    expect_said(page, PAGE["place"].format(3))


def test_a_delete_that_failed_is_tried_again(visit, eventually):
    page = visit()
    with page.expect_response("**/photos") as sent:
        pick(page)
    address = f"{sent.value.url}/{sent.value.json()['id']}"
    expect_said(page, PAGE["photo_ready"])
    page.context.set_offline(True)
    button(page, "Delete this photo").click()
    expect_said(page, PAGE["not_deleted"])
    page.context.set_offline(False)
    eventually(lambda: page.request.get(address).status == 404)
