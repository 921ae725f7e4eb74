"""Suggestions, the further tools, kept photos and feedback."""

import re

from playwright.sync_api import expect

from model import sentences
from model.retraining.donations import Donations
from model.sentences import PAGE
from model.settings import Settings
from tests.browser.phone import BALL, button, expect_answer, expect_said, with_answer, with_photo
from tests.browser.test_accessibility import check


def follow(page, link):
    if link == "Your photos":
        page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name=link).click()
    return page


def keep(page):
    button(follow(page, "More with this photo"), "Keep this photo").click()
    expect_said(page, PAGE["kept"])
    follow(page, "Back to your questions")


def find(page, answer):
    page.get_by_label("Its answer").fill(answer)
    button(page, "Find the photo").click()


def test_only_the_suggestions_are_on_the_main_page(visit):
    page = with_photo(visit())
    suggested = page.get_by_role("group", name="You could also ask").get_by_role("button")
    expect(suggested).to_have_count(3)
    expect(button(page, "Keep this photo")).to_be_hidden()
    suggested.first.click()
    expect(page.get_by_role("heading", name=suggested.first.text_content())).to_be_visible()
    button(page, "Delete this photo").click()
    expect(suggested).to_have_count(0)


def test_which_of_these_and_jeopardy(visit):
    page = follow(with_photo(visit()), "More with this photo")
    expect(page.get_by_role("heading", name="More with this photo")).to_be_focused()
    page.get_by_label("An answer").fill("2")
    button(page, "Find its questions").click()
    expect_said(page, re.compile("^Not sure.* How many"))
    expect(page.get_by_role("listitem")).to_have_count(5)
    check(page)
    page.get_by_label("Your options").fill("beans, <b>rice</b>, or tomato soup")
    button(page, "Rank them").click()
    title = "What is this? Which of these: beans, <b>rice</b>, tomato soup?"
    expect_answer(page, title, re.compile(re.escape(sentences.likeliest("tomato soup"))))
    expect(page.get_by_role("listitem")).to_have_count(3)
    page.reload()
    expect(page.get_by_role("heading", name=title)).to_be_visible()


def test_a_kept_photo_is_found_by_its_answers_or_its_look(visit):
    page = with_answer(visit())
    keep(page)
    keep(with_photo(page, BALL))
    button(page, "Delete this photo").click()
    expect_said(page, f"{PAGE['deleted']} {PAGE['kept_stays']}")
    sent = []
    page.on("request", lambda request: request.post_data_buffer and sent.append(request.url))
    first = follow(page, "Your photos").get_by_role("article").first
    find(page, "soups")
    expect_said(page, PAGE["found_by_words"].format(1))
    expect(first).to_contain_text("Tomato Soup.")
    check(page)
    find(page, "frisbee")
    expect_said(page, PAGE["found_by_look"])
    expect(first).to_contain_text(PAGE["no_answers"])
    assert all(url.endswith("/searches") for url in sent)
    page.context.set_offline(True)
    find(page, "tomato")
    expect_said(page, PAGE["found_by_words"].format(1))
    page.context.set_offline(False)
    first.get_by_role("button").click()
    expect_said(page, PAGE["removed"])
    page.reload()
    expect(page.get_by_role("article")).to_have_count(1)


def test_a_count_finds_a_kept_photo_only_with_its_question(visit):
    page = with_answer(visit())
    page.get_by_text("Was this right?").click()
    page.get_by_label("Wrong", exact=True).check()
    page.get_by_label("The right answer").fill("2")
    button(page, "Send").click()
    expect_said(page, PAGE["marked"])
    keep(page)
    follow(page, "Your photos")
    for question, said in (("How many dogs?", "found_by_look"), ("What is this?", "found_by_words")):
        page.locator("#question").fill(question)
        find(page, "2")
        expect_said(page, PAGE[said].format(1))


def test_a_photo_kept_under_another_model_is_updated_only_when_asked(visit):
    page = with_photo(visit(), BALL)
    page.route("**/vector", lambda route: route.fulfill(json={"model": "older", "vector": [1]}), times=1)
    keep(page)
    find(follow(page, "Your photos"), "frisbee")
    expect_said(page, PAGE["not_found"])
    button(page, "Update the search").click()
    expect_said(page, PAGE["refreshed"])
    find(page, "frisbee")
    expect_said(page, PAGE["found_by_look"])


def test_a_photo_is_donated_only_by_choice_and_can_be_withdrawn(visit, home):
    page, donations = with_answer(visit()), Donations(Settings(home=home))
    keep(page)
    page.get_by_text("Was this right?").click()
    page.get_by_label("Wrong", exact=True).check()
    page.get_by_label("The right answer").fill("gazpacho")
    button(page, "Send").click()
    expect_said(page, PAGE["marked"])
    assert donations.all() == []
    page.get_by_label("Donate this photo").check()
    button(page, "Send").click()
    expect_said(page, PAGE["donated"])
    check(page)
    assert [(each.question, each.answer) for each in donations.all()] == [("What is this?", "gazpacho")]
    find(follow(page, "Your photos"), "tomato")
    expect_said(page, PAGE["found_by_look"])
    page.get_by_role("button", name="Withdraw this donation").click()
    expect_said(page, PAGE["withdrawn"])
    assert donations.all() == []
