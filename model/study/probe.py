"""A logistic regression, as plain numbers."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Probe:
    weights: tuple[float, ...]
    bias: float
    names: tuple[str, ...] = ()
    """Of its inputs, where they are named signs and not a network's activations."""

    def odds(self, inputs: Mapping[str, float] | ArrayLike) -> float:
        values = [inputs[name] for name in self.names] if isinstance(inputs, Mapping) else inputs
        return float(np.dot(self.weights, np.asarray(values, float)) + self.bias)


def chance(odds: float) -> float:
    return float(0.5 + 0.5 * np.tanh(odds / 2))
