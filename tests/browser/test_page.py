"""The everyday journeys."""

import base64
import re

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from app.keys import read_keys
from benchmarks.cards import label, photographed
from model.sentences import ADVICE, PAGE, REFUSALS, RUNS_OFF
from model.settings import Settings
from tests.browser.phone import (
    SOUP,
    ask,
    button,
    choose,
    expect_answer,
    expect_said,
    heard,
    pick,
    with_answer,
    with_photo,
)
from tests.pictures import LETTER, saved

with_and_without_script = pytest.mark.parametrize("script", [True, False], ids=["script", "no-script"])

FILE = f"""new File([Uint8Array.from(atob("{base64.b64encode(SOUP).decode()}"), (sign) => sign.charCodeAt())],
  "soup.jpg", {{ type: "image/jpeg" }})"""


@with_and_without_script
@pytest.mark.parametrize("control", ["Take photo", "Choose photo"])
def test_an_answer_its_alternatives_and_a_follow_up(visit, script, control):
    page = visit(java_script_enabled=script)
    pick(page, control=control)
    ask(page, "What is <b>this</b>?")
    expect_answer(page, "What is <b>this</b>?", re.compile("Soup"))
    expect(page.get_by_role("listitem")).to_have_count(0)
    page.get_by_text("Other possible answers").click()
    expect(page.get_by_role("listitem")).to_have_text([re.compile(r"\w:\s+(under )?\d+%")] * 5)
    ask(page, "What does it say?")
    expect_answer(page, "What does it say?", 'It reads: "Tomato Soup".')
    expect(page.get_by_label("Your question")).to_have_value("")


def test_by_keyboard_an_answer_is_two_presses_away(visit):
    page = visit()
    take = page.get_by_label("Take photo", exact=True)
    # Playwright starts to catch file choosers only some time after it is asked, so the click is caught here.
    take.evaluate("input => input.onclick = (click) => { input.dataset.opened = 1; click.preventDefault(); }")
    for _ in range(2):
        page.keyboard.press("Tab")
    expect(take).to_be_focused()
    page.keyboard.press("Space")
    expect(take).to_have_attribute("data-opened", "1")
    pick(page, control="Take photo")
    expect(button(page, "What is this?")).to_be_focused()
    page.keyboard.press("Enter")
    expect_answer(page)


def test_each_quick_question_gets_a_heading_newest_first(visit):
    page = with_photo(visit())
    names = ["What is this?", "Read the text", "Describe", "What colour?"]
    for count, name in enumerate(names, 1):
        button(page, name).tap()
        expect(page.locator("article .others")).to_have_count(count)
    expect(page.locator("article").get_by_role("heading")).to_have_text(names[::-1])


@pytest.mark.parametrize(
    "event",
    [
        "new ClipboardEvent('paste', { clipboardData: data, cancelable: true })",
        "new DragEvent('drop', { dataTransfer: data, cancelable: true })",
    ],
    ids=["paste", "drop"],
)
def test_a_photo_can_be_pasted_or_dropped(visit, event):
    page = visit()
    page.evaluate(
        f"() => {{ const data = new DataTransfer(); data.items.add({FILE});"
        f"document.dispatchEvent({event}); }}"
    )
    ask(page, "")
    expect_answer(page)


@pytest.mark.parametrize("workers", ["allow", "block"])
def test_a_photo_can_be_shared_to_the_app(visit, workers):
    page = visit(service_workers=workers)
    target = page.request.get(f"{page.url}manifest.webmanifest").json()["share_target"]
    if workers == "allow":
        page.evaluate("navigator.serviceWorker.ready.then(() => {})")
        page.reload()
    with page.expect_navigation():
        page.evaluate(
            f"""({{ action, method, enctype, params }}) => {{
              const form = Object.assign(document.createElement("form"), {{ action, method, enctype }});
              const input = Object.assign(document.createElement("input"), {{ type: "file" }});
              input.name = params.files[0].name;
              const data = new DataTransfer();
              data.items.add({FILE});
              input.files = data.files;
              form.append(input);
              document.body.append(form);
              form.submit();
            }}""",
            target,
        )
    expect_said(page, PAGE["photo_ready"] if workers == "allow" else "Tomato Soup.")
    button(page, "Read the text").click()
    expect_answer(page, "Read the text", 'It reads: "Tomato Soup".')


