import os
import socket
import subprocess
from pathlib import Path

import psutil
import pytest
from redis import Redis

from app.embedded_redis import embedded_redis
from benchmarks.cards import label, photographed
from benchmarks.parts import guarded_redis, running
from benchmarks.server import SEESAY, Client, serving
from benchmarks.voices import spoken
from model.problem import Problem
from tests.app.test_web import outcome, questions, upload
from tests.pictures import saved

MARKER = "Quillfeather"


def all_of(redis):
    readers = {b"hash": redis.hgetall, b"stream": redis.xrange, b"string": redis.get}
    values = [(key, readers.get(redis.type(key), redis.dump)(key)) for key in redis.scan_iter()]
    return repr((values, redis.slowlog_get())).lower()


def test_a_marker_is_nowhere_once_its_photo_is_deleted(tmp_path, tmp_path_factory, capfd):
    scratch, marker = tmp_path_factory.mktemp("t"), MARKER.lower()
    with serving(SEESAY_HOME=str(tmp_path), TMPDIR=str(scratch)) as server, Client(server.url) as client:
        replies = []
        client.event_hooks["response"] = [replies.append]
        photo = client.upload(saved(photographed(label([MARKER])), comment=MARKER))
        assert MARKER in client.answer(photo, "Read the text")["spoken"]
        client.answer(photo, f"Does it contain {MARKER}?")
        client.post(f"/api/v1/questions/{photo}-1/feedback", json={"right": False, "correction": MARKER})
        client.post(f"/api/v1/photos/{photo}/jeopardy", json={"answer": MARKER})
        client.post("/api/v1/searches", json={"answer": MARKER})
        assert client.post("/api/v1/recordings", files={"audio": spoken("What is this?")}).is_success

        redis = Redis(unix_socket_path=str(next(scratch.glob("*/redis.sock"))))
        assert marker in all_of(redis)
        client.delete(f"/api/v1/photos/{photo}")
        assert marker not in all_of(redis) + client.get("/metrics").text.lower()
        assert not [
            key for key in redis.keys("seesay:*") if key.split(b":")[1] in (b"photo", b"errand", b"reply")
        ]
        assert all(reply.headers["Cache-Control"] == "no-store" for reply in replies)
        assert not any(marker in str(reply.url).lower() for reply in replies)
        for child in psutil.Process(server.process.pid).children(recursive=True):
            assert child.rlimit(psutil.RLIMIT_CORE) == (0, 0)
        files = [path for folder in (tmp_path, scratch) for path in folder.rglob("*") if path.is_file()]
        assert not any(marker.encode() in path.read_bytes().lower() for path in files)
        assert sum(path.stat().st_size for path in files) < 50_000  # Too little for any photo or recording.
    assert marker not in "".join(capfd.readouterr()).lower()


def test_a_fault_is_logged_without_its_message(make_app, monkeypatch, caplog):
    client = make_app().test_client()
    url = questions(client)
    monkeypatch.setattr("app.service.checked_question", int)
    assert outcome(client.post(url, json={"question": MARKER})) == (500, "server_error")
    assert "ValueError" in caplog.text
    assert MARKER not in caplog.text


@pytest.mark.parametrize("change", [("save", "60 1"), ("appendonly", "yes")])
def test_a_redis_that_saves_is_refused_unless_allowed(make_app, redis_url, redis, change, eventually):
    client = make_app(rate_limit="off").test_client()
    redis.config_set(*change)
    eventually(lambda: upload(client).json.get("error", {}).get("code") == "not_private")
    with pytest.raises(Problem, match="SEESAY_REDIS_MAY_SAVE"):
        make_app()
    for command in (["worker", "glance"], ["serve", "--port", "0", "--no-study"]):
        ended = subprocess.run(
            [SEESAY, *command], env=os.environ | {"REDIS_URL": redis_url}, capture_output=True
        )
        assert b"saves to disk" in ended.stderr
    assert upload(make_app(redis_may_save=True).test_client()).status_code == 201


def test_a_redis_that_will_not_say_or_would_evict_is_refused(make_app, redis):
    redis.config_set("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
    with pytest.raises(Problem, match="noeviction"):
        make_app(redis_may_save=True)
    redis.config_set("maxmemory", "0")
    redis.execute_command("ACL", "SETUSER", "default", "-config")
    with pytest.raises(Problem, match="will not say"):
        make_app()


def test_our_own_redis_is_bounded():
    with embedded_redis(10**8) as (_, url), Redis.from_url(url) as redis:
        found = redis.config_get("maxmemory", "maxmemory-policy", "slowlog-max-len")
    assert found == {"maxmemory": "100000000", "maxmemory-policy": "noeviction", "slowlog-max-len": "0"}


def test_redis_behind_tls_and_a_password(tmp_path, eventually):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command, url = guarded_redis(tmp_path, "127.0.0.1", port, MARKER)
    if b"libssl" not in Path(command[0]).read_bytes():
        pytest.skip("This Redis is built without TLS")
    with running(command) as redis:
        eventually(lambda: psutil.Process(redis.pid).net_connections())
        with serving(["--no-study"], REDIS_URL=url) as server, Client(server.url) as client:
            assert client.answer(client.upload(saved(photographed(label(["Tea"])))), "")["state"] == "done"
        for wrong in (
            url.replace(MARKER, f"{MARKER}s"),
            url.replace(MARKER, f"{MARKER}/"),
            url.partition("?")[0],
        ):
            ended = subprocess.run(
                [SEESAY, "worker", "glance"], env=os.environ | {"REDIS_URL": wrong}, capture_output=True
            )
            assert (ended.returncode, b"REDIS_URL" in ended.stderr, MARKER.encode() in ended.stderr) == (
                1,
                True,
                False,
            )


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("127.0.0.2", 200),
        ("[::1]:80", 200),
        ("Seesay.Test.", 200),
        ("other.test", 400),
        ("localhost.other.test", 400),
        ("127.0.0.1@other.test", 400),
    ],
)
def test_only_our_own_names_are_served(make_app, host, status):
    assert (
        make_app(hosts="https://seesay.test:8443/, more.test")
        .test_client()
        .get("/", headers={"Host": host})
        .status_code
        == status
    )


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost"}, 201),
        ({"Origin": "http://localhost:81"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_only_our_own_page_may_send(make_app, headers, status):
    assert upload(make_app().test_client(), headers=headers).status_code == status


def test_another_site_may_link_to_the_page_but_not_embed_a_photo(make_app):
    client, headers = make_app().test_client(), {"Sec-Fetch-Site": "cross-site"}
    assert client.get("/", headers=headers).status_code == 200
    assert client.get(questions(client), headers=headers).status_code == 403
    assert "unsafe" not in client.get("/").headers["Content-Security-Policy"]


def test_forwarded_headers_count_only_from_the_proxy(make_app):
    client = make_app(proxies=1, proxy_from="127.0.0.9", rate_limit="1/hour").test_client()

    def sent(peer, claimed):
        return upload(
            client, headers={"X-Forwarded-For": claimed}, environ_base={"REMOTE_ADDR": peer}
        ).status_code

    assert [sent(peer, f"127.1.0.{n}") for peer in ("127.0.0.9", "127.0.0.2") for n in (1, 2)] == [
        201,
        201,
        201,
        429,
    ]
