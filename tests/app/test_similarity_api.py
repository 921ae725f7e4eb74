import numpy as np
import pytest

from benchmarks.cards import label, photographed
from model import sentences
from model.similarity.questions import SUGGESTIONS
from tests.pictures import saved, scene


def chosen(client, lines, options, question=""):
    photo = client.upload(saved(photographed(label(lines))))
    reply = client.post(f"/api/v1/photos/{photo}/questions", json={"question": question, "options": options})
    return list(client.events(reply.json()["id"]))[-1]["data"]


def test_a_photo_comes_with_suggestions(client, eventually):
    photo = client.upload(saved(scene()))
    eventually(lambda: client.get(f"/api/v1/photos/{photo}").json()["state"] == "done")
    assert len(SUGGESTIONS.keys() & client.get(f"/api/v1/photos/{photo}").json()["suggestions"]) == 3


def test_the_study_reads_to_choose(client):
    result = chosen(client, ["Tomato Soup"], ["Chicken soup", "Tomato soup", "Beans"])
    assert (result["verdict"], result["source"], len(result["options"])) == ("unsure", "study", 3)
    assert result["spoken"] == sentences.likeliest("Tomato soup") + ' The line reads: "Tomato Soup".'


@pytest.mark.parametrize(
    "options",
    [["aspirin", "soup"], ["safe", "dangerous"], ["5 dollars", "20 dollars"], ["has nuts", "no nuts"]],
)
def test_what_matters_most_is_never_guessed_between(client, options):
    result = chosen(client, ["Keep dry"], options)
    assert (result["verdict"], result["answer"], result["options"]) == ("cannot_tell", None, [])


@pytest.mark.parametrize(
    "options", [["one"], ["a mug", "A  Mug"], "ab", [1, 2], ["", "x"], list(map(str, range(21)))]
)
def test_bad_options_are_refused(client, options):
    photo = client.upload(saved(scene()))
    assert client.post(f"/api/v1/photos/{photo}/questions", json={"options": options}).status_code == 400


def test_an_option_must_be_printed_as_it_was_typed(client):
    assert chosen(client, ["Vitamin D"], ["vitamin A", "vitamin C"])["answer"] is None


def test_jeopardy(client):
    address = f"/api/v1/photos/{client.upload(saved(scene()))}/jeopardy"
    assert client.post(address, json={"answer": "2"}).json()["questions"][0].startswith("How many")
    assert client.post(address, json={}).json()["error"]["code"] == "bad_answer"


def test_a_photo_and_a_search_get_vectors_of_one_model(client):
    photo = client.post(f"/api/v1/photos/{client.upload(saved(scene()))}/vector").json()
    ball, zebra = (
        client.post("/api/v1/searches", json={"answer": word}).json() for word in ("frisbee", "zebra")
    )
    assert photo["model"] == ball["model"]
    assert np.linalg.norm(photo["vector"]) == pytest.approx(1, abs=1e-3)
    assert np.dot(photo["vector"], ball["vector"]) > np.dot(photo["vector"], zebra["vector"])
