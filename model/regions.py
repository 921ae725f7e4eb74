"""A photo as a 7 by 7 grid of regions: what each holds, and how to show or say which were attended to."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from model.photo import SIDE, Pixels
from model.sentences import EVERYWHERE, PLACES

GRID = 7
REGIONS = GRID * GRID
CHANNELS = 512
GREYS, HUES, TONES = 8, 16, 3
SHADES = GREYS + HUES * TONES
REGION = CHANNELS + SHADES

Attended = NDArray[np.float32]
"""[REGIONS], row by row, summing to 1."""

STANDS_OUT = 1.5
"""How many times its even share of attention a place needs, to be named."""

_CELLS = np.arange(SIDE // 2) * GRID // (SIDE // 2)


def regions_of(channels: NDArray[np.float32], pixels: Pixels) -> NDArray[np.float16]:
    """[REGIONS, REGION]: VGG's channels, then the share of each shade, as that layer keeps little of
    colour. Square roots even both out."""
    hue, strength, light = np.asarray(Image.fromarray(pixels).reduce(2).convert("HSV"), int).transpose(
        2, 0, 1
    )
    tone = np.where(light < 130, 0, 1 + (strength >= 140))  # Dark, pale or vivid.
    coloured = GREYS + (hue + 6) % 256 * HUES // 256 * TONES + tone
    shade = np.where((strength < 50) | (light < 40), light * GREYS // 256, coloured)
    counts = np.bincount(
        ((_CELLS[:, None] * GRID + _CELLS) * SHADES + shade).ravel(), minlength=REGIONS * SHADES
    )
    shares = counts.reshape(REGIONS, SHADES) * REGIONS / shade.size
    return np.sqrt(np.hstack([channels, shares])).astype(np.float16)


def place(attended: Attended) -> str:
    """The ninth of the photo that got the most attention."""
    ninths = attended.reshape(GRID, GRID).repeat(3, 0).repeat(3, 1).reshape(3, GRID, 3, GRID).sum((1, 3))
    return PLACES[int(ninths.argmax())] if ninths.max() >= STANDS_OUT else EVERYWHERE


def lit(picture: Image.Image, attended: Attended) -> Image.Image:
    """The picture, darkened where it was not looked at."""
    light = (40 + 215 * attended / attended.max()).astype(np.uint8).reshape(GRID, GRID)
    mask = Image.fromarray(light).resize(picture.size, Image.Resampling.BICUBIC)
    return Image.composite(picture.convert("RGB"), Image.new("RGB", picture.size), mask)
