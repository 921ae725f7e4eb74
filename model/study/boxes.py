"""Finds where the lines of text are, looking closer only where there may be small print."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from model.photo import Pixels
from model.study.detail import Detail
from model.study.reading import Corners, size
from model.study.scaling import scaled

OVERVIEW = 896
SMALL = 11
"""Boxes lower than this many pixels run together, so they are looked for again at twice the size."""
LARGE = 64
"""Higher ones, such as a display's digits, fall apart or are missed, so it also stands back."""
MOST_PIXELS = 4_000_000  # In one look, which takes about a second and 400 MB for each million.

Detect = Callable[[Pixels], Sequence[Corners]]
Region = tuple[int, int, int, int]


def find_boxes(picture: Pixels, detect: Detect, reads: Callable[[Corners], bool]) -> list[Corners]:
    height, width = picture.shape[:2]
    scale = min(max(1, 480 / max(width, height)), OVERVIEW / (width * height * 4 / 3) ** 0.5)
    boxes: list[Corners] = []
    found = _look(picture, (0, 0, width, height), scale, detect)
    for box in _look(picture, (0, 0, width, height), scale / 3, detect):
        if size(box)[1] * scale >= LARGE:
            found = _with_whole(box, found)
    first, detail = True, Detail(picture, 2 * scale)

    def is_line(box: Corners) -> bool:
        """From afar, a line or a paragraph of small print can pass for a short word in a larger one."""
        if max(size(box)) > 7 * min(size(box)):
            return True
        return size(box)[1] * scale > LARGE / 2 and (not detail.lies_in(box) or reads(box))

    while scale < 0.7:
        boxes += [box for box in found if size(box)[1] * scale >= SMALL]
        found = [box for box in found if size(box)[1] * scale < SMALL]
        lines = [box for box in boxes if is_line(box)]
        hints = [*found, *(detail.patches(lines) if first else ())]
        if not hints:
            break
        region = _around(np.concatenate(hints), round(24 / scale), width, height)
        closer = _closer(scale, (region[2] - region[0]) * (region[3] - region[1]))
        if closer < 1.4 * scale:
            break
        scale, first = closer, False
        found = [box for box in _look(picture, region, scale, detect) if not _is_within(box, lines)]
        boxes = [box for box in boxes if not any(_is_small_print_in(box, other) for other in found)]
        found = [box for box in found if not _is_within(box, boxes)]
    return boxes + found


def cut_out(picture: Pixels, box: Corners, margin: float = 0) -> Pixels:
    """The box straightened, with a margin of so many times its height at each end."""
    length, height = size(box)
    across, down = margin * height, margin * height / 4
    target = (np.array([[0, 0], [length, 0], [0, height]]) + np.array([across, down])).astype(np.float32)
    transform = cv2.getAffineTransform(box[[0, 1, 3]], target)
    shape = (max(1, round(length + 2 * across)), max(1, round(height + 2 * down)))
    cut = cv2.warpAffine(picture, transform, shape, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cut, np.uint8)


def _closer(scale: float, area: int) -> float:
    """Twice the size, and for a small region as large as costs no more than the overview did."""
    return min(max(2 * scale, OVERVIEW / math.sqrt(area)), 1, math.sqrt(MOST_PIXELS / area))


def _look(picture: Pixels, region: Region, scale: float, detect: Detect) -> list[Corners]:
    left, top, right, bottom = region
    part = scaled(picture[top:bottom, left:right], scale)
    # The detector works in squares of 32 pixels, and would stretch the part to fit them.
    padded = np.pad(part, [(0, -part.shape[0] % 32), (0, -part.shape[1] % 32), (0, 0)], "edge")
    return [(box / scale + (left, top)).astype(np.float32) for box in detect(padded)]


def _with_whole(large: Corners, boxes: list[Corners]) -> list[Corners]:
    """A large box takes the place of its own pieces, but not of smaller lines that it has run together."""
    pieces = [box for box in boxes if _is_within(box, [large])]
    length, height = size(large)
    if _is_within(large, boxes) and any(max(size(box)) > 0.8 * length for box in pieces):
        return boxes
    if any(max(size(box)) < 0.5 * height or size(box)[1] < 0.6 * min(length, height) for box in pieces):
        return boxes
    return [large, *(box for box in boxes if not _is_within(box, [large]))]


def _around(points: Corners, margin: int, width: int, height: int) -> Region:
    (left, top), (right, bottom) = points.min(0).astype(int) - margin, points.max(0).astype(int) + margin
    return max(left, 0), max(top, 0), min(right, width), min(bottom, height)


def _is_small_print_in(box: Corners, other: Corners) -> bool:
    height, length = sorted(size(other))
    return length > 3 * height and height < 0.6 * min(size(box)) and _is_within(other, [box])


def _is_within(box: Corners, others: Sequence[Corners]) -> bool:
    return any(cv2.pointPolygonTest(other, box.mean(0).tolist(), False) >= 0 for other in others)
