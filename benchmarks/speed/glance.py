"""The glance's candidates over HTTP, in turns with plain float32 in one process."""

import time
from itertools import cycle

import click

from benchmarks.server import Client, serving
from benchmarks.speed.cases import Bench
from benchmarks.speed.plain import PlainLstm, plain_candidates, plain_features, plain_vgg
from benchmarks.timing import PAUSE, QUESTIONS, compare
from model.limits import CANDIDATES

SORTS = {
    "800 px JPEG": (800, "JPEG", None),
    "12 MP JPEG": (4032, "JPEG", 10),
    "12 MP HEIC": (4032, "HEIF", 10),
}


def glance(bench: Bench) -> None:
    vgg, lstm = plain_vgg(), PlainLstm(100, CANDIDATES, 300)
    sorts = {name: bench.photos(*sort) for name, sort in SORTS.items()}

    def plain(photo: bytes, question: str) -> None:
        plain_candidates(lstm, plain_features(vgg, [photo]), question)

    with serving(["--no-study"], SEESAY_RATE_LIMIT="off") as server, Client(server.url) as client:
        for name, photos in sorts.items():
            for photo, question in zip(photos, cycle(QUESTIONS)):
                bench.time(f"Plain float32, {name}", plain, photo, question)
                sent = to_candidates(bench, f"Seesay, {name}", client, photo, question)
                to_candidates(bench, "Seesay, a follow-up", client, sent, QUESTIONS[1])
    found = bench.medians()
    for name in sorts:
        compare(f"Candidates for a new {name}", found[f"Seesay, {name}"], found[f"Plain float32, {name}"], 4)
    click.echo(f"=> Candidates on a follow-up: {found['Seesay, a follow-up']:.1f} ms. The target is 15.\n")


def to_candidates(bench: Bench, name: str, client: Client, photo: bytes | str, question: str) -> str:
    """From the first byte of the upload, or of the question, to the candidates event."""
    time.sleep(PAUSE)
    start = time.perf_counter()
    sent = client.upload(photo) if isinstance(photo, bytes) else photo
    came = {event["event"]: time.perf_counter() for event in client.events(client.ask(sent, question))}
    bench.times[name].append(1000 * (came["candidates"] - start))
    return sent
