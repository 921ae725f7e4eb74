"""Resizes a picture for the reader, the scanner and the measures of sharpness."""

import cv2
import numpy as np
from cv2.typing import MatLike

from model.photo import Pixels


def scaled(picture: MatLike, scale: float) -> Pixels:
    shape = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    # OpenCV averages several times faster by an exact half than by any other ratio. A last step that
    # shrank by less than a half would blur small print.
    while scale < 0.25 and picture.size > 1_000_000 and min(picture.shape[:2]) > 1:
        picture, scale = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 2 * scale
    return np.asarray(
        cv2.resize(picture, shape, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    )
