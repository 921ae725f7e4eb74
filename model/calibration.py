"""Turns the network's scores into measured chances, fitted on questions that it never trained on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

WRONG_WHEN_SURE = 0.1


@dataclass(frozen=True)
class Guess:
    """The best answer other than "unanswerable", and the signs that bear on it."""

    answer: str
    probability: float
    unanswerable: float
    without_photo: float
    """The answer's probability had the photo been an average one."""

    def signs(self) -> list[float]:
        odds = math.log(max(self.probability, 1e-6) / max(1 - self.probability, 1e-6))
        yes_or_no = self.answer in ("yes", "no")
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
    temperature: float = 1
    weights: tuple[float, ...] = (0, 1, 0, 0, 0, 0)
    """Of a logistic regression over a guess's signs."""
    sure_from: float | None = None
    """The least confidence that is called sure, or None if none earned it."""

    def confidence(self, guess: Guess) -> float:
        return 1 / (1 + math.exp(-float(np.dot(self.weights, guess.signs()))))


def fit_temperature(logits: Tensor, answers: Tensor) -> float:
    def loss(log: Tensor) -> Tensor:
        return (
            functional.cross_entropy(logits / log.exp().float(), answers, reduction="sum")
            + log.square().sum()
        )

    return float(_minimise(loss, [0]).exp())


def fit_weights(guesses: Sequence[Guess], right: Sequence[bool]) -> tuple[float, ...]:
    signs = torch.tensor([guess.signs() for guess in guesses], dtype=torch.float64)
    truth = torch.tensor(right, dtype=torch.float64)
    start = Calibration().weights

    def loss(weights: Tensor) -> Tensor:
        # The pull towards the plain probability matters only when there are few questions.
        misfit = functional.binary_cross_entropy_with_logits(signs @ weights, truth, reduction="sum")
        return misfit + (weights - torch.tensor(start)).square().sum()

    return tuple(_minimise(loss, start).tolist())


def fit_sure_from(
    confidence: NDArray[np.float64], right: NDArray[np.bool_], source: NDArray[np.int_]
) -> float | None:
    """The lowest bar at which few enough answers are wrong: in each data set as counted, and
    overall even allowing for luck. It is never below the confidence that "sure" promises."""
    for bar in np.arange(round(100 - 100 * WRONG_WHEN_SURE), 100) / 100:
        sure = confidence >= bar
        each = (1 - right[sure & (source == name)].mean() for name in np.unique(source[sure]))
        if (
            _at_worst(int((~right[sure]).sum()), int(sure.sum())) <= WRONG_WHEN_SURE
            and max(each) <= WRONG_WHEN_SURE
        ):
            return float(bar)
    return None


def _at_worst(wrong: int, count: int, z: float = 1.28) -> float:
    """Wilson's upper bound on the share wrong, at 90%."""
    if not count:
        return 1
    return (wrong + z**2 / 2 + z * math.sqrt(wrong * (count - wrong) / count + z**2 / 4)) / (count + z**2)


def _minimise(loss: Callable[[Tensor], Tensor], start: Sequence[float]) -> Tensor:
    values = torch.tensor(start, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([values], max_iter=100, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        (value := loss(values)).backward()
        return value

    optimiser.step(step)
    return values.detach()
