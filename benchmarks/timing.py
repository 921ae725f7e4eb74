"""What the benchmarks share: photos, a stopwatch and a way to report."""

import io
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import numpy as np
from PIL import Image, ImageOps

import model.photo  # noqa: F401  It teaches Pillow HEIF.

QUESTIONS = ["What is this?", "What color is the shirt?", "Is there a dog in this picture?"]
PAUSE = 0.2  # So that each request meets an idle server.


def pictures(folder: Path | None, count: int) -> list[Image.Image]:
    if folder:
        return [Image.open(path).convert("RGB") for path in sorted(folder.glob("*.jpg"))[-count:]]
    blotches = np.random.default_rng(0).integers(256, size=(count, 75, 100, 3), dtype=np.uint8)
    return list(map(Image.fromarray, blotches))


def encoded(picture: Image.Image, side: int, form: str) -> bytes:
    file = io.BytesIO()
    options = (
        {"quality": 60, "enc_params": {"preset": "ultrafast"}, "tile_size": 512}
        if form == "HEIF"
        else {"quality": 90}
    )
    fitted = ImageOps.fit(picture, (side, side * 3 // 4))
    if side > 2 * picture.width:  # A sensor's grain makes the file as large as a phone's.
        grain = np.random.default_rng(0).integers(-3, 4, (fitted.height, fitted.width, 1), np.int16)
        fitted = Image.fromarray((np.asarray(fitted) + grain).clip(0, 255).astype(np.uint8))
    fitted.save(file, form, **options)
    return file.getvalue()


def milliseconds(work: Callable[[], object]) -> float:
    time.sleep(PAUSE)
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def report(name: str, times: Sequence[float]) -> float:
    median, slow = np.percentile(times, [50, 95])
    click.echo(f"{name}: median {median:.1f} ms, 95th percentile {slow:.1f} ms, {len(times)} runs")
    return float(median)


def compare(name: str, ours: float, theirs: float, target: float) -> None:
    """Of two times."""
    verdict = "met" if theirs / ours >= target else "MISSED"
    click.echo(f"=> {name}: {theirs / ours:.2f} times as fast. The target is {target:.3g}: {verdict}.\n")
