import io

import pytest

from model.result import Result
from model.retraining.donations import Donations
from tests.pictures import saved, scene
from worker.store import QuestionId

SAID = Result("done", "ball", 0.5, "unsure", "Not sure. Maybe ball.", "glance")


@pytest.fixture
def answered(make_app, tmp_path):
    def answer(result=SAID, **settings):
        app = make_app(home=tmp_path, **settings)
        client, service = app.test_client(), app.extensions["seesay"]
        photo = client.post("/api/v1/photos", data={"photo": (io.BytesIO(saved(scene())), "a")}).json["id"]
        client.post(f"/api/v1/photos/{photo}/questions", json={"question": "Marker?"})
        if result:
            service.store.finish(QuestionId(photo, 1), result)
        return client, f"/api/v1/questions/{photo}-1/feedback", Donations(service.settings)

    return answer


def test_a_mark_stores_a_count_and_nothing_else(answered):
    client, address, donations = answered()
    for _ in range(2):
        assert client.post(address, json={"right": False, "correction": "Marker"}).json == {"donation": None}
    assert (donations.all(), donations.marks()) == ([], {"unsure": {"right": 0, "wrong": 1}})
    assert b"Marker" not in donations.path.read_bytes()


def test_a_donation_outlives_its_photo_and_a_withdrawal_erases_it(answered):
    client, address, donations = answered()
    (receipt,) = {
        client.post(address, json={"right": True, "donate": True}).json["donation"] for _ in range(2)
    }
    client.delete(f"/api/v1/photos/{address.split('/')[4][:32]}")
    assert [(each.question, each.answer) for each in donations.all()] == [("Marker?", "ball")]
    picture = donations.picture(receipt)
    assert donations.path.stat().st_mode & 0o077 == 0
    # The receipt is enough, as the cookie may be long gone.
    stranger = client.application.test_client()
    assert [stranger.delete(f"/api/v1/donations/{receipt}").status_code for _ in range(2)] == [204, 404]
    assert not any(trace in donations.path.read_bytes() for trace in (b"Marker", picture[1000:1032]))


@pytest.mark.parametrize(("fault", "answer"), [("dark", "unanswerable"), ("", "")])
def test_agreeing_with_cannot_tell_blames_only_a_faulty_photo(answered, fault, answer):
    client, address, donations = answered(
        Result("done", "ball", 0.1, "cannot_tell", "I can't tell.", "glance")
    )
    client.application.extensions["seesay"].store.learn(address.split("/")[4][:32], {"fault": fault})
    client.post(address, json={"right": True, "donate": True})
    assert donations.all()[0].answer == answer


def test_a_full_store_refuses_and_says_so(answered):
    client, address, donations = answered(max_donated_megabytes=0.01)
    assert client.post(address, json={"right": True, "donate": True}).status_code == 507
    assert donations.all() == []


def test_bad_feedback_is_refused(answered):
    client, address, donations = answered()
    for body in (
        {},
        [],
        {"right": "no"},
        {"right": True, "donate": "false"},
        {"right": False, "correction": 3},
    ):
        assert client.post(address, json=body).status_code == 400
    assert client.application.test_client().post(address, json={"right": True}).status_code == 404
    donations.path.write_bytes(b"junk" * 999)
    assert client.post(address, json={"right": True}).json["error"]["code"] == "not_stored"
    client, address, _ = answered(None)
    assert client.post(address, json={"right": True}).status_code == 409
