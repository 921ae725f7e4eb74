import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.uploads import Upload
from benchmarks.parts import WEB, running
from benchmarks.server import Client
from model.limits import RECORDING_BYTES, UPLOAD_BYTES
from tests.app.test_web import BALL, outcome, questions, upload
from tests.pictures import claiming_size

SEEDED = settings(
    max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(st.characters(exclude_categories=()), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["question", "options", "right", "donate", "correction", "receipt"]), inner
        )
    ),
    max_leaves=6,
)


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_each_limit_is_refused_under_a_memory_cap(redis_url, eventually):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    # Far too little to decode any of these.
    capped = ["prlimit", "--data=300000000", *WEB, "--bind", address]
    variables = {
        "REDIS_URL": redis_url,
        "SEESAY_ACCESS": "open",
        "OPENBLAS_NUM_THREADS": "1",
        "SEESAY_MAX_WAITING": "2",
    }
    with (
        running(capped, **variables) as web,
        Client(f"http://{address}", headers={"Connection": "close"}) as client,
    ):
        eventually(lambda: psutil.Process(web.pid).children())

        def refusal(path="photos", **sent):
            return client.post(f"/api/v1/{path}", **sent).json()["error"]["code"]

        photo = client.upload(BALL)
        assert refusal(files={"photo": bytes(UPLOAD_BYTES + 1)}) == "file_too_large"
        endless = (
            b"--a\r\nContent-Disposition: form-data; name=photo; filename=a\r\n\r\n" + bytes(10**6)
            for _ in range(61)
        )
        assert (
            refusal(content=endless, headers={"Content-Type": "multipart/form-data; boundary=a"})
            == "file_too_large"
        )
        for claim in (("JPEG", 15_000, 15_000), ("PNG", 11_000, 11_000)):
            assert refusal(files={"photo": claiming_size(*claim)}) == "too_many_pixels"
        assert refusal(f"photos/{photo}/questions", json={"question": "a" * 1001}) == "question_too_long"
        assert refusal("recordings", files={"audio": bytes(RECORDING_BYTES + 1)}) == "recording_too_long"
        client.upload(BALL)
        assert refusal(files={"photo": BALL}) == "busy"


def test_uploads_together_are_bounded_and_give_their_room_back(make_app):
    app = make_app(max_upload_megabytes=130)
    client, room = app.test_client(), app.extensions["seesay_room"]
    with Upload(room, "127.0.0.1") as own, Upload(room, "other") as other:
        own.write(bytes(63_000_000))
        assert outcome(upload(client)) == (429, "too_much")
        assert upload(client, environ_base={"REMOTE_ADDR": "127.0.0.3"}).status_code == 201
        other.write(bytes(64_000_000))
        assert outcome(upload(client, environ_base={"REMOTE_ADDR": "127.0.0.3"})) == (503, "busy")
    cut = b"--a\r\nContent-Disposition: form-data; name=photo; filename=a\r\n\r\n" + BALL
    assert (
        client.post("/api/v1/photos", data=cut, content_type="multipart/form-data; boundary=a").status_code
        == 400
    )
    assert room.taken.total() == 0


def test_uploads_at_the_same_moment_cannot_overfill_the_line(make_app):
    app = make_app(max_waiting=3, rate_limit="off")
    with ThreadPoolExecutor(12) as pool:
        statuses = sorted(pool.map(lambda _: upload(app.test_client()).status_code, range(12)))
    assert statuses == [201] * 3 + [503] * 9


def test_no_upload_or_question_is_a_server_error(make_app):
    client = make_app(rate_limit="off", max_waiting=10_000).test_client()
    url = questions(client)
    form = b'--a\r\nContent-Disposition: form-data; name="photo"; filename="a"\r\n\r\n%s\r\n--a--\r\n' % BALL

    @SEEDED
    @given(
        st.integers(0, 700),
        st.binary(max_size=8),
        st.sampled_from([len(form), 50, 1000]),
        st.sampled_from(["/", "/api/v1/photos"]),
    )
    def damaged_uploads(at, junk, end, path):
        body = (form[:at] + junk + form[at + len(junk) :])[:end]
        assert client.post(path, data=body, content_type="multipart/form-data; boundary=a").status_code < 500

    @SEEDED
    @given(VALUES)
    def odd_bodies(body):
        for path in (url, f"/api/v1/questions/{url.split('/')[4]}-1/feedback"):
            assert client.post(path, data=json.dumps(body)).status_code < 500

    damaged_uploads()
    odd_bodies()
