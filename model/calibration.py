"""Turns the network's scores into measured chances."""

import math
from dataclasses import dataclass, field

import numpy as np

from model.text import UNANSWERABLE, YES_OR_NO


@dataclass(frozen=True)
class Guess:
    """The best answer other than "unanswerable", and the signs that bear on it."""

    answer: str
    probability: float
    unanswerable: float
    without_photo: float
    """The answer's probability had the photo been an average one."""
    sensible: bool = True

    def signs(self) -> list[float]:
        odds = log_odds(self.probability)
        yes_or_no = self.answer in YES_OR_NO
        # "Unanswerable" is learned from blind people's photos, so its odds also tell those apart.
        return [
            1,
            odds,
            yes_or_no,
            yes_or_no * odds,
            self.answer.isdigit(),
            math.log(self.unanswerable + 1e-3),
        ]


@dataclass(frozen=True)
class Calibration:
    temperatures: dict[str, float] = field(default_factory=dict)
    """By the kind of the top candidate, as the network is overconfident in each to its own degree."""
    weights: tuple[float, ...] = (0, 1, 0, 0, 0, 0)
    """Of a logistic regression over a guess's signs."""
    sure_from: float | None = None
    """The least confidence that is called sure, or None if none earned it."""

    def temperature(self, top: str) -> float:
        return self.temperatures.get(kind(top), 1)

    def confidence(self, guess: Guess) -> float:
        return 1 / (1 + math.exp(-float(np.dot(self.weights, guess.signs()))))


def kind(answer: str) -> str:
    if answer in YES_OR_NO:
        return "yes/no"
    return UNANSWERABLE if answer == UNANSWERABLE else "other"


def log_odds(probability: float) -> float:
    return math.log(max(probability, 1e-6) / max(1 - probability, 1e-6))
