"""Colours as measured from the pixels, and whether the light allows it."""

import colorsys
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Light = Literal["dim", "tinted", "off"]
"""Where it is only a little off, a guess is still worth saying."""
Colours = NDArray[np.float32]
"""[..., (red, green, blue)] from 0 to 1."""

NAMES = frozenset(
    """beige black blue brown burgundy cream gold gray green grey khaki maroon navy olive orange pink purple
    red silver tan teal turquoise white yellow""".split()
)
FAMILIES = {
    "navy": "blue",
    "gray": "grey",
    "silver": "grey",
    "maroon": "red",
    "burgundy": "red",
    "olive": "green",
    "tan": "beige",
    "cream": "beige",
    "khaki": "beige",
    "gold": "yellow",
    "turquoise": "teal",
}
HUES = (
    (14, "red"),
    (42, "orange"),
    (68, "yellow"),
    (165, "green"),
    (192, "teal"),
    (255, "blue"),
    (295, "purple"),
    (342, "pink"),
    (361, "red"),
)

WARM = frozenset({"orange", "yellow", "brown", "beige"})
"""What white and grey look like under a lamp."""

DIM = 0.25
ALIKE = 7
"""In CIELAB, with lightness at half weight, as shade changes it more than it changes hue."""


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    side_by_side: bool
    alike: bool

    def on(self, question: str) -> str | None:
        """The colour on the side that a question names."""
        sides = ("left", "right") if self.side_by_side else ("top", "bottom")
        named = [
            colour
            for side, colour in zip(sides, (self.first, self.second), strict=True)
            if side in question.split()
        ]
        return named[0] if len(named) == 1 and not self.alike else None


def sampled(picture: Image.Image) -> Colours:
    return np.asarray(np.asarray(picture.resize((48, 48), Image.Resampling.BOX)) / 255, np.float32)


def name(colour: Colours) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*colour.tolist())
    if saturation * value < 0.07 or saturation < 0.13:
        return "black" if value < 0.25 else "white" if value > 0.78 else "grey"
    plain = next(word for end, word in HUES if 360 * hue < end)
    if plain in ("orange", "yellow") and saturation < 0.4 and value > 0.55:
        return "beige"
    if plain == "red" and saturation < 0.45 and value > 0.6:
        return "pink"
    darker = {
        "blue": (0.55, "navy"),
        "red": (0.5, "maroon"),
        "orange": (0.68, "brown"),
        "yellow": (0.6, "olive"),
        "pink": (0.55, "purple"),
    }
    below, word = darker.get(plain, (0, plain))
    return word if value < below else plain


def shares(colours: Colours) -> dict[str, float]:
    """How much of the middle of the photo each family of colour takes."""
    middle = colours[8:40:2, 8:40:2].reshape(-1, 3)
    counts = Counter(family(name(colour)) for colour in middle)
    return {word: count / len(middle) for word, count in counts.items()}


def family(word: str) -> str:
    return FAMILIES.get(word, word)


def poor_light(colours: Colours) -> Light | None:
    if np.percentile(colours, 99.5, axis=(0, 1)).max() < DIM:
        return "dim"
    # One plain cloth that fills the photo proves nothing either way.
    middle = colours[6:-6, 6:-6].max(2)
    steps = abs(middle[2:, 2:] - middle[:-2, :-2]) > 0.15 * middle.max()
    if steps.mean() <= 0.02 or not has_cast(colours):
        return None
    return "tinted" if has_cast(colours, 0.55) else "off"


def has_cast(colours: Colours, weakest: float = 0.7) -> bool:
    """Something in most scenes is pale. If all of a lit scene lacks one primary, so may the light."""
    brightest = np.percentile(colours, 99.5, axis=(0, 1))
    weak, strong = colours[..., brightest.argmin()], colours[..., brightest.argmax()]
    everywhere = ((weak < 0.8 * strong) | (strong < DIM)).mean() > 0.7
    return bool(brightest.max() > 0.55 and brightest.min() < weakest * brightest.max() and everywhere)


def compare(colours: Colours) -> Pair | None:
    """Two plain things that lie side by side or one above the other, if that is what the photo shows."""
    lab = _lab(colours)
    rim = np.concatenate([lab[0], lab[-1], lab[:, 0], lab[:, -1]])
    ground = np.median(rim, axis=0)
    things = np.linalg.norm(lab - ground, axis=2) > 1.5 * ALIKE
    on_ground = (np.linalg.norm(rim - ground, axis=1) < 1.5 * ALIKE).mean() > 0.75 and things.mean() > 0.05
    places = np.argwhere(things if on_ground else np.ones_like(things))
    pairs = []
    for axis in (1, 0):
        low, high = np.percentile(places[:, axis], [35, 65])
        ends = [tuple(places[chosen].T) for chosen in (places[:, axis] <= low, places[:, axis] >= high)]
        middles = [np.median(lab[end], axis=0) for end in ends]
        plain = min(
            (np.linalg.norm(lab[end] - middle, axis=1) < 1.5 * ALIKE).mean()
            for end, middle in zip(ends, middles, strict=True)
        )
        first, second = (name(np.median(colours[end], axis=0)) for end in ends)
        gap = float(np.linalg.norm(middles[0] - middles[1]))
        pairs.append((gap, plain, Pair(first, second, axis == 1, gap < ALIKE)))
    different = [(gap, pair) for gap, plain, pair in pairs if plain > 0.7 and not pair.alike]
    if different:
        return max(different, key=lambda found: found[0])[1]
    # Alike only if all of it is: a pattern has the same average on both sides too.
    return pairs[0][2] if all(plain > 0.8 for _, plain, _ in pairs) else None


def _lab(colours: Colours) -> Colours:
    return np.asarray(cv2.cvtColor(colours, cv2.COLOR_RGB2Lab) * (0.5, 1, 1), np.float32)
