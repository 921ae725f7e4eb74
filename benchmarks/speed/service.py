"""The whole service over HTTP, in turns with its peers."""

import time
from contextlib import ExitStack

import click
import torch

from benchmarks.parts import megabytes
from benchmarks.server import Client, serving
from benchmarks.speed.cases import Bench
from benchmarks.speed.peers import Llama, Transformers, llama_server
from benchmarks.timing import PAUSE, QUESTIONS, compare
from model.study.proposer import BRIEFLY, MOST_TOKENS

SIZES = {"800 px": 800, "12 MP": 4032}


def service(bench: Bench) -> None:
    with ExitStack() as stack:
        server = stack.enter_context(serving(SEESAY_RATE_LIMIT="off"))
        client = stack.enter_context(Client(server.url))
        peers: dict[str, Transformers | Llama] = {
            f"transformers, {name}": Transformers(getattr(torch, name)) for name in ("bfloat16", "float32")
        }
        if bench.llama:
            peers["llama.cpp"] = stack.enter_context(llama_server(bench.llama))
        for size, side in SIZES.items():
            for number, (example, photo) in enumerate(zip(bench.examples, bench.photos(side), strict=True)):
                _time_answer(bench, f"Seesay, new {size}", client, photo, example.question)
                sent = _studied(client, photo)
                _time_answer(bench, f"Seesay, studied {size}", client, sent, example.question)
                for question in QUESTIONS[1:]:
                    _time_answer(bench, "Seesay, follow-up", client, sent, question)
                for name, peer in peers.items() if bench.is_peers_turn(number) else ():
                    bench.time(
                        f"{name}, new {size}", peer.reply, photo, example.question + BRIEFLY, MOST_TOKENS
                    )
                    for question in QUESTIONS[1:] if isinstance(peer, Llama) else ():
                        bench.time(f"{name}, follow-up", peer.reply, photo, question + BRIEFLY, MOST_TOKENS)
            found = bench.medians()
            fastest, studied = (
                min(found[f"{name}, new {size}"] for name in peers),
                found[f"Seesay, studied {size}"],
            )
            compare(f"A new {size} photo", found[f"Seesay, new {size}"], fastest, 8)
            compare("A studied photo, beside a peer's new one", studied, fastest, 30)
            if bench.llama:
                compare(
                    "A follow-up, beside llama.cpp's",
                    found["Seesay, follow-up"],
                    found["llama.cpp, follow-up"],
                    1,
                )
        for photo in bench.photos(800, count=8):
            bench.time("Seesay, advice and text for a new 800 px photo", _advised, client, photo)
            bench.time(
                "Seesay, a description", client.studied_answer, _studied(client, photo), "Describe this"
            )
        bench.medians()
        click.echo(f"=> Memory: {megabytes(server.process.pid) / 1000:.2f} GB. The target is 4.\n")


def _time_answer(bench: Bench, name: str, client: Client, photo: bytes | str, question: str) -> None:
    """Giving up can be quick, so it is kept apart."""
    time.sleep(PAUSE)
    start = time.perf_counter()
    result = client.studied_answer(client.upload(photo) if isinstance(photo, bytes) else photo, question)
    taken = 1000 * (time.perf_counter() - start)
    bench.times[name + ", no answer" * (result["verdict"] == "cannot_tell")].append(taken)


def _advised(client: Client, data: bytes) -> str:
    photo = client.upload(data)
    while client.get(f"/api/v1/photos/{photo}").json()["state"] not in ("done", "failed"):
        time.sleep(0.05)
    return photo


def _studied(client: Client, data: bytes) -> str:
    """The study goes on for a moment after its advice, and a person takes longer than that to ask."""
    photo = _advised(client, data)
    time.sleep(0.3)
    return photo
