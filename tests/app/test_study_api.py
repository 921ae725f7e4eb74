"""The API of the whole running service, as `make run` starts it."""

import json
import subprocess

import zxingcpp
from PIL import Image

from benchmarks.cards import label, photographed
from benchmarks.server import SEESAY, Client, serving
from tests.chat_server import chat_server
from tests.pictures import saved, two_cloths

SOUP = saved(photographed(label(["Tomato Soup", "Best before 03/2028"]), 180), quality=90)


def studied(client, photo):
    return (found := client.get(f"/api/v1/photos/{photo}").json())["state"] == "done" and found


def test_a_photo_is_read_and_its_answer_streamed(client, eventually):
    photo = client.upload(SOUP)
    assert eventually(lambda: studied(client, photo))["text"] == ["Tomato Soup", "Best before 03/2028"]
    queued, candidates, *tokens, done = client.events(client.ask(photo, "What is this?"))
    assert [event["event"] for event in (queued, candidates, *tokens, done)] == [
        "queued",
        "candidates",
        "token",
        "done",
    ]
    result = done["data"]
    assert (result["source"], result["verdict"], result["spoken"]) == ("study", "sure", "Tomato Soup.")
    assert result["candidates"] == candidates["data"]["candidates"]


def test_a_description_comes_in_pieces_that_make_what_is_spoken(client):
    _, _, *tokens, done = client.events(client.ask(client.upload(SOUP), "Describe this"))
    assert len(tokens) > 1
    assert "".join(token["data"]["text"] for token in tokens) == done["data"]["spoken"]


def test_follow_ups_sent_at_once_are_answered_in_order(client):
    photo = client.upload(saved(two_cloths("red", "blue")))
    questions = [client.ask(photo, text) for text in ("What colour is the left one?", "and the other one?")]
    assert [[*client.events(question)][-1]["data"]["answer"] for question in questions] == ["red", "blue"]


def test_a_code_is_given_whole_and_said_as_plain_text(client, eventually):
    text = "Gate 7\x1b[2J"
    code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode).to_image(scale=8)
    photo = client.upload(saved(photographed(Image.fromarray(code))))
    text = "Gate 7<ESC>[2J"
    assert [found["text"] for found in eventually(lambda: studied(client, photo))["barcodes"]] == [text]
    assert client.answer(photo, "What does the QR code say?")["spoken"] == f'The QR code reads: "{text}".'


def test_the_terminal_gives_the_same_answer(client):
    question = "When does it expire?"
    ran = subprocess.run(
        [SEESAY, "ask", "-", question, "--json"], input=SOUP, capture_output=True, check=True
    )
    result = json.loads(ran.stdout)
    assert result["spoken"] == client.answer(client.upload(SOUP), question)["spoken"]
    assert (result["answer"], result["source"], len(result["candidates"])) == ("03/2028", "study", 5)


def test_a_model_on_another_server_answers_unsurely_and_the_glance_when_it_is_gone():
    with chat_server() as remote:
        variables = {"SEESAY_REASONER_URL": remote.url, "SEESAY_REASONER": remote.name}
        with serving(SEESAY_ANSWER_SECONDS="200", **variables) as server, Client(server.url) as client:
            photo = client.upload(SOUP)
            result = client.answer(photo, "What kind of soup is this?")
            assert (result["source"], result["verdict"], result["confidence"]) == ("study", "unsure", None)
            assert "tomato" in result["answer"]
            remote.stop()
            assert client.answer(photo, "What is this?")["source"] == "glance"
