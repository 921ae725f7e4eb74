import pytest

from app.gate import PUBLIC
from app.keys import read_keys
from model.problem import Problem
from model.settings import Settings


@pytest.fixture
def locked(make_app, tmp_path):
    return lambda **settings: make_app(access="code", home=tmp_path, **settings)


@pytest.fixture
def code(tmp_path):
    return read_keys(Settings(home=tmp_path)).spoken_code


def test_the_web_part_is_locked_unless_opened_on_purpose():
    assert Settings().access == "code"


def test_without_the_code_only_the_public_pages_open(locked):
    app = locked()
    names = {"photo": "0" * 32, "question": f"{'0' * 32}-1"}
    for rule in app.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"} if rule.endpoint not in PUBLIC else ():
            path = rule.rule.replace("<photo>", names["photo"]).replace(
                "<question:question>", names["question"]
            )
            assert app.test_client().open(path, method=method).status_code == 401, (method, path)
    assert "Access code" in app.test_client().get("/").text
    assert app.test_client().get("/help").status_code == 200


def test_the_code_opens_it_and_still_does_after_a_restart(locked, code, tmp_path):
    client = locked().test_client()
    assert "That is not the access code" in client.post("/access", data={"code": "123"}).text
    assert client.post("/access", data={"code": code.replace(" ", "-")}).status_code == 303
    again = locked().test_client()
    again.set_cookie("seesay_access", client.get_cookie("seesay_access").value)
    assert again.get("/").status_code == 200
    assert (tmp_path / "access.json").stat().st_mode & 0o077 == 0

    (tmp_path / "access.json").unlink()
    renewed = locked().test_client()
    renewed.set_cookie("seesay_access", client.get_cookie("seesay_access").value)
    assert renewed.get("/").status_code == 401


def test_a_script_can_give_the_code_with_each_request(locked, code):
    headers = {"Authorization": f"Bearer {code.replace(' ', '')}"}
    client = locked().test_client()
    assert {client.post("/api/v1/photos", headers=headers).json["error"]["code"] for _ in range(12)} == {
        "no_photo"
    }


def test_guesses_run_out_however_they_are_made(locked, code):
    client = locked(rate_limit="off").test_client()
    for guess in range(5):
        assert client.post("/access", data={"code": f"{guess}é"}).status_code == 401
        assert client.get("/api/v1/photos/x", headers={"Authorization": f"Bearer {guess}"}).status_code == 401
    refused = client.post("/access", data={"code": code})
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "600")
    assert (
        client.post("/access", data={"code": code}, environ_base={"REMOTE_ADDR": "127.0.0.2"}).status_code
        == 303
    )


def test_a_damaged_file_of_keys_never_opens_the_service(locked, tmp_path):
    (tmp_path / "access.json").write_text('{"code": "", "secret": ""}')
    with pytest.raises(Problem, match="damaged"):
        locked()
