"""Measures the targets for a GPU: `python -m benchmarks.gpu [FOLDER_OF_PHOTOS]`."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import click
import torch

from app import ROOT
from benchmarks.server import Client, serving
from benchmarks.speed.learning import made_up_course, written
from benchmarks.timing import QUESTIONS, encoded, milliseconds, pictures, report
from model.device import choose_device
from model.features import FeatureCache
from model.settings import read_settings

PEOPLE = 16


def answers(photos: list[bytes]) -> None:
    with serving(SEESAY_RATE_LIMIT="off") as server, Client(server.url) as client:
        sent = []

        def new(data: bytes) -> None:
            sent.append(client.upload(data))
            client.studied_answer(sent[-1], QUESTIONS[0])

        def converse(photo: str) -> None:
            for question in QUESTIONS:
                client.studied_answer(photo, question)

        # Each is done twice, since a CUDA graph is recorded when its shape is first met.
        for turn in ("first", "again"):
            report(
                f"A new photo, {turn} (target 150 ms)", [milliseconds(partial(new, data)) for data in photos]
            )
            report(
                f"A studied photo, {turn}",
                [milliseconds(partial(client.studied_answer, sent[-1], q)) for q in QUESTIONS],
            )
            start, recent = time.perf_counter(), sent[-PEOPLE:]
            with ThreadPoolExecutor(PEOPLE) as people:
                list(people.map(converse, recent))
            rate = len(recent) * len(QUESTIONS) / (time.perf_counter() - start)
            click.echo(f"{len(recent)} people at once, {turn}: {rate:.1f} questions a second (target 50)")


def learning(photos: list[bytes], device: torch.device, share: float) -> None:
    with tempfile.TemporaryDirectory() as name:
        cache = FeatureCache(folder := Path(name), device)
        paths = written(folder / "photos", list(islice(cycle(photos), round(20_000 * share))))
        rate = 1000 * len(paths) / milliseconds(partial(cache.extract, paths))
        click.echo(f"Features, from the files to the cache: {rate:,.0f} photos a second (target 3,000)")
        learner, lessons = made_up_course(folder, cache, round(215_000 * share))
        for epoch in range(2):
            seconds = milliseconds(partial(learner.learn, lessons, epoch)) / 1000
            click.echo(f"An epoch of {len(lessons):,} questions: {seconds:.1f} s (target 2 for 215,000)")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path), required=False)
@click.option("--rehearse", is_flag=True, help="Run a hundredth of it, with or without a GPU.")
def main(folder: Path | None, rehearse: bool) -> None:
    device = choose_device(read_settings())
    if device.type != "cuda" and not rehearse:
        raise click.ClickException("torch finds no GPU.")
    click.echo(torch.cuda.get_device_name() if device.type == "cuda" else "These are a CPU's figures.")
    chosen = pictures(folder, 3 if rehearse else 32)
    answers([encoded(picture, 800, "JPEG") for picture in chosen])
    learning([encoded(picture, 640, "JPEG") for picture in chosen], device, 0.01 if rehearse else 1)
    agreement = [sys.executable, "-m", "pytest", "-q", "-k", "cuda", "tests/model", "tests/study"]
    sys.exit(subprocess.run(agreement, cwd=ROOT).returncode)


if __name__ == "__main__":
    main()
