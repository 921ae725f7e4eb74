"""Times the glance over HTTP, beside plain float32 VGG-16 in the same run.

python -m benchmarks.glance [FOLDER_OF_PHOTOS]
"""

import io
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path

import click
import numpy as np
import torch
from PIL import Image, ImageOps

from benchmarks.server import Client, serving
from model import hub
from model.photo import decode
from model.vgg import load_torchvision, normalised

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
    ImageOps.fit(picture, (side, side * 3 // 4)).save(file, form, **options)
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


def plain_vgg(photo: bytes) -> Callable[[], object]:
    """torchvision's forward pass alone, with no decoding."""
    network = load_torchvision(hub.fetch(hub.VGG))
    copies = {name: values.clone() for name, values in network.state_dict().items()}
    network.load_state_dict(copies, assign=True)  # In memory like any model's, not mapped from the file.
    return partial(network, normalised(torch.from_numpy(decode(photo).pixels[None])).contiguous())


def candidates(client: Client, photo: bytes | str, question: str) -> None:
    """From the first byte of the upload, or of the question, to the candidates event."""
    asked = client.ask(client.upload(photo) if isinstance(photo, bytes) else photo, question)
    if not any(event["event"] == "candidates" for event in client.events(asked)):
        raise click.ClickException("A question ended with no candidates.")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path), required=False)
@click.option("--count", default=60, show_default=True)
def main(folder: Path | None, count: int) -> None:
    chosen = pictures(folder, count)
    small = [encoded(picture, 800, "JPEG") for picture in chosen]
    large = {form: [encoded(picture, 4032, form) for picture in chosen[:10]] for form in ("JPEG", "HEIF")}
    forward = plain_vgg(small[0])
    forward()

    with serving(["--no-study"], SEESAY_RATE_LIMIT="off") as server, Client(server.url) as client:

        def timed(photos: Sequence[bytes | str]) -> Iterator[float]:
            for question, photo in zip(cycle(QUESTIONS), photos):
                yield milliseconds(partial(candidates, client, photo, question))

        # In turns, so that both meet the same noise from the rest of the machine.
        served, alone = zip(*((taken, milliseconds(forward)) for taken in timed(small)), strict=True)
        plain, new = report("Plain float32 VGG-16", alone), report("New 800 px JPEG", served)
        seen = [client.upload(data) for data in small]
        client.answer(seen[-1], "")
        report("Second question", list(timed(seen)))
        for form, photos in large.items():
            report(f"New 12 MP {form}", list(timed(photos)))
    click.echo(f"A new 800 px photo takes {new / plain:.2f} of plain VGG-16's time. The target is 0.33.")


if __name__ == "__main__":
    main()
