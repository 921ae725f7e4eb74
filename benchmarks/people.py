"""People who keep sending photos of words that are theirs alone, and check what comes back."""

import io
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from threading import Event

import httpx

from benchmarks.cards import label, photographed
from benchmarks.server import Client
from model.result import Json

NAMES = ["Amber", "Cedar", "Maple", "Willow"]
THINGS = ["Teapot", "Ladder", "Pillow", "Garden", "Window", "Basket", "Pencil"]
SILENCE_SECONDS = 180
FAULTS = ("lost", "answered twice", "another's answer")


@dataclass
class Record:
    outcomes: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)

    @property
    def is_clean(self) -> bool:
        return bool(self.outcomes["answered by the study"]) and not any(map(self.outcomes.get, FAULTS))


@contextmanager
def asking(url: str, people: int, pause: float) -> Iterator[Record]:
    record, done = Record(), Event()

    def person(name: str) -> None:
        with Client(url) as client:
            for thing in cycle(THINGS):
                if done.wait(pause):
                    return
                record.outcomes[_ask(client, name, thing, record.seconds)] += 1

    with ThreadPoolExecutor(people) as pool:
        everyone = [pool.submit(person, name) for name in NAMES[:people]]
        try:
            yield record
        finally:
            done.set()
    for each in everyone:
        each.result()


def _ask(client: Client, name: str, thing: str, seconds: list[float]) -> str:
    photographed(label([f"{name} {thing}"])).save(file := io.BytesIO(), "JPEG")
    try:
        question = client.ask(photo := client.upload(file.getvalue()), "Read the text")
    except httpx.HTTPError:
        return "not accepted"
    start = time.monotonic()
    if not (result := _followed(client, question)):
        return "lost"
    seconds.append(time.monotonic() - start)
    try:
        again = client.get(f"/api/v1/questions/{question}")
        if again.is_success and result["state"] == "done" and again.json() != result:
            return "answered twice"
        client.delete(f"/api/v1/photos/{photo}")
    except httpx.TransportError:
        pass
    if result["state"] == "failed":
        return f"told: {result['spoken']}"
    if any(word in result["spoken"] for word in {*NAMES, *THINGS} - {name, thing}):
        return "another's answer"
    if result["source"] == "study" and f"{name} {thing}" not in result["spoken"]:
        return "misread"
    return f"answered by the {result['source']}"


def _followed(client: Client, question: str) -> Json | None:
    """As an EventSource would, across broken connections."""
    last, deadline = "", time.monotonic() + SILENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            for event in client.events(question, last):
                last = event.get("id", last)
                if event["event"] in ("done", "failed"):
                    return dict(event["data"])
        except httpx.HTTPStatusError as error:
            if error.response.status_code == 404:
                return {"state": "failed", "spoken": error.response.json()["error"]["message"]}
        except httpx.TransportError:
            pass
        time.sleep(0.5)
    return None
