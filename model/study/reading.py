"""What was read in a photo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Edge = Literal["left", "right", "top", "bottom"]
Corners = NDArray[np.float32]
"""[4, (x, y)] in the picture: top left, top right, bottom right and bottom left as the text is read."""

LEGIBLE = 0.8
CLEAR = 0.95


@dataclass(frozen=True)
class Line:
    text: str
    score: float
    """The reader's confidence, averaged over the characters."""
    weakest: float
    """Its confidence in the least clear letter or digit."""
    corners: tuple[tuple[float, float], ...]
    cut: tuple[Edge, ...] = ()
    """The edges of the photo that it runs into."""
    upright: bool = True
    """Whether its way up is known: 68 upside down is 89."""

    @property
    def box(self) -> Corners:
        return np.array(self.corners, np.float32)

    @cached_property
    def height(self) -> float:
        return size(self.box)[1]

    def is_above(self, other: "Line") -> bool:
        """With less than a line's height between them."""
        down = (self.box[3] - self.box[0]) / max(self.height, 1)
        return abs(float((other.box[0] - self.box[3]) @ down)) < max(self.height, other.height)

    @property
    def legible(self) -> bool:
        return self.score >= LEGIBLE

    @property
    def clear(self) -> bool:
        return self.score >= CLEAR and self.weakest >= 0.5 and self.upright and not self.cut


@dataclass(frozen=True)
class Reading:
    lines: tuple[Line, ...] = ()
    """In reading order, the doubtful ones too."""
    quarter_turns: int = 0
    """Anticlockwise, that bring the text upright."""
    unfinished: bool = False
    """There were more lines than there was time to read."""

    @property
    def legible(self) -> list[Line]:
        return [line for line in self.lines if line.legible]

    @property
    def has_gaps(self) -> bool:
        return self.unfinished or any(len(line.text) > 3 and not line.legible for line in self.lines)

    @property
    def clarity(self) -> float:
        """The share of the characters that stand in clear lines."""
        total = sum(len(line.text) for line in self.lines)
        return sum(len(line.text) for line in self.lines if line.clear) / max(total, 1)

    def around(self, found: Sequence[Line], goes_on: Callable[[Line, Line], bool], most: int) -> list[Line]:
        """These lines, and up to so many on each side for as long as one goes on from another."""
        chosen = {self.lines.index(line) for line in found}
        for start, step in product(sorted(chosen), (-1, 1)):
            for at in range(start + step, min(max(start + step * (most + 1), -1), len(self.lines)), step):
                upper, lower = (self.lines[number] for number in sorted((at - step, at)))
                if not (upper.is_above(lower) and goes_on(upper, lower)):
                    break
                chosen.add(at)
        return [self.lines[at] for at in sorted(chosen)]

    def largest(self, characters: int) -> list[Line]:
        """The legible lines in the largest print that fit in so many characters, in reading order."""
        kept = set()
        for line in sorted(self.legible, key=lambda line: -line.height):
            if len(line.text) <= characters:
                characters -= len(line.text)
                kept.add(line)
        return [line for line in self.lines if line in kept]


def as_prose(texts: Sequence[str]) -> str:
    """Lines run together, with a pause between those that do not go on from the last."""
    prose = ""
    for text in texts:
        goes_on = text[:1].islower() or prose.endswith((".", ",", ":", ";", "!", "?", "&", "-"))
        prose += (" " if goes_on else ", ") * bool(prose) + text
    return prose


def size(corners: Corners) -> tuple[float, float]:
    """Along the text, and across it."""
    length, height = np.linalg.norm(corners[[1, 3]] - corners[0], axis=1)
    return float(length), float(height)


def levelling(angle: float) -> NDArray[np.float32]:
    """Points times this are as they would lie if text at this angle ran from left to right."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]], np.float32)


def enclosing(points: Corners, angle: float) -> Corners:
    level = points @ levelling(angle)
    (left, top), (right, bottom) = level.min(0), level.max(0)
    box: Corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    return box @ levelling(-angle)


def as_tuples(corners: Corners) -> tuple[tuple[float, float], ...]:
    return tuple((round(x, 1), round(y, 1)) for x, y in corners.tolist())