def test_the_installed_app_opens_offline_and_caches_nothing_private(visit, eventually):
    page = with_answer(visit(service_workers="allow"))
    assert page.context.new_cdp_session(page).send("Page.getAppManifest")["errors"] == []
    cached = "caches.open('seesay').then((cache) => cache.keys())"
    cached += ".then((all) => all.map((r) => new URL(r.url).pathname))"
    eventually(lambda: {"/", "/static/page.js", "/static/voice.js"} <= set(page.evaluate(cached)))
    assert all(path == "/" or path.startswith("/static/") for path in page.evaluate(cached))
    page.context.set_offline(True)
    page.reload()
    expect_said(page, PAGE["offline"])


def test_repeat_and_copy(visit):
    page = with_answer(visit(permissions=["clipboard-read", "clipboard-write"]))
    button(page, "Repeat").click()
    expect_said(page, "Tomato Soup.")
    button(page, "Copy").click()
    expect_said(page, PAGE["copied"])
    assert heard(page)[-3:] == ["Tomato Soup.", "Tomato Soup.", PAGE["copied"]]
    assert page.evaluate("navigator.clipboard.readText()") == "Tomato Soup."


def test_stop_ends_the_work_on_the_server(visit):
    page = with_photo(visit())
    with page.expect_request("**/events"):
        button(page, "Describe").click()
    with page.expect_response(lambda response: response.request.method == "DELETE") as stopping:
        button(page, "Stop").click()
    expect_said(page, PAGE["stopped"])
    assert page.request.get(stopping.value.url).json()["spoken"] == PAGE["stopped"]
    expect(page.locator("article")).to_have_count(0)


def test_a_retake_asks_the_same_question_and_deletes_the_old_photo(visit):
    page = with_answer(visit())
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        pick(page, saved(photographed(label(["Baked Beans"]))), "Retake")
    expect_answer(page, words="Baked Beans.")
    expect(page.locator("article")).to_have_count(1)


def test_delete_leaves_nothing_on_the_page_the_device_or_the_server(visit):
    page = with_answer(visit())
    with page.expect_response(lambda response: response.request.method == "DELETE") as deleting:
        button(page, "Delete this photo").click()
    expect_said(page, PAGE["deleted"])
    assert page.request.get(deleting.value.url).status == 404
    assert ("Soup" in page.content(), page.evaluate("localStorage.length")) == (False, 0)
    expect(page.get_by_label("Take photo")).to_be_focused()


def test_a_letter_is_announced_briefly_stands_in_paragraphs_and_goes_on(visit):
    page = with_photo(
        visit(permissions=["clipboard-read", "clipboard-write"]), saved(photographed(label(LETTER, 22)))
    )
    button(page, "Read the text").click()
    expect_said(page, re.compile(r'^It starts: "Dear Ms Reader"\. \d+ words in 4 paragraphs'))
    expect(page.get_by_text("Yours sincerely, the library", exact=True)).to_be_visible()
    pick(page, saved(photographed(label(["Please bring your card"]))), "Add another page or side")
    expect_said(page, 'Page or side 2. It reads: "Please bring your card".')
    for _ in range(2):
        expect(page.locator("article").get_by_role("heading")).to_have_text(
            ["Read the text", "Page or side 2"]
        )
        button(page, "Copy").click()
        expect_said(page, PAGE["copied"])
        assert re.fullmatch(
            r"(?s)Dear Ms Reader.*library\n\n.*bring your card.*",
            page.evaluate("navigator.clipboard.readText()"),
        )
        page.reload()


