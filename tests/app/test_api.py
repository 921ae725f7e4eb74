"""The API of the running service, with the glance alone."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from benchmarks.server import Client
from model import sentences
from tests.pictures import claiming_size, saved, scene

BALL = saved(scene(size=(800, 600)))


@pytest.fixture
def server(glance_server):
    return glance_server


def test_a_photo_and_a_question_get_an_answer(client):
    sent = client.post("/api/v1/photos", files={"photo": ("notes.txt", BALL, "text/plain")})
    photo = sent.json()["id"]
    assert (sent.status_code, sent.json()) == (201, {"id": photo, "width": 800, "height": 600})
    asked = client.post(f"/api/v1/photos/{photo}/questions", json={"question": "What color is the ball?"})
    assert asked.status_code == 202
    question = asked.json()["id"]

    queued, candidates, done = events = list(client.events(question))
    assert [event["event"] for event in events] == ["queued", "candidates", "done"]
    assert queued["data"]["state"] == "queued"
    assert candidates["data"]["spoken"] is None
    result = client.get(f"/api/v1/questions/{question}").json()
    assert result == done["data"]
    assert (result["state"], result["source"]) == ("done", "glance")
    assert result["candidates"] == candidates["data"]["candidates"]
    assert len(result["candidates"]) == 5
    assert "red" in [candidate["answer"] for candidate in result["candidates"]]
    assert 0 < result["confidence"] < 1

    everything = client.get(f"/api/v1/questions/{question}?top=1000").json()["candidates"]
    chances = [candidate["probability"] for candidate in everything]
    assert len(chances) == 1000
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) == pytest.approx(1)
    described = client.get(f"/api/v1/photos/{photo}").json()
    assert len(described.pop("suggestions")) == 3
    assert described == {"state": "done", "advice": [], "text": [], "barcodes": []}


def test_a_stream_resumes_after_the_last_event_heard(client):
    question = client.ask(client.upload(BALL), "What is this?")
    events = list(client.events(question))
    for heard, event in enumerate(events, 1):
        assert list(client.events(question, event["id"])) == events[heard:]
    assert list(client.events(question, "nonsense")) == events
    ended = client.get(f"/api/v1/questions/{question}/events", headers={"Last-Event-ID": events[-1]["id"]})
    assert ended.status_code == 204


def test_an_empty_question_is_what_is_this(client):
    photo = client.upload(BALL)
    assert client.answer(photo, " ") == client.answer(photo, "What is this?")


@pytest.mark.parametrize(
    ("data", "question", "reason"),
    [
        (BALL, "What is the expiry date?", sentences.CANNOT_READ),
        (BALL, "How many pills should I take?", sentences.MEDICINE),
        (BALL, "これは何ですか", sentences.NOT_ENGLISH),
        (saved(Image.new("RGB", (99, 99))), "Is the light on?", sentences.ADVICE["dark"]),
    ],
    ids=["figure", "medicine", "language", "dark"],
)
def test_what_would_be_invented_is_not_said(client, data, question, reason):
    result = client.answer(client.upload(data), question)
    assert (result["verdict"], result["answer"], result["confidence"]) == ("cannot_tell", None, None)
    assert result["spoken"] == f"I can't tell. {reason}"


def test_each_of_several_people_gets_their_own_answer(server):
    def visit(seed):
        with Client(server.url) as client:
            return client.answer(client.upload(saved(scene(seed=seed))), "What is this?")["confidence"]

    with ThreadPoolExecutor(8) as people:
        together = list(people.map(visit, range(8)))
    assert len(set(together)) == 8
    assert together == list(map(visit, range(8)))


def test_a_photo_is_its_senders_alone_until_deleted(server, client):
    photo = client.upload(BALL)
    question = client.ask(photo, "")
    requests = [
        ("GET", f"/api/v1/photos/{photo}"),
        ("POST", f"/api/v1/photos/{photo}/questions"),
        ("GET", f"/api/v1/questions/{question}"),
        ("GET", f"/api/v1/questions/{question}/events"),
        ("GET", f"/answers/{question}"),
        ("DELETE", f"/api/v1/photos/{photo}"),
    ]
    with Client(server.url) as stranger:
        assert {stranger.request(*request).status_code for request in requests} == {404}
        stranger.upload(BALL)
        assert {stranger.request(*request).status_code for request in requests} == {404}
    assert [client.request(*request).status_code for request in requests] == [200, 202, 200, 200, 200, 204]
    assert {client.request(*request).status_code for request in requests} == {404}
    assert "take it again" in client.request(*requests[0]).json()["error"]["message"]


@pytest.mark.parametrize(
    ("make", "status", "code"),
    [
        (lambda: b"", 400, "empty_photo"),
        (lambda: BALL[:-3000], 422, "damaged_photo"),
        (lambda: b"%PDF-1.7", 415, "not_a_photo"),
        (lambda: claiming_size("PNG", 12_000, 10_000), 413, "too_many_pixels"),
        (lambda: BALL.ljust(60_000_001), 413, "file_too_large"),
        (lambda: BALL.ljust(70_000_000), 413, "file_too_large"),
    ],
)
def test_a_bad_file_is_refused_in_words(client, make, status, code):
    reply = client.post("/api/v1/photos", files={"photo": ("photo.jpg", make(), "image/jpeg")})
    assert (reply.status_code, reply.json()) == (
        status,
        {"error": {"code": code, "message": sentences.REFUSALS[code]}},
    )


def test_the_largest_file_is_accepted(client):
    assert client.answer(client.upload(BALL.ljust(60_000_000)), "a" * 1000)["state"] == "done"


def test_a_refusal_leaves_the_connection_usable(client):
    for _ in range(3):
        assert client.post("/api/v1/photos", content=bytes(5_000_000)).json()["error"]["code"] == "no_photo"
        assert client.get("/healthz").is_success
