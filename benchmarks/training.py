"""Measures one epoch's peak memory and time as a data set grows to the size of VQA v2.

python -m benchmarks.training

The data is made up: random words, answers and cached features.
"""

import json
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import psutil
import torch

from benchmarks.server import SEESAY
from model.features import FeatureCache, View
from model.vgg import FEATURES, Look

FULL_QUESTIONS, FULL_PHOTOS = 443_757, 82_783
WORDS = [f"word{number}" for number in range(12_000)]


def make_data(folder: Path, share: float) -> None:
    chance, numbers = random.Random(0), np.random.default_rng(0)
    photos = [folder / f"COCO_train2014_{number:012}.jpg" for number in range(round(share * FULL_PHOTOS))]
    for photo in photos:
        photo.touch()
    views = (View(str(photo), mirrored) for photo in photos for mirrored in (False, True))
    looks = ((view, Look(numbers.random(FEATURES).astype(np.float16), None)) for view in views)
    FeatureCache(folder / "home", torch.device("cpu")).keep(looks)

    ids = [{"question_id": n, "image_id": n % len(photos)} for n in range(round(share * FULL_QUESTIONS))]
    questions = [row | {"question": " ".join(chance.choices(WORDS, k=chance.randint(4, 9)))} for row in ids]
    annotations = [row | {"answers": [{"answer": chance.choice(WORDS[:1100])}] * 10} for row in ids]
    for name, rows in (("questions", questions), ("annotations", annotations)):
        (folder / f"train_{name}.json").write_text(json.dumps({name: rows}))
    lines = (f"{word} {' '.join(map(str, numbers.normal(size=300).round(3)))}\n" for word in WORDS)
    (folder / "vectors.txt").write_text("".join(lines))


@click.command(help=__doc__)
def main() -> None:
    for share in (0.1, 1):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            make_data(folder, share)
            command = [
                SEESAY,
                "model",
                "train",
                ".",
                "--out=bundle",
                "--word-vectors=vectors.txt",
                "--epochs=1",
            ]
            start, peak = time.perf_counter(), 0
            process = psutil.Popen(
                command, cwd=folder, env=os.environ | {"SEESAY_HOME": "home"}, stdout=subprocess.DEVNULL
            )
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.05)
            if process.returncode:
                raise click.ClickException("Training failed.")
            seconds = time.perf_counter() - start
        click.echo(
            f"{round(share * FULL_QUESTIONS):,} questions: {peak / 1e6:,.0f} MB at most, {seconds:.0f} s"
        )


if __name__ == "__main__":
    main()
