"""The microphone and the viewfinder, with Chromium's fake devices."""

import re

import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect

from benchmarks.cards import label, photographed
from benchmarks.voices import as_wav, spoken
from model.sentences import PAGE, REFUSALS
from tests.browser.phone import button, expect_answer, expect_said, heard, with_photo
from tests.pictures import saved

FAKE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
NOTE = photographed(label(["Your parcel was left with", "the neighbours next door"], 48), size=(960, 720))


@pytest.fixture
def microphone(tmp_path):
    def flags(sound):
        (tmp_path / "sound.wav").write_bytes(sound)
        return [*FAKE, f"--use-file-for-fake-audio-capture={tmp_path / 'sound.wav'}%noloop"]

    return flags


@pytest.fixture
def camera(tmp_path):
    def flags(*frames):
        (tmp_path / "film.mjpeg").write_bytes(b"".join(map(saved, frames)))
        return [*FAKE, f"--use-file-for-fake-video-capture={tmp_path / 'film.mjpeg'}"]

    return flags


# Keeps each stream that the page opens, to see that it lets go.
STREAMS = """
window.tracks = [];
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = (wanted) => open(wanted)
  .then((stream) => (tracks.push(...stream.getTracks()), stream));
"""


def is_let_go(page):
    return page.evaluate("tracks.map((track) => track.readyState)") == ["ended"]


def test_one_press_and_the_words_get_an_answer(visit, microphone):
    page = with_photo(visit(microphone(spoken("What kind of soup is this?")), STREAMS))
    button(page, "Ask by voice").click()
    expect_said(page, re.compile("Tomato"))
    assert heard(page)[-2].lower() == "i heard: what kind of soup is this?"
    assert is_let_go(page)
    expect(button(page, "Ask by voice")).to_be_focused()


def test_a_second_press_ends_the_recording_and_silence_is_said(visit, microphone):
    page = with_photo(visit(microphone(as_wav(bytes(64_000)))))
    button(page, "Ask by voice").click()
    expect(button(page, "Ask by voice")).to_have_attribute("aria-pressed", "true")
    button(page, "Ask by voice").click()
    expect_said(page, REFUSALS["silence"])


@pytest.mark.parametrize(
    ("flags", "before", "voice", "viewfinder"),
    [
        ([FAKE[0], "--deny-permission-prompts"], "", "microphone_denied", "camera_denied"),
        (
            [FAKE[1]],
            "navigator.mediaDevices.getUserMedia = () => Promise.reject({ name: 'NotFoundError' });",
            "no_microphone",
            "no_camera",
        ),
        ([], "delete Navigator.prototype.mediaDevices;", "needs_https", "needs_https"),
    ],
    ids=["denied", "missing", "insecure"],
)
def test_a_device_that_cannot_be_used_says_why(visit, flags, before, voice, viewfinder):
    page = with_photo(visit(flags, before))
    for name, reason in (("Ask by voice", voice), ("Viewfinder", viewfinder)):
        button(page, name).click()
        expect_said(page, PAGE[reason])
        expect(button(page, name)).to_have_attribute("aria-pressed", "false")


def test_the_viewfinder_takes_a_steady_view_of_text(visit, camera):
    page = visit(camera(NOTE), STREAMS)
    button(page, "Viewfinder").click()
    expect_said(page, PAGE["photo_ready"])
    assert heard(page) == [PAGE["aim"], PAGE["text_in_view"], PAGE["photo_ready"]]
    assert is_let_go(page)
    button(page, "Read the text").click()
    expect_answer(page, "Read the text", re.compile("Your parcel was left with the neighbours next door"))


@pytest.mark.parametrize(
    ("frames", "guidance"),
    [
        (lambda: [Image.new("RGB", NOTE.size, (12, 12, 12))], "too_dark"),
        (
            lambda: [ImageChops.offset(NOTE, 960 * step // 37, 720 * step // 37) for step in range(37)],
            "hold_still",
        ),
    ],
)
def test_the_viewfinder_guides_and_waits(visit, camera, frames, guidance):
    page = visit(camera(*frames()), STREAMS)
    button(page, "Viewfinder").click()
    page.wait_for_function("(words) => heard.filter((said) => said === words).length > 1", arg=PAGE[guidance])
    expect(button(page, "Delete this photo")).to_be_hidden()
    button(page, "Take it now").click()
    expect(button(page, "What is this?")).to_be_focused()
    assert is_let_go(page)
