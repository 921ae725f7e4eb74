"""What a person does with the page, and what they hear from it."""

import re

from playwright.sync_api import expect

from benchmarks.cards import label, photographed
from model.sentences import PAGE
from tests.pictures import saved, scene

BALL = saved(scene())
SOUP = saved(photographed(label(["Tomato Soup"])))

# Notes each thing that is put into the live region.
LISTEN = """
window.heard = [];
new MutationObserver((changes) => {
  for (const { target, addedNodes } of changes) {
    if (target.id === "spoken") for (const node of addedNodes) heard.push(node.textContent);
  }
}).observe(document, { childList: true, subtree: true });
"""
REMINDERS = [PAGE[name] for name in ("waiting", "sending", "transcribing")]


def as_file(data):
    return {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": data}


def pick(page, data=SOUP, control="Choose photo"):
    page.get_by_label(control, exact=True).set_input_files(as_file(data))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    button(page, "Ask").click()


def heard(page):
    return [words for words in page.evaluate("heard") if words not in REMINDERS]


def expect_said(page, words):
    expect(page.get_by_role("status")).to_have_text(words)


def expect_answer(page, question="What is this?", words="Tomato Soup."):
    expect(page.get_by_role("heading", name=question, exact=True).first).to_be_visible()
    expect_said(page, words)


def with_photo(page, data=SOUP):
    pick(page, data)
    expect_said(page, re.compile(PAGE["photo_ready"]))
    return page


def with_answer(page):
    button(with_photo(page), "What is this?").click()
    expect_answer(page)
    return page


def choose(page, **settings):
    page.get_by_text("Settings", exact=True).click()
    for name, value in settings.items():
        control = page.locator(f"#settings [name={name}]")
        control.set_checked(value) if isinstance(value, bool) else control.select_option(value)
