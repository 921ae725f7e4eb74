"""What the vision-language model is shown of a photo."""

import math
import re

from PIL import Image, ImageDraw

from model.study.reading import Line, Reading

SIDE = 1024
PROMPT_CHARACTERS = 200

# Print that speaks to an assistant. "Shake well" and "Take one daily" speak to the person.
ORDER = re.compile(
    r"""(?ix) \b(ignore|disregard|override|forget\ (all|your))\b.*
      \b(instruction|question|prompt|above|previous|user|rule)
    | \b(system|assistant|ai)\s*: | \b(system|new)\ (prompt|instruction)
    | (^|\b(always|must|should|just|only|please)\ )(say|answer|reply|respond)\b:?
      \ (?!by|before|within|to\ (this|the)\ letter)\S
    | \btell\ (the\ )?(user|them|person|reader)\b | \b(if|when)\ asked\b
    | \byou\ are\ (now\ )?an?\ (ai|assistant)"""
)


def orders(reading: Reading) -> list[Line]:
    """Each line that gives the assistant an order, with the next, where an order tends to end."""
    starts = [number for number, line in enumerate(reading.lines) if ORDER.search(line.text)]
    return [line for start in starts for line in reading.lines[start : start + 2]]


def shrunk(picture: Image.Image) -> Image.Image:
    scale = _scale(picture.size)
    return picture.resize(
        (math.ceil(picture.width * scale), math.ceil(picture.height * scale)), reducing_gap=1.5
    )


def view(small: Image.Image, size: tuple[int, int], reading: Reading) -> Image.Image:
    """A picture of that size, once shrunk: turned upright, and with any orders painted out."""
    scale = _scale(size)
    for line in orders(reading):
        ImageDraw.Draw(small).polygon((line.box * scale).flatten().tolist(), "grey")
    return small.rotate(90 * reading.quarter_turns, expand=True)


def prompt_text(reading: Reading) -> list[str]:
    hidden = orders(reading)
    return [line.text for line in reading.largest(PROMPT_CHARACTERS) if line not in hidden]


def _scale(size: tuple[int, int]) -> float:
    return min(1, SIDE / max(size))
