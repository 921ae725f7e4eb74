"""What is wrong with a photo, and the one thing to do about it."""

from collections import Counter
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image
from torch import Tensor

from model import sentences
from model.photo import Pixels
from model.study.notes import Advice, Notes
from model.study.probe import Probe
from model.study.reading import Edge, Reading

DARK = 64
"""Out of 255, for all but the brightest hundredth of the photo."""


@dataclass(frozen=True)
class Blur:
    by_edges: Probe
    by_gist: Probe | None
    bar: float
    bar_for_edges: float
    """For a reasoner that gives no gist."""

    def judge(self, edges: dict[str, float], gist: Tensor | None) -> tuple[float, bool]:
        """The log odds that a person would call it blurred, and whether to say so."""
        odds = self.by_edges.odds(edges)
        if gist is None or not self.by_gist:
            return odds, odds > self.bar_for_edges
        odds = (odds + self.by_gist.odds(gist.numpy())) / 2
        return odds, odds > self.bar


def advised(notes: Notes, view: Image.Image, fault: str | None, odds: float, blurred: bool) -> Notes:
    # At the glance's size, a page with a little small print shows nothing.
    if fault and not notes.reading.legible and not notes.barcodes:
        return replace(notes, advice=(Advice(fault, sentences.ADVICE[fault]),), blur=odds, blank=True)
    return replace(
        notes,
        advice=advise(view, notes.reading, blurred and (odds > 0 or not _reads_well(notes.reading))),
        blur=odds,
    )


def advise(view: Image.Image, reading: Reading, blurred: bool) -> tuple[Advice, ...]:
    """Causes come before their effects: a dark photo is usually blurred too."""
    small = np.asarray(view.resize((64, 64), Image.Resampling.BOX))
    grey = small.max(2)
    reads_well = _reads_well(reading)
    found = []
    if np.percentile(grey, 99) < DARK and not (reads_well and np.median(grey) < 8):  # Not a dark screen.
        found.append(Advice("dark", sentences.ADVICE["dark"]))
    elif _is_partly_covered(small):
        found.append(Advice("covered", sentences.PARTLY_COVERED))
    elif np.percentile(small.min(2), 2) > 170 and not reads_well:
        found.append(Advice("bright", sentences.ADVICE["bright"]))
    elif _has_glare(view):
        found.append(Advice("bright", sentences.GLARE))
    if blurred:
        found.append(Advice("blurred", sentences.BLURRED))
    if message := _runs_off(reading):
        found.append(Advice("framing", message))
    return tuple(found)


def _reads_well(reading: Reading) -> bool:
    return reading.clarity > 0.9


def _has_glare(view: Image.Image) -> bool:
    """A burnt-out patch that fades into its surroundings. White paper has an edge, or print on it."""
    grey = np.asarray(view.resize((160, 160), Image.Resampling.BOX)).min(2)
    burnt = cv2.morphologyEx((grey >= 248).astype(np.uint8), cv2.MORPH_OPEN, np.ones((13, 13), np.uint8))
    if not 0.05 < burnt.mean() < 0.6:
        return False
    near, far = (cv2.dilate(burnt, np.ones((width, width), np.uint8)) for width in (5, 41))
    halo, beyond = grey[near > burnt], grey[far > near]
    return bool(np.percentile(halo, 20) > 215 and np.median(beyond) < 232)


def _is_partly_covered(small: Pixels) -> bool:
    """A finger on the lens is a wide patch of dull red with nothing in focus, not even its own rim."""
    red, green, blue = small.astype(np.float32).transpose(2, 0, 1)
    smooth = cv2.morphologyEx(green, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) < 16
    fleshy = ((red > 50) & (red > 1.4 * green) & (red > 1.4 * blue) & (green > 0.15 * red) & smooth).astype(
        np.uint8
    )
    patch = cv2.morphologyEx(fleshy, cv2.MORPH_OPEN, np.ones((9, 9), np.uint8))
    sides = (patch[0], patch[-1], patch[:, 0], patch[:, -1])
    if not 0.2 < patch.mean() < 0.9 or max(side.mean() for side in sides) < 0.6:
        return False
    rim = cv2.dilate(patch, np.ones((7, 7), np.uint8)) > patch
    steps = np.maximum(*(abs(cv2.Sobel(green, cv2.CV_32F, *order, ksize=1)) for order in ((1, 0), (0, 1))))
    differs = abs(
        np.median(red[patch == 0] / (green[patch == 0] + 1))
        - np.median(red[patch > 0] / (green[patch > 0] + 1))
    )
    return bool(np.percentile(steps[rim], 90) < 45 and differs > 0.4)


def _runs_off(reading: Reading) -> str | None:
    """Stray print in the background is often cut, so a good part of the text must be."""
    lines = [line for line in reading.legible if len(line.text) >= 4]
    cut: Counter[Edge] = Counter(edge for line in lines for edge in line.cut)
    # Each line meets a side, but only the last meets the foot of the photo.
    sideways = reading.quarter_turns % 2
    ends = ("top", "bottom") if sideways else ("left", "right")
    edges = [
        edge for edge, count in cut.most_common() if count >= len(lines) * (0.45 if edge in ends else 0.25)
    ]
    for one, other in (("left", "right"), ("top", "bottom")):
        if one in edges and other in edges:
            return sentences.runs_off_both(one, other)
    return sentences.RUNS_OFF[edges[0]] if edges else None
