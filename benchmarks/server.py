"""A real `seesay serve` and a client for it, for the benchmarks and the tests."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

SEESAY = str(Path(sys.executable).with_name("seesay"))


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[str]
    url: str
    printed: str


@contextmanager
def serving(options: Sequence[str] = (), folder: Path | None = None, **variables: str) -> Iterator[Server]:
    command = [SEESAY, "serve", "--port", "0", *options]
    with subprocess.Popen(
        command, env=os.environ | variables, cwd=folder, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            printed = []
            for line in process.stdout or ():
                printed.append(line)
                if url := re.search(r"(?<=ready at ).*?(https?://127\.0\.0\.1:\d+)", line):
                    yield Server(process, url[1], "".join(printed))
                    return
            raise RuntimeError("seesay serve ended before it was ready")
        finally:
            process.send_signal(signal.SIGINT)


class Client(httpx.Client):
    def __init__(self, url: str, **options: Any) -> None:
        super().__init__(base_url=url, trust_env=False, timeout=60, **options)

    def upload(self, data: bytes) -> str:
        reply = self.post("/api/v1/photos", files={"photo": ("photo", data)})
        return str(reply.raise_for_status().json()["id"])

    def ask(self, photo: str, question: str) -> str:
        reply = self.post(f"/api/v1/photos/{photo}/questions", json={"question": question})
        return str(reply.raise_for_status().json()["id"])

    def events(self, question: str, last: str = "") -> Iterator[dict[str, Any]]:
        """Each event's fields as it arrives, with its data parsed."""
        headers = {"Last-Event-ID": last} if last else {}
        with self.stream("GET", f"/api/v1/questions/{question}/events", headers=headers) as reply:
            if reply.is_error:
                reply.read()
            event: dict[str, Any] = {}
            for line in reply.raise_for_status().iter_lines():
                name, _, value = line.partition(": ")
                if name:
                    event[name] = json.loads(value) if name == "data" else value
                elif event:
                    yield event
                    event = {}

    def answer(self, photo: str, question: str) -> dict[str, Any]:
        *_, final = self.events(self.ask(photo, question))
        return dict(final["data"])

    def studied_answer(self, photo: str, question: str) -> dict[str, Any]:
        """For timing, where a quick failure must not count."""
        if (result := self.answer(photo, question))["source"] != "study":
            raise RuntimeError("The study did not answer.")
        return result
