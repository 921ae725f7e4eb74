"""Counts the barcodes read right and wrong, beside plain zxing-cpp.

python -m benchmarks.barcodes FOLDER

The folder holds photos and expected.json, which maps each file's name to its code's text.
"""

import json
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import click
import zxingcpp
from PIL import Image, ImageOps

from model.study.barcodes import find_barcodes

READERS: dict[str, Callable[[Image.Image], set[str]]] = {
    "Seesay": lambda picture: {code.text for code in find_barcodes(picture)},
    "zxing-cpp": lambda picture: {code.text for code in zxingcpp.read_barcodes(picture)},
}


def outcome(texts: set[str], expected: str) -> str:
    """A wrong number spoils a photo even beside the right one: the user cannot tell them apart."""
    if texts - {expected}:
        return "wrong"
    return "right" if texts else "missed"


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    for reader, read in READERS.items():
        counts: Counter[str] = Counter()
        seconds = 0.0
        for name, text in expected.items():
            with Image.open(folder / name) as image:
                picture = ImageOps.exif_transpose(image).convert("RGB")
            start = time.process_time()
            counts[outcome(read(picture), text)] += 1
            seconds += time.process_time() - start
        print(
            f"{reader}: {counts['right']} right, {counts['wrong']} wrong, {counts['missed']} missed; "
            f"{1000 * seconds / len(expected):.0f} ms of CPU time a photo"
        )


if __name__ == "__main__":
    main()
