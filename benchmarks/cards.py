"""Labels and displays drawn in code, and what a hand-held camera does to them."""

from collections.abc import Sequence

import cv2
import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFilter, ImageFont

FONTS = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "DejaVuSansMono", "STIXGeneral")
TABLE = (120, 96, 72)

SEGMENTS = dict(
    zip("0123456789-", "abcdef bc abged abgcd fgbc afgcd afgedc abc abcdefg abcdfg g".split(), strict=True)
)
STROKES = {
    "a": (0, 0, 1, 0),
    "b": (1, 0, 1, 1),
    "c": (1, 1, 1, 2),
    "d": (0, 2, 1, 2),
    "e": (0, 1, 0, 2),
    "f": (0, 0, 0, 1),
    "g": (0, 1, 1, 1),
}


def font(size: int, name: str = FONTS[0]) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(f"{get_data_path()}/fonts/ttf/{name}.ttf", size)


def label(lines: Sequence[str], size: int = 34, face: str = FONTS[0], margin: float = 1.5) -> Image.Image:
    letters = font(size, face)
    width = max(letters.getlength(line) for line in lines) + 2 * margin * size
    card = Image.new("RGB", (round(width), round(size * (1.5 * len(lines) + 2))), (238, 235, 226))
    for number, line in enumerate(lines):
        ImageDraw.Draw(card).text((margin * size, size * (1.1 + 1.5 * number)), line, (25, 25, 30), letters)
    return card


def display(figure: str, caption: str = "", step: int = 56) -> Image.Image:
    """Seven-segment digits on a grey-green screen."""
    card = Image.new(
        "RGB", (round(step * (1.7 * len(figure.replace(".", "")) + 2.4)), 5 * step), (172, 184, 160)
    )
    draw, left, ink = ImageDraw.Draw(card), 1.5 * step, (22, 28, 22)
    for sign in figure:
        if sign == ".":
            draw.circle((left - 0.35 * step, 3.7 * step), step / 9, ink)
            continue
        for stroke in SEGMENTS[sign]:
            ends = np.reshape(STROKES[stroke], (2, 2)) * step + np.array([left, 1.7 * step])
            draw.line((ends + 0.1 * (ends[::-1] - ends)).flatten().tolist(), ink, step // 6)
        left += 1.7 * step
    draw.text((0.5 * step, 0.3 * step), caption, ink, font(step // 2))
    return card


def on_a_bottle(card: Image.Image, degrees: float = 130, turn: float = 0) -> Image.Image:
    """Wrapped so many degrees round a cylinder. What is turned past its side is out of sight."""
    radius = card.width / np.radians(degrees)
    angles = np.arcsin(np.linspace(-1, 1, round(2 * radius)))
    across = np.tile(card.width / 2 + radius * (angles - np.radians(turn)), (card.height, 1))
    down = np.arange(card.height)[:, None] - 0.07 * radius * (np.cos(angles) - 0.7)
    wrapped = cv2.remap(
        np.asarray(card),
        across.astype(np.float32),
        down.astype(np.float32),
        cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return Image.fromarray((wrapped * (0.7 + 0.3 * np.cos(angles))[:, None]).astype(np.uint8))


def photographed(
    card: Image.Image,
    degrees: float = 0,
    blur: float = 0.5,
    size: tuple[int, int] = (1000, 750),
    seed: int = 0,
) -> Image.Image:
    """On a table, in the middle of the frame, with a sensor's noise."""
    turned = card.convert("RGBA").rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    turned.thumbnail((size[0] - 40, size[1] - 40))
    photo = Image.new("RGB", size, TABLE)
    photo.paste(turned, ((size[0] - turned.width) // 2, (size[1] - turned.height) // 2), turned)
    noise = np.random.default_rng(seed).normal(0, 2, (size[1], size[0], 1)).astype(np.float32)
    return Image.fromarray(
        (np.asarray(photo.filter(ImageFilter.GaussianBlur(blur))) + noise).clip(0, 255).astype(np.uint8)
    )
