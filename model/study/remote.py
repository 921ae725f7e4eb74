"""A model on another server, asked through OpenAI's chat protocol."""

import base64
import io
import time
from collections.abc import Generator, Iterator

import httpx
from httpx_sse import SSEError, connect_sse
from PIL import Image
from pydantic import BaseModel, ValidationError

from model.problem import Problem
from model.steps import step

LONGEST_SIDE = 1024

ADVICE = {
    3: "Redirects are not followed, so give its final address.",
    4: "Check its address, the key, and that the named model takes pictures.",
    5: "Its own log may say why.",
}
"""By the first digit of the HTTP status."""


class Delta(BaseModel):
    content: str | None = None


class Choice(BaseModel):
    delta: Delta = Delta()
    finish_reason: str | None = None


class Chunk(BaseModel):
    choices: list[Choice] = []
    error: object = None


class RemoteChat:
    def __init__(self, url: str, name: str, key: str | None, seconds: float) -> None:
        """`url` is a base such as http://127.0.0.1:8080/v1.

        `seconds` limits each wait for the server, and nothing that comes later than that after
        the request is used.
        """
        self._url = url.rstrip("/") + "/chat/completions"
        self._name = name
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._seconds = seconds

    def reply(self, picture: Image.Image, request: str, most_tokens: int) -> Generator[str, None, None]:
        content = [
            {"type": "image_url", "image_url": {"url": _data_url(picture)}},
            {"type": "text", "text": request},
        ]
        body = {
            "model": self._name,
            "messages": [{"role": "user", "content": content}],
            "max_tokens": most_tokens,
            "temperature": 0,
            "stream": True,
        }
        # The libraries' errors can quote the key, and a server's the question, so none is passed on.
        try:
            yield from self._stream(body)
        except httpx.TimeoutException:
            raise _problem(f"took more than {self._seconds:g} seconds.") from None
        except httpx.ConnectError:
            raise _problem("cannot be reached. Check its address and any certificate.") from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeError):
            raise _problem("cannot be asked. Check its address and the key for stray characters.") from None
        except (SSEError, ValidationError, httpx.DecodingError):
            raise _problem("did not send an OpenAI chat stream. Check its address.") from None
        except httpx.HTTPError:
            raise _problem("broke off its reply.") from None

    def _stream(self, body: object) -> Iterator[str]:
        deadline = time.monotonic() + self._seconds
        # The photo goes to this address alone: by no proxy from the environment, and no redirect.
        with (
            httpx.Client(
                headers=self._headers, timeout=self._seconds, trust_env=False, follow_redirects=False
            ) as client,
            connect_sse(client, "POST", self._url, json=body) as source,
        ):
            if not source.response.is_success:
                status = source.response.status_code
                raise _problem(f"answered with status {status}. {ADVICE.get(status // 100, ADVICE[5])}")
            source.response.stream = _Timed(source.response.stream, deadline)
            for event in source.iter_sse():
                step()
                if event.data == "[DONE]":
                    return
                chunk = Chunk.model_validate_json(event.data or "{}")
                choice = chunk.choices[0] if chunk.choices else Choice()
                if chunk.error or event.event == "error" or choice.finish_reason in ("error", "abort"):
                    raise _problem(f"failed during its reply. {ADVICE[5]}")
                if choice.delta.content:
                    yield choice.delta.content
                if choice.finish_reason:  # Not every server sends [DONE].
                    return
        raise _problem("broke off its reply.")


class _Timed(httpx.SyncByteStream):
    """Ends a stream at a deadline. httpx limits only silence, which keep-alives can put off for ever."""

    def __init__(self, stream: httpx.SyncByteStream | httpx.AsyncByteStream, deadline: float) -> None:
        assert isinstance(stream, httpx.SyncByteStream)
        self._stream = stream
        self._deadline = deadline

    def __iter__(self) -> Iterator[bytes]:
        for data in self._stream:
            if time.monotonic() > self._deadline:
                raise httpx.ReadTimeout("Past the deadline")
            yield data

    def close(self) -> None:
        self._stream.close()


def _problem(fault: str) -> Problem:
    return Problem(f"The remote model's server {fault}")


def _data_url(picture: Image.Image) -> str:
    small = picture.convert("RGB")
    small.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    small.info = {}  # Saving would keep a JPEG's comment.
    file = io.BytesIO()
    small.save(file, "JPEG", quality=90)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
