"""Notices the cut-off files that decoders accept, filling what is missing with green or grey."""

import io
from collections.abc import Iterator

from PIL import Image

END_OF_JPEG = b"\xff\xd9"


def is_cut_off(image: Image.Image, data: bytes) -> bool:
    """Judged from the bytes, before decoding."""
    if image.format in ("HEIF", "AVIF"):
        return any(end > len(data) or _ends_blank(data[start:end]) for start, end in _coded_boxes(data))
    if image.format == "WEBP":
        return _ends_blank(data[: 8 + int.from_bytes(data[4:8], "little")])
    if image.format in ("JPEG", "MPO"):
        return _ends_blank(data) and END_OF_JPEG not in data[data.rfind(b"\xff\xda") :]
    return False


def was_filled_in(image: Image.Image, data: bytes, draft: int) -> bool:
    """Whether a decoded JPEG had been cut and closed again, as recovery tools do.

    The missing part comes out mid-grey. It is told from real grey by adding bytes at the end,
    which change nothing in a whole file."""
    corner = image.getpixel((image.width - 1, image.height - 1))
    if (
        image.format not in ("JPEG", "MPO")
        or corner not in (128, (128, 128, 128))
        or data[-2:] != END_OF_JPEG
    ):
        return False
    with Image.open(io.BytesIO(data[:-2] + b"\x55" * 256 + END_OF_JPEG), formats=["JPEG"]) as longer:
        longer.draft(None, (draft, draft))
        return longer.tobytes() != image.tobytes()


def _ends_blank(coded: bytes) -> bool:
    """An interrupted copy leaves the rest of a file as zeros."""
    return coded.endswith(bytes(max(4096, len(coded) // 20)))


def _coded_boxes(data: bytes) -> Iterator[tuple[int, int]]:
    """Where each box of picture data starts and claims to end, up to any video that follows."""
    start = 0
    for _ in range(100):
        size, name = int.from_bytes(data[start : start + 4]), data[start + 4 : start + 8]
        if size == 1:
            size = int.from_bytes(data[start + 8 : start + 16])
        if name == b"mdat":
            yield start, start + size if size else len(data)
        if size < 8 or (start and name == b"ftyp"):
            return
        start += size
