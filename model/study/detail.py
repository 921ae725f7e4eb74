"""Where a picture has thin strokes in both directions, as small print has and large letters have not."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from model.photo import Pixels
from model.study.reading import Corners
from model.study.scaling import scaled

STRAY = 0.02
"""Of a box, how much may be such detail by chance."""


@dataclass
class Detail:
    picture: Pixels
    scale: float

    @cached_property
    def busy(self) -> Pixels:
        grey = scaled(np.ascontiguousarray(self.picture[..., 1]), self.scale)
        bends = (
            cv2.convertScaleAbs(cv2.Sobel(grey, cv2.CV_16S, *order, ksize=1)) for order in ((2, 0), (0, 2))
        )
        strokes = [cv2.blur(cv2.threshold(bend, 24, 255, cv2.THRESH_BINARY)[1], (15, 15)) for bend in bends]
        return np.asarray(np.minimum(*strokes) > 25, np.uint8)

    def lies_in(self, box: Corners) -> bool:
        inside = cv2.fillConvexPoly(np.zeros_like(self.busy), self._placed(box), 1)
        return bool(cv2.mean(self.busy, inside)[0] > STRAY)

    def patches(self, known: Sequence[Corners]) -> list[Corners]:
        """The corners of those that no known line accounts for."""
        busy = self.busy.copy()
        for box in map(self._placed, known):
            cv2.fillConvexPoly(busy, box, 0)
            cv2.polylines(busy, [box], True, 0, 15)
        patches = cv2.connectedComponentsWithStats(busy)[2][1:]
        return [
            np.array([[x, y], [x + w, y + h]]) / self.scale for x, y, w, h, area in patches if area >= 120
        ]

    def _placed(self, box: Corners) -> NDArray[np.int32]:
        return (box * self.scale).round().astype(np.int32)