def test_a_barcodes_name_is_heard_next_time_and_never_sent(visit):
    code = zxingcpp.create_barcode("4006381333931", zxingcpp.BarcodeFormat.EAN13).to_image(scale=4)
    photo = saved(photographed(Image.fromarray(code)))
    page, sent = visit(), []
    page.on("request", lambda request: sent.append(request.post_data_buffer or request.url.encode()))
    with_photo(page, photo)
    assert heard(page)[-1].startswith(PAGE["barcode"])
    page.get_by_label("Name for this barcode").fill("Blue <i>pens</i> $&")
    button(page, "Save name").click()
    page.reload()
    pick(page, photo)
    expect_said(page, re.compile(r"^You named this: Blue <i>pens</i> \$&\."))
    assert not any(b"pens" in data for data in sent)


def test_a_person_gets_the_question_and_a_photo_with_no_metadata(visit):
    page = visit(
        before="navigator.canShare = () => true;"
        "navigator.share = async (message) => { window.sent = message };"
    )
    with_photo(page, saved(photographed(label(["Tomato Soup"])), comment="MARKER"))
    page.get_by_label("Your question").fill("Is it in date?")
    button(page, "Ask a person").click()
    assert page.evaluate("sent.text") == "Can you help me with this photo? Is it in date?"
    content = page.evaluate("sent.files[0].text()")
    assert ("JFIF" in content, "MARKER" in content) == (True, False)


def test_where_nothing_can_be_shared_that_is_said(visit):
    page = with_photo(visit(before="delete Navigator.prototype.canShare;"))
    button(page, "Ask a person").click()
    expect_said(page, PAGE["cannot_share"])


SPEAKER = """
window.aloud = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => [{ name: "far", lang: "en-US", default: true },
  { name: "own", lang: "en-GB", localService: true }];
speechSynthesis.speak = ({ text, voice, rate }) => aloud.push([text, voice.name, rate]);
window.buzzes = 0;
navigator.vibrate = () => buzzes++;
"""


def test_settings_start_quiet_take_effect_and_are_kept(visit):
    page = with_answer(visit(before=SPEAKER))
    assert page.evaluate("[aloud.length, buzzes]") == [0, 1]
    choose(page, speak=True, speed="1.5", vibration=False, size="200", contrast=True, detail="detailed")
    page.reload()
    expect_said(page, PAGE["restored"])
    button(page, "Repeat").click()
    expect_said(page, re.compile(r"^Tomato Soup\. \d+% chance of being right\.$"))
    assert page.evaluate("[aloud.at(-1), buzzes]") == [[heard(page)[-1], "own", 1.5], 0]
    page.get_by_role("link", name="Help").click()
    expect(page.get_by_role("heading", name="What happens to photos")).to_be_visible()
    expect(page.locator("body")).to_have_css("font-size", "36px")
    expect(page.locator("body")).to_have_css("background-color", "rgb(0, 0, 0)")


def test_confidence_is_shown_as_a_bar_of_that_length(visit):
    chance = with_answer(visit()).locator(".chance")
    whole, part = (
        chance.locator(name).evaluate("(bar) => bar.clientWidth") for name in (".bar", ".bar span")
    )
    assert 100 * part / whole == pytest.approx(int(chance.inner_text().partition("%")[0]), abs=1)


def test_without_script_the_answer_takes_the_focus(visit):
    page = visit(java_script_enabled=False)
    pick(page)
    ask(page, "")
    expect(page.locator("[role=status] p")).to_be_focused()


@with_and_without_script
def test_after_a_bad_file_the_photo_before_it_is_not_answered(visit, script):
    page = visit(java_script_enabled=script)
    pick(page)
    ask(page, "What is this?")
    expect_answer(page)
    pick(page, b"no photo")
    ask(page, "Is it red?")
    expect_said(page, REFUSALS["not_a_photo"])
    expect(page.get_by_label("Your question")).to_have_value("Is it red?")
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


def test_the_qr_codes_address_opens_a_locked_service(visit, serve_alone):
    url, code = serve_alone(access="code"), read_keys(Settings()).code
    expect(visit(url=url).get_by_label("Access code")).to_be_focused()
    page = visit(url=f"{url}/#{code}")
    expect(page.get_by_label("Take photo")).to_be_attached()
    assert code not in page.url
