import base64
import io
import json
import socket
import threading
import traceback
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from model.problem import Problem
from model.study.remote import RemoteChat
from tests.chat_server import chat_server

RED = Image.new("RGB", (320, 240), "red")
QUESTION = "What colour is this?"
KEY = "sk-private"
DONE = b"data: [DONE]\n\n"


def event(text=None, finish=None):
    chunk = {"choices": [{"delta": {"content": text}, "finish_reason": finish}]}
    return f"data: {json.dumps(chunk)}\n\n".encode()


@pytest.fixture
def mock():
    """Starts servers that send `body`, and then `again` over and over until the client leaves."""
    ended = threading.Event()
    with ExitStack() as stack:

        def start(body=DONE, status=200, headers=None, again=None):
            class Handler(BaseHTTPRequestHandler):
                def do_POST(self):
                    sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                    server.requests.append((self.path, self.headers, sent))
                    self.send_response_only(status)
                    for header in ({"Content-Type": "text/event-stream"} | (headers or {})).items():
                        self.send_header(*header)
                    self.end_headers()
                    with suppress(ConnectionError):
                        self.wfile.write(body)
                        while again is not None and not ended.wait(0.02):
                            self.wfile.write(again)
                    server.left.set()

            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.url = f"http://127.0.0.1:{server.server_port}/v1"
            server.requests, server.left = [], threading.Event()
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            stack.callback(server.shutdown)
            return server

        yield start
        ended.set()


def ask(url, key=KEY, seconds=30):
    return RemoteChat(url, "eyes", key, seconds).reply(RED, QUESTION, 8)


def complaint(pieces):
    with pytest.raises(Problem) as caught:
        list(pieces)
    logged = "".join(traceback.format_exception(caught.value))
    assert not any(secret in logged for secret in (KEY, QUESTION, "base64"))
    return caught.value.message


def test_a_real_server_sees_the_picture():
    with chat_server() as server:
        chat = RemoteChat(server.url, server.name, None, 300)
        assert "red" in "".join(chat.reply(RED, QUESTION, 12)).lower()


def test_sends_a_small_bare_picture_with_the_request(mock):
    server = mock()
    picture = Image.new("RGB", (2048, 1024))
    picture.info["comment"] = b"At home"
    list(RemoteChat(server.url + "/", "eyes", KEY, 30).reply(picture, "One?", 8))
    [(path, headers, sent)] = server.requests
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    [first] = sent.pop("messages")
    assert sent == {"model": "eyes", "max_tokens": 8, "temperature": 0, "stream": True}
    image, text = first["content"]
    assert (first["role"], text["text"]) == ("user", "One?")
    jpeg = base64.b64decode(image["image_url"]["url"].removeprefix("data:image/jpeg;base64,"))
    assert Image.open(io.BytesIO(jpeg), formats=["JPEG"]).size == (1024, 512)
    assert b"At home" not in jpeg
    assert picture.size == (2048, 1024)


@pytest.mark.parametrize("end", [DONE, event(finish="stop"), event(finish="length")])
def test_yields_only_the_text(mock, end):
    body = b': ping\n\ndata: {"choices": []}\n\n' + event() + event("Crème") + event(" brûlée") + end
    assert list(ask(mock(body).url)) == ["Crème", " brûlée"]


def test_closing_the_reply_closes_the_request(mock):
    server = mock(event("Red"), again=event(" and red"))
    pieces = ask(server.url)
    assert next(pieces) == "Red"
    pieces.close()
    assert server.left.wait(30)


def test_the_environment_changes_neither_address_nor_key(mock, monkeypatch):
    server, other = mock(), mock()
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, other.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    list(ask(server.url, key=None))
    [(_, headers, _)] = server.requests
    assert "Authorization" not in headers
    assert not other.requests


def test_follows_no_redirect(mock):
    other = mock()
    assert "Redirects" in complaint(ask(mock(status=307, headers={"Location": other.url}).url))
    assert not other.requests


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ({"status": 401, "body": KEY.encode()}, "status 401"),
        ({"status": 503, "body": QUESTION.encode()}, "status 503"),
        ({"headers": {"Content-Type": "text/html"}}, "did not send"),
        ({"body": f"data: {QUESTION}\n\n".encode()}, "did not send"),
        ({"body": event(["Red"])}, "did not send"),
        ({"body": f'data: {{"error": "{QUESTION}"}}\n\n'.encode() + DONE}, "failed"),
        ({"body": event(finish="error")}, "failed"),
        ({"body": event("Red")}, "broke off"),
        ({"body": event("Red"), "headers": {"Content-Length": "9999"}}, "broke off"),
    ],
)
def test_a_bad_reply_is_a_problem_and_is_not_retried(mock, reply, said):
    server = mock(**reply)
    assert said in complaint(ask(server.url))
    assert len(server.requests) == 1


@pytest.mark.parametrize("again", [b"", b": ping\n\n", event("Red")], ids=["silent", "pinging", "endless"])
def test_a_slow_server_is_a_problem(mock, again):
    assert "more than 0.2 seconds" in complaint(ask(mock(b"", again=again).url, seconds=0.2))


def test_a_server_that_is_down_is_a_problem():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        assert "cannot be reached" in complaint(ask(f"http://127.0.0.1:{unanswered.getsockname()[1]}/v1"))


@pytest.mark.parametrize("stray", ["\n", "é"])
def test_a_mistyped_key_is_not_quoted(mock, stray):
    assert "stray characters" in complaint(ask(mock().url, key=KEY + stray))
