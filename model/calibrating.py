"""Fits an answerer's calibration, on questions that it never trained on."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from model.answerer import Answerer
from model.calibration import Calibration, Guess, kind
from model.example import Example
from model.features import FeatureCache
from model.scoring import is_right, share
from model.verdict import may_be_sure

WRONG_WHEN_SURE = 0.1


def calibrated(
    answerer: Answerer, sources: Sequence[Sequence[Example]], cache: FeatureCache, cautious: bool = False
) -> Answerer:
    """With `cautious`, the sources may be narrow and easy, so they can lower the answerer's
    confidence but not raise it."""
    examples = [example for source in sources for example in source]
    origins = [number for number, source in enumerate(sources) for _ in source]

    logits, shares = defaultdict(list), defaultdict(list)
    raw = replace(answerer, calibration=Calibration())
    for example, prediction in zip(examples, raw.predict_all(examples, cache, "Calibrating"), strict=True):
        logits[kind(prediction.top)].append(
            torch.from_numpy(prediction.probabilities).clamp(min=1e-300).log()
        )
        shares[kind(prediction.top)].append(share(prediction.top, example.answers))
    fitted = {
        name: fit_temperature(torch.stack(logits[name]), torch.tensor(shares[name]))
        for name in sorted(logits)
    }
    old = answerer.calibration
    calibration = Calibration(fitted)
    if cautious:
        hotter = {name: heat for name, heat in fitted.items() if heat > old.temperatures.get(name, 1)}
        calibration = Calibration(old.temperatures | hotter, old.weights)

    predictions = replace(answerer, calibration=calibration).predict_all(examples, cache, "Calibrating")
    rows = [
        (prediction.guess, is_right(prediction.guess.answer, example.answers), origin)
        for example, origin, prediction in zip(examples, origins, predictions, strict=True)
        if prediction.result.answer
    ]
    if rows:
        guesses, right, source = zip(*rows, strict=True)
        start = calibration.weights
        weights = lowered(guesses, right, source, start) if cautious else fit_weights(guesses, right, start)
        calibration = replace(calibration, weights=weights)
        confidence = np.array([calibration.confidence(guess) * may_be_sure(guess) for guess in guesses])
        bar = fit_sure_from(confidence, np.array(right), np.array(source))
        if cautious:
            bar = bar and old.sure_from and max(bar, old.sure_from)
        calibration = replace(calibration, sure_from=bar)
    return replace(answerer, calibration=calibration)


def fit_temperature(logits: Tensor, shares: Tensor) -> float:
    """Makes the top candidate's probability the share of people who gave it. The usual fit, to the
    right answer's probability, must skip questions whose answer is not listed, and so flatters."""
    gaps = (logits - logits.amax(1, keepdim=True)).double()

    def loss(log: Tensor) -> Tensor:
        top = (1 / (gaps / log.exp()).exp().sum(1)).clamp(max=1 - 1e-9)
        return functional.binary_cross_entropy(top, shares.double(), reduction="sum") + log.square().sum()

    return float(_minimise(loss, [0]).exp())


def fit_weights(
    guesses: Sequence[Guess], right: Sequence[bool], start: Sequence[float] = Calibration.weights
) -> tuple[float, ...]:
    signs = torch.tensor([guess.signs() for guess in guesses], dtype=torch.float64)
    truth = torch.tensor(right, dtype=torch.float64)

    def loss(weights: Tensor) -> Tensor:
        # The pull towards the plain probability matters only when there are few questions.
        misfit = functional.binary_cross_entropy_with_logits(signs @ weights, truth, reduction="sum")
        return misfit + (weights - torch.tensor(start)).square().sum()

    return tuple(_minimise(loss, start).tolist())


def lowered(
    guesses: Sequence[Guess], right: Sequence[bool], source: Sequence[int], start: Sequence[float]
) -> tuple[float, ...]:
    """The same weights, with the odds of every guess cut by as much as the worst source needs.
    Pooled, a large general source would hide a small one of the admin's own."""
    odds = torch.tensor([np.dot(start, guess.signs()) for guess in guesses])
    truth, (names, origin) = torch.tensor(right).double(), torch.tensor(source).unique(return_inverse=True)

    def loss(shifts: Tensor) -> Tensor:
        misfit = functional.binary_cross_entropy_with_logits(odds + shifts[origin], truth, reduction="sum")
        return misfit + shifts.square().sum()

    return (start[0] + min(0, *_minimise(loss, [0] * len(names)).tolist()), *start[1:])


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
