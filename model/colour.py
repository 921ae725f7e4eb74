"""Brings a picture from the colour space that its file declares into sRGB."""

import io
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageFilter

SRGB = ImageCms.createProfile("sRGB")

# Linear light to linear sRGB, by the primaries' number in ITU-T H.273.
PRIMARIES = {
    9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    12: [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0983]],
}
PQ, HLG = 16, 18
BAND = 256

# Where the two numbers stand in the formats for which Pillow does not pass them on.
CODED_IN = {"AVIF": rb"colrnclx\0(.)\0(.)", "PNG": rb"\0\0\0\x04cICP(.)(.)"}


@dataclass(frozen=True)
class CodedSpace:
    """HEIC, AVIF and PNG may name their colour space by number and carry no ICC profile."""

    primaries: int
    transfer: int


def colour_space(image: Image.Image, data: bytes) -> bytes | CodedSpace | None:
    """The ICC profile or coded space that the opened file declares."""
    if profile := image.info.get("icc_profile"):
        return bytes(profile)
    if coded := image.info.get("nclx_profile"):
        return CodedSpace(coded["color_primaries"], coded["transfer_characteristics"])
    if (pattern := CODED_IN.get(image.format or "")) and (codes := re.search(pattern, data, re.DOTALL)):
        return CodedSpace(ord(codes[1]), ord(codes[2]))
    return None


def to_srgb(picture: Image.Image, space: bytes | CodedSpace | None) -> Image.Image:
    if isinstance(space, bytes):
        # Viewers ignore a profile that is broken or made for other channels.
        with suppress(ImageCms.PyCMSError):
            return _in_bands(
                ImageCms.buildTransform(io.BytesIO(space), SRGB, picture.mode, "RGB").apply, picture
            )
    if picture.mode != "RGB":
        picture = picture.convert("RGB")
    if isinstance(space, CodedSpace) and (space.primaries in PRIMARIES or space.transfer in (PQ, HLG)):
        return _in_bands(lambda band: band.filter(_table(space)), picture)
    return picture


def _in_bands(convert: Callable[[Image.Image], Image.Image], picture: Image.Image) -> Image.Image:
    """On every core, as a phone's photo would take one of them a seventh of a second."""
    if picture.height <= BAND:
        return convert(picture)
    whole = Image.new("RGB", picture.size, None)
    picture.load()

    def fill(top: int) -> None:
        whole.paste(convert(picture.crop((0, top, picture.width, min(top + BAND, picture.height)))), (0, top))

    with ThreadPoolExecutor(os.cpu_count()) as cores:
        list(cores.map(fill, range(0, picture.height, BAND)))
    return whole


@lru_cache(maxsize=4)
def _table(space: CodedSpace, steps: int = 52) -> ImageFilter.Color3DLUT:
    """Worked out on a grid of colours, since pixel by pixel a large picture would take seconds."""
    grid = np.indices((steps,) * 3).reshape(3, -1)[::-1].T / (steps - 1)  # Red changes fastest.
    light = (_light(grid, space.transfer) @ np.transpose(PRIMARIES.get(space.primaries, np.eye(3)))).clip(
        0, 1
    )
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return ImageFilter.Color3DLUT(steps, signal.astype(np.float32))


def _light(signal: NDArray[np.float64], transfer: int) -> NDArray[np.float64]:
    """Linear light, with paper white at 1 (for HDR: 203 cd/m², or 75% of the HLG signal)."""
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        return ratio ** (1 / 0.1593017578125) * 10000 / 203
    if transfer == HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, bright) / 0.265
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
