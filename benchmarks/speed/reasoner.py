"""The vision-language model alone, on the same prompt. transformers gets the same single tile."""

import io
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from multiprocessing import get_context

import torch
from PIL import Image

from benchmarks.speed.cases import Bench
from benchmarks.speed.peers import Transformers, llama_server
from benchmarks.timing import compare
from model.settings import read_settings
from model.study.describing import DESCRIBE
from model.study.describing import MOST_TOKENS as LONG
from model.study.proposer import BRIEFLY, MOST_TOKENS
from model.study.study import Study

LLAMAS = {"llama.cpp": "mmproj.gguf", "llama.cpp, fewest tiles": "mmproj-small.gguf"}


@cache
def _study() -> Study:
    (study := Study(read_settings())).warm()
    return study


def _reply(photo: bytes, request: str, most_tokens: int) -> list[float]:
    return [
        time.perf_counter() for _ in _study().chat.reply(Image.open(io.BytesIO(photo)), request, most_tokens)
    ]


def reasoner(bench: Bench) -> None:
    peers = {
        f"transformers, {name}": Transformers(getattr(torch, name), False).reply
        for name in ("bfloat16", "float32")
    }
    with ExitStack() as stack:
        # In a process of its own, as in the service.
        apart = stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))

        def ours(photo: bytes, request: str, most_tokens: int) -> list[float]:
            return apart.submit(_reply, photo, request, most_tokens).result()

        ours(bench.photos(800, count=1)[0], DESCRIBE, 1)
        llamas = {
            name: stack.enter_context(llama_server(bench.llama, eye))
            for name, eye in LLAMAS.items()
            if bench.llama
        }
        for number, (example, photo) in enumerate(zip(bench.examples, bench.photos(800), strict=True)):
            for name, reply in ({"Seesay": ours} | peers).items():
                bench.time(f"{name}, a short answer", reply, photo, example.question + BRIEFLY, MOST_TOKENS)
            for name, reply in ({"Seesay": ours} | (peers if bench.is_peers_turn(number) else {})).items():
                first, *later = reply(photo, DESCRIBE, LONG)
                bench.times[f"{name}, a token"].append(1000 * (later[-1] - first) / len(later))
            for name, llama in llamas.items() if bench.is_peers_turn(number) else ():
                bench.time(
                    f"{name}, a short answer", llama.reply, photo, example.question + BRIEFLY, MOST_TOKENS
                )
                bench.times[f"{name}, a token"].append(
                    llama.reply(photo, DESCRIBE, LONG)["predicted_per_token_ms"]
                )
    found = bench.medians()
    fastest = min(found[f"{name}, a short answer"] for name in [*peers, *llamas])
    compare("A short answer from one tile", found["Seesay, a short answer"], fastest, 2)
    for name in llamas:
        compare(f"Decoding, beside {name}", found["Seesay, a token"], found[f"{name}, a token"], 1)
