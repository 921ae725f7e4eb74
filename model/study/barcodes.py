"""Reads the barcodes in a picture. A wrong number is worse than none.

Square codes correct their own errors, so one reading is believed. A code of bars has one check
digit at best: it is cut out, laid level and read in several ways, and the readings must agree.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
import zxingcpp
from cv2.typing import MatLike
from PIL import Image
from zxingcpp import BarcodeFormat, BarcodeFormats

from model.study.scaling import scaled

# Aztec runes, film edges and the like are left out: they are rare, and each is a chance of a false code.
SQUARES = BarcodeFormats(
    [BarcodeFormat.QRCode, BarcodeFormat.DataMatrix, BarcodeFormat.AztecCode, BarcodeFormat.PDF417]
)
QR = BarcodeFormats(BarcodeFormat.QRCode)
BARS = BarcodeFormats(
    [
        BarcodeFormat.EANUPC,
        BarcodeFormat.DataBar,
        BarcodeFormat.Code128,
        BarcodeFormat.Code93,
        BarcodeFormat.Code39,
        BarcodeFormat.Codabar,
        BarcodeFormat.ITF,
    ]
)

GAMMAS = (0.6, 1, 1.8)
"""Thin or thicken the bars, against spread ink and glare."""
SHARPENINGS = ((1, 0), (4, 1.5), (4, 4), (8, 1), (8, 2.5), (6, 7))
"""Radius and amount, for a code drawn LENGTH pixels long."""
LENGTH = 640
BAR_PIXELS = 14
"""A code of many bars is drawn longer, so that each bar and its space keep this many pixels."""
VOTES = 4
"""Of those 18 ways to read a code of bars, this many must agree."""
LEAD = 3
"""They must also outnumber any other reading of the same spot by this factor."""

MOST_PATCHES = 8
"""Bounds the time spent on blinds and striped shirts."""
FEWEST_BARS = 12
CELL = 8
"""Stripes are sought in squares of this many pixels."""


@dataclass(frozen=True)
class Barcode:
    format: str
    text: str


@dataclass(frozen=True)
class Patch:
    """A rectangle in the picture. Its length runs across the bars, at `angle` radians."""

    x: float
    y: float
    length: float
    height: float
    angle: float

    @property
    def axes(self) -> MatLike:
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        return np.array([[cos, -sin], [sin, cos]])

    def holds(self, other: "Patch", slack: float = 0) -> bool:
        """Whether the other's centre lies inside, or at most `slack` above or below."""
        along, across = np.abs(np.array([other.x - self.x, other.y - self.y]) @ self.axes)
        return bool(along <= self.length / 2 and across <= self.height / 2 + slack)


def find_barcodes(picture: Image.Image) -> list[Barcode]:
    """Each code once, with zxing-cpp's text: UPC-A and UPC-E come as 13 digits."""
    grey = np.asarray(picture.convert("L"))
    return list(dict.fromkeys([*_codes_of_bars(grey), *_square_codes(grey)]))


def _square_codes(grey: MatLike) -> Iterator[Barcode]:
    # Only QR codes are cheap enough to look for at a large photo's full size.
    scale = min(2, 1600 / max(grey.shape))
    medium = scaled(grey, scale)
    sharp = cv2.addWeighted(medium, 2.5, cv2.GaussianBlur(medium, (0, 0), 3), -1.5, 0)
    views = [(grey, SQUARES)] if scale >= 1 else [(medium, SQUARES), (grey, QR)]
    for view, formats in [*views, (sharp, QR)]:
        for found in zxingcpp.read_barcodes(view, formats):
            if found.text:
                yield Barcode(str(found.format), found.text)


def _codes_of_bars(grey: MatLike) -> Iterator[Barcode]:
    readings: dict[Barcode, list[Patch]] = defaultdict(list)
    done: list[Patch] = []
    for patch in _patches(grey):
        if len(done) == MOST_PATCHES:
            break
        if any(_alike(patch, other) for other in done):
            continue
        done.append(patch)
        seen: dict[Barcode, list[Patch]] = defaultdict(list)
        for reading in _readings(grey, patch):
            for code, place in reading.items():
                seen[code].append(place)
        # Patches overlap, and the same misreading made twice is no more evidence.
        for code, places in seen.items():
            readings[code] = max(readings[code], places, key=len)
    for code, places in readings.items():
        # Serial numbers come in close stacks. Shop codes never do: a second number nearby is a misreading.
        gap = 0.05 if code.format.startswith(("EAN", "UPC")) else 0
        rivals = [
            len(others) for rival, others in readings.items() if rival != code and _meet(places, others, gap)
        ]
        if len(places) >= max(VOTES, LEAD * max(rivals, default=0)):
            yield code


def _alike(patch: Patch, other: Patch) -> bool:
    same_size = 0.85 < patch.length / other.length < 1.15 and 0.6 < patch.height / other.height < 1.6
    return same_size and patch.holds(other) and other.holds(patch)


def _meet(places: list[Patch], others: list[Patch], gap: float) -> bool:
    return any(a.holds(b, b.height / 2 + gap * a.length) for a, b in product(places, others))


