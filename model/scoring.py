"""How answers are scored against people's, all of them already normalised."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def commonest(given: Sequence[str]) -> str:
    return Counter(given).most_common(1)[0][0]


def share(answer: str, given: Sequence[str]) -> float:
    """What a candidate's probability estimates: the share of people who gave it."""
    return given.count(answer) / len(given)


def accuracy(answer: str, given: Sequence[str]) -> float:
    """The official metric: min(matches / 3, 1), averaged over leaving each person out.

    Fewer than four answers could never earn full marks that way, so those need one exact match."""
    matches, people = given.count(answer), len(given)
    if people < 4:
        return float(matches > 0)
    return (matches * min((matches - 1) / 3, 1) + (people - matches) * min(matches / 3, 1)) / people


def is_right(answer: str, given: Sequence[str]) -> bool:
    """What confidence is the chance of: someone gave it, and of yes and no it is the commoner."""
    if opposite := {"yes": "no", "no": "yes"}.get(answer):
        return given.count(answer) > given.count(opposite)
    return answer in given


def calibration_error(confidence: ArrayLike, right: ArrayLike, bins: int = 10) -> float:
    """The gap between confidence and the share right, averaged over equally wide bins by their size."""
    claimed = np.asarray(confidence, float)
    gaps = np.bincount((claimed * bins).astype(int).clip(max=bins - 1), claimed - np.asarray(right, float))
    return float(abs(gaps).sum() / len(claimed))
