"""The web part with no worker behind it: limits, errors and privacy."""

import io
import json
import subprocess
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from model.problem import Problem
from model.sentences import REFUSALS
from tests.pictures import saved, scene

BALL = saved(scene())


def upload(client, data=BALL, **options):
    return client.post("/api/v1/photos", data={"photo": (io.BytesIO(data), "photo")}, **options)


def questions(client):
    return f"/api/v1/photos/{upload(client).json['id']}/questions"


def outcome(reply):
    return reply.status_code, reply.json["error"]["code"]


def test_bad_requests_are_explained(make_app):
    client = make_app().test_client()
    url = questions(client)
    for body in ("{", "[]", '"text"', '{"question": 5}', '{"qestion": "Hm?"}', "[" * 9999, b"\xff"):
        assert outcome(client.post(url, data=body)) == (400, "bad_question")
    for length in (1001, 100_000):
        assert outcome(client.post(url, json={"question": "a" * length})) == (400, "question_too_long")
    question = client.post(url, json={"question": "\N{DOG}" * 1000}).json["id"]
    for top in ("0", "1001", "-1", "all", "9" * 5000):
        assert outcome(client.get(f"/api/v1/questions/{question}?top={top}")) == (400, "bad_top")
    for tail in ("", "/events"):
        assert outcome(client.get(f"/api/v1/questions/{question}9{tail}")) == (404, "photo_gone")
    assert outcome(client.post("/api/v1/photos", data=BALL)) == (400, "no_photo")
    assert outcome(client.get("/api/v1/photos")) == (405, "wrong_method")
    assert outcome(client.get("/api/v1/nothing")) == (404, "not_found")


@settings(
    max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(text=st.text(st.characters(exclude_categories=()), max_size=1000))
def test_any_text_is_accepted_as_a_question(client, text):
    reply = client.post(
        f"/api/v1/photos/{client.upload(BALL)}/questions", content=json.dumps({"question": text})
    )
    assert list(client.events(reply.json()["id"]))[-1]["event"] == "done"


def test_with_no_worker_a_question_fails_aloud(make_app):
    client = make_app(answer_seconds=1).test_client()
    assert (client.get("/healthz").status_code, client.get("/readyz").status_code) == (200, 503)
    question = client.post(questions(client)).json["id"]
    assert "event: failed" in client.get(f"/api/v1/questions/{question}/events").text
    result = client.get(f"/api/v1/questions/{question}").json
    assert (result["state"], result["spoken"]) == ("failed", REFUSALS["no_answer"])


def test_a_delete_ends_an_open_stream(make_app):
    client = make_app().test_client()
    url = questions(client)
    stream = client.get(f"/api/v1/questions/{client.post(url).json['id']}/events").iter_encoded()
    assert b"event: queued" in next(stream)
    client.delete(url.removesuffix("/questions"))
    assert REFUSALS["photo_gone"].encode() in list(stream)[-1]


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ({"max_waiting": 2}, (503, "busy")),
        ({"max_photos": 2}, (503, "full")),
        ({"rate_limit": "2/hour"}, (429, "too_fast")),
    ],
)
def test_past_a_limit_the_client_is_told_when_to_retry(make_app, limit, expected):
    client = make_app(**limit).test_client()
    first, second, third = (upload(client) for _ in range(3))
    assert (first.status_code, second.status_code, outcome(third)) == (201, 201, expected)
    assert int(third.headers["Retry-After"]) > 0
    assert client.get(f"/api/v1/photos/{first.json['id']}").status_code == 200


@pytest.mark.parametrize(("rate_limit", "status"), [("9/hour", 429), ("off", 202)])
def test_off_lifts_the_cap_on_questions(make_app, monkeypatch, rate_limit, status):
    monkeypatch.setattr("worker.store.QUESTIONS_PER_PHOTO", 1)
    client = make_app(rate_limit=rate_limit).test_client()
    url = questions(client)
    assert [client.post(url).status_code for _ in range(2)] == [202, status]


def test_a_mistyped_rate_is_refused_at_the_start(make_app):
    with pytest.raises(Problem, match="SEESAY_RATE_LIMIT"):
        make_app(rate_limit="lots")


@pytest.mark.parametrize(("proxies", "believed"), [(0, False), (1, True)])
def test_forwarded_headers_count_only_behind_a_proxy(make_app, proxies, believed):
    client = make_app(proxies=proxies, rate_limit="1/hour").test_client()
    first = upload(client, headers={"X-Forwarded-For": "127.0.0.2", "X-Forwarded-Proto": "https"})
    second = upload(client, headers={"X-Forwarded-For": "127.0.0.3"})
    assert "HttpOnly" in first.headers["Set-Cookie"]
    assert ("Secure" in first.headers["Set-Cookie"], second.status_code == 201) == (believed, believed)


def test_another_site_cannot_send_a_photo(make_app):
    reply = upload(make_app().test_client(), headers={"Sec-Fetch-Site": "cross-site"})
    assert outcome(reply) == (403, "cross_site")
    assert "Set-Cookie" not in reply.headers


def test_no_metadata_is_kept_and_no_upload_touches_the_disk(make_app, redis, monkeypatch):
    exif = Image.Exif()
    exif[270] = "MARKER"
    data = saved(scene(), exif=exif, comment="MARKER", xmp=b"MARKER") + b"MARKER" * 200_000
    body = (
        b'--cut\r\nContent-Disposition: form-data; name="photo"; filename="MARKER"\r\n\r\n%s\r\n--cut--\r\n'
        % data
    )
    client = make_app().test_client()
    monkeypatch.setattr(tempfile, "tempdir", "/nonexistent")
    reply = client.post("/api/v1/photos", data=body, content_type="multipart/form-data; boundary=cut")
    stored = redis.hgetall(f"seesay:photo:{reply.json['id']}")
    assert len(stored[b"pixels"]) == 224 * 224 * 3
    assert not any(b"MARKER" in value for value in stored.values())
    assert reply.headers["Cache-Control"] == "no-store"


def test_without_redis_the_person_is_told_to_wait(make_app, redis):
    client = make_app().test_client()
    redis.shutdown(nosave=True)
    assert outcome(upload(client)) == (503, "unavailable")
    assert [client.get(path).status_code for path in ("/", "/healthz", "/readyz")] == [200, 200, 503]


def test_the_web_process_never_imports_torch(redis_url, monkeypatch):
    monkeypatch.setenv("REDIS_URL", redis_url)
    code = "import sys, wsgi; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_full_redis_refuses_more(make_app, redis):
    client = make_app(max_megabytes=20).test_client()
    assert upload(client).status_code == 201
    redis.set("other", bytes(20_000_000))
    assert outcome(upload(client)) == (503, "full")