def _patches(grey: MatLike) -> Iterator[Patch]:
    """Where codes of bars may lie, likeliest first."""
    for found in zxingcpp.read_barcodes(grey, BARS):
        place = _place(_corners(found))
        yield Patch(place.x, place.y, place.length, max(place.height, place.length / 4), place.angle)
    stripes: list[tuple[float, Patch]] = []
    scale = min(1, 2048 / max(grey.shape))
    level = scaled(grey, scale)
    while min(level.shape) >= 2 * CELL and max(level.shape) >= 100:
        stripes += _stripes(level, scale)
        level, scale = scaled(level, 0.5), scale / 2
    for _, patch in sorted(stripes, key=lambda pair: -pair[0]):
        # Counting turns away table edges and wood grain, for far less than reading them would cost.
        if _count_bars(_level_view(grey, patch, LENGTH, 1)[0]) >= FEWEST_BARS:
            yield patch


def _stripes(level: MatLike, scale: float) -> Iterator[tuple[float, Patch]]:
    """Areas where nearly every pixel lies on an edge of one direction, each with its strength."""
    dx, dy = (cv2.Scharr(level, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    xx, yy = dx * dx, dy * dy
    # Doubling the gradient's angle makes a bar's two edges agree. Dividing by its size makes faint
    # and bold bars count alike, down to about 3 grey levels a pixel.
    energy = xx + yy + 9
    cos, sin = (
        cv2.blur(scaled(part / energy, 1 / CELL), (2, 2), anchor=(0, 0)) for part in (xx - yy, 2 * dx * dy)
    )
    strength = np.hypot(cos, sin)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(
        (strength > 0.45).astype(np.uint8), connectivity=4
    )
    sizes = stats[1:count, cv2.CC_STAT_AREA]
    for label in 1 + np.argsort(-sizes)[: min(24, np.count_nonzero(sizes >= 10))]:
        rows, columns = np.nonzero(labels == label)
        angle = float(np.arctan2(sin[rows, columns].sum(), cos[rows, columns].sum())) / 2
        axes = Patch(0, 0, 0, 0, angle).axes
        cells = (np.column_stack([columns, rows]) + 1) @ axes
        low, high = cells.min(0), cells.max(0)
        x, y = axes @ (low + high) / 2 * CELL / scale
        length, height = (high - low + 1) * CELL / scale
        if length * scale >= 6 * CELL:
            yield float(strength[rows, columns].mean()), Patch(x, y, length, height, angle)


def _count_bars(view: MatLike) -> int:
    profile = view[len(view) * 2 // 5 : len(view) * 3 // 5 + 1].mean(0, dtype=np.float32)[None]
    ripple = (profile - cv2.blur(profile, (25, 1)))[0]
    signs = ripple[np.abs(ripple) > 2] > 0
    return int(np.count_nonzero(signs[1:] != signs[:-1])) // 2


def _level_view(
    grey: MatLike, patch: Patch, pixels: int, reach: float, paper: float = 0
) -> tuple[MatLike, MatLike]:
    """The patch with upright bars, `pixels` long and widened by `reach`; and the map back to `grey`.

    What lies outside the picture is filled with `paper`, as the margin of a closely framed code.
    """
    size = np.array([round(pixels * reach), 48])
    steps = patch.axes * [patch.length / pixels, patch.height / size[1]]
    back = np.column_stack([steps, [patch.x, patch.y] - steps @ (size - 1) / 2])
    # Sampling finely and then averaging takes the noise out of a large code.
    fine = np.clip(np.ceil(np.linalg.norm(steps, axis=0)), 1, 3).astype(int)
    fine_back = np.column_stack([steps / fine, back[:, 2] - steps @ (0.5 - 0.5 / fine)])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    view = cv2.warpAffine(grey, fine_back, (size * fine).tolist(), flags=flags, borderValue=[paper])
    return cv2.resize(view, size.tolist(), interpolation=cv2.INTER_AREA), back


def _readings(grey: MatLike, patch: Patch) -> Iterator[dict[Barcode, Patch]]:
    """What each way of reading the patch finds, and where in `grey`."""
    bars, _ = _level_view(grey, patch, LENGTH, 1)
    pixels = max(LENGTH, BAR_PIXELS * _count_bars(bars))
    # A patch often covers only the densest bars, and the blank margins are needed too.
    view, back = _level_view(grey, patch, pixels, 1.8, float(np.percentile(bars, 90)))
    levels = cv2.blur(view.astype(np.float32), (1, 3))
    for gamma in GAMMAS:
        toned = cv2.normalize(levels**gamma, np.empty_like(levels), 40, 215, cv2.NORM_MINMAX)
        for radius, amount in SHARPENINGS:
            sharp = toned + amount * (toned - cv2.GaussianBlur(toned, (0, 1), radius))
            founds = zxingcpp.read_barcodes(
                sharp.clip(0, 255).astype(np.uint8), BARS, try_rotate=False, try_downscale=False
            )
            yield {
                Barcode(str(found.format), found.text): _place(_corners(found) @ back[:, :2].T + back[:, 2])
                for found in founds
                if _is_whole(found)
            }


def _is_whole(found: zxingcpp.Barcode) -> bool:
    """False for what part of a longer code also reads as."""
    if found.format == BarcodeFormat.UPCE:
        return found.text.startswith("00")  # Number system 1 is the left half of an EAN-13.
    if found.symbology == BarcodeFormat.ITF:
        return len(found.text) == 14 and found.symbology_identifier == "]I1"  # With a true check digit.
    return len(found.text) >= 4


def _corners(found: zxingcpp.Barcode) -> MatLike:
    at = found.position
    return np.array([(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)], float)


def _place(corners: MatLike) -> Patch:
    x, y = corners.mean(0)
    dx, dy = (corners[1] + corners[2] - corners[0] - corners[3]) / 2
    height = float(np.linalg.norm(corners[3] - corners[0]))
    return Patch(x, y, max(np.hypot(dx, dy), 1), height, np.arctan2(dy, dx))
