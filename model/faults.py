"""Finds photos that show nothing, about which any answer would be invented."""

import numpy as np
from numpy.typing import NDArray

from model.photo import Pixels
from model.result import Json
from model.sentences import ADVICE

# Levels out of 255, set on the VizWiz training split so as to catch only the plainest cases.
DARK = 40
WASHED_OUT = 200
FAINTEST_EDGE = 11


def find_fault(pixels: Pixels) -> str | None:
    # Sums over 4 by 4 blocks, so that sensor noise does not pass for detail.
    rows = pixels.reshape(-1, 4, *pixels.shape[1:]).sum(1, dtype=np.int16)
    blocks = (rows[:, 0::4] + rows[:, 1::4] + rows[:, 2::4] + rows[:, 3::4]) // 16
    if _nearly_most(blocks) < DARK:
        return "dark"
    edges = abs(np.diff(blocks, axis=0))[:, 1:] + abs(np.diff(blocks, axis=1))[1:]
    if _nearly_most(edges) < FAINTEST_EDGE:
        return "bright" if blocks.mean() > WASHED_OUT else "covered"
    return None


def advice(fault: str | None) -> list[Json]:
    return [{"fault": fault, "message": ADVICE[fault]}] if fault else []


def _nearly_most(levels: NDArray[np.int16]) -> int:
    """The largest level but for a speck."""
    return int(np.partition(levels, -12, axis=None)[-12])
