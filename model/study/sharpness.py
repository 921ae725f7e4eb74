"""Measures of how sharp a photo is, and of the light that bears on them."""

from typing import SupportsFloat

import cv2
import numpy as np
from PIL import Image

from model.study.reading import Reading
from model.study.scaling import scaled

SIDE = 640


def measures(view: Image.Image, reading: Reading) -> dict[str, float]:
    colours = scaled(np.asarray(view), min(1, SIDE / max(view.size)))
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY).astype(np.float32)
    found: dict[str, SupportsFloat] = {}
    blurs = [cv2.GaussianBlur(grey, (0, 0), spread) for spread in (0.7, 1.5, 4)]
    # A sharp edge loses most of its slope when blurred, and a blurred one loses little.
    # A shaken camera blurs one direction alone, so the worst of four is taken too.
    slopes = np.log([[_steepest(blur, step) for step in ((0, 1), (1, 0), (1, 1), (1, -1))] for blur in blurs])
    for name, loss in (("fine", slopes[0] - slopes[1]), ("coarse", slopes[1] - slopes[2])):
        found |= {f"{name} sharpness": loss.mean(), f"least {name} sharpness": loss.min()}
    found["contrast"] = slopes[2].mean()
    detail = cv2.resize(np.abs(blurs[0] - blurs[1]), (8, 8), interpolation=cv2.INTER_AREA)
    found |= {f"detail {rank}": np.log(0.05 + np.percentile(detail, rank)) for rank in (25, 50, 95)}
    found |= {f"light {rank}": np.log(8 + np.percentile(blurs[1][::4, ::4], rank)) for rank in (5, 50, 99)}
    found["burnt out"] = np.sqrt((grey > 250).mean())
    found["clear print"] = reading.clarity
    found["doubtful print"] = np.mean([1 - line.score for line in reading.lines] or [0])
    return {name: float(value) for name, value in found.items()}


def _steepest(grey: np.ndarray, step: tuple[int, int]) -> float:
    slopes = np.abs(grey - np.roll(grey, step, (0, 1)))
    slopes[[0, -1]] = slopes[:, [0, -1]] = 0  # There it wraps round.
    return float((np.mean(np.square(np.square(slopes))) + 1e-3) ** 0.25)
